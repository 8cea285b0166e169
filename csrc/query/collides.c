#include "query/collides.h"

#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
#include "scene/repeats.h"
#include "solid/seeds.h"
#include "solid/shells.h"
#include "traversal/two_trees.h"

typedef struct {
    oc_pair_visitor base;
    const oc_body *a, *b;
} face_search;

static bool stop_if_near(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    const face_search *search = (face_search *)self;
    oc_triangle s = oc_body_triangle(search->a, slot_a), t = oc_body_triangle(search->b, slot_b);
    if (oc_triangles_intersect(&s, &t)) return false;
    return self->limit == 0 || oc_are_surely_farther(&s, &t, self->limit) ||
           oc_gap_between_triangles(&s, &t).distance > self->limit;
}

static bool surfaces_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker) {
    face_search search = {{stop_if_near, margin, worker}, a, b};
    oc_body rooms[2];
    return !oc_walk_pair(oc_without_repeats(a, &rooms[0], worker),
                         oc_without_repeats(b, &rooms[1], worker), &search.base);
}

typedef struct {
    oc_seed_visitor base;
    const oc_body *inner, *outer;
    bool wants_lowest;
    int32_t vertex; /* -1 until one is found */
} seed_search;

static bool keep_if_inside(oc_seed_visitor *self, int32_t vertex) {
    seed_search *s = (seed_search *)self;
    if ((s->vertex < 0 || vertex < s->vertex) &&
        oc_body_contains(s->outer, oc_body_vertex(s->inner, (size_t)vertex), self->worker))
        s->vertex = vertex;
    return s->wants_lowest || s->vertex < 0;
}

static int32_t find_seed_inside(const oc_body *inner, const oc_body *outer, bool wants_lowest,
                                oc_worker *worker) {
    seed_search search = {{keep_if_inside, worker}, inner, outer, wants_lowest, -1};
    oc_walk_seeds(inner, outer, 0, &search.base);
    return search.vertex;
}

oc_vec oc_buried_point(const oc_body *a, const oc_body *b, oc_worker *worker) {
    int32_t vertex = find_seed_inside(a, b, true, worker);
    if (vertex >= 0) return oc_body_vertex(a, (size_t)vertex);
    vertex = find_seed_inside(b, a, true, worker);
    return vertex >= 0 ? oc_body_vertex(b, (size_t)vertex) : oc_splat(NAN);
}

static bool either_is_buried(const oc_body *a, const oc_body *b, oc_worker *worker) {
    return oc_aabbs_overlap(a->bounds, b->bounds) && (find_seed_inside(a, b, false, worker) >= 0 ||
                                                      find_seed_inside(b, a, false, worker) >= 0);
}

bool oc_bodies_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker) {
    /* A point is seldom exactly on a face, so it is found inside much sooner. */
    if (margin == 0 && (a->mesh->is_cloud || b->mesh->is_cloud))
        return either_is_buried(a, b, worker) || surfaces_collide(a, b, 0, worker);
    return surfaces_collide(a, b, margin, worker) || either_is_buried(a, b, worker);
}

static bool stop_if_colliding(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    return !oc_bodies_collide(a, b, self->limit, self->worker);
}

bool oc_targets_collide(const oc_target_pairs *pairs, size_t pose, double margin,
                        oc_worker *worker) {
    return !oc_walk_near_bodies(pairs, pose,
                                &(oc_body_pair_visitor){stop_if_colliding, margin, worker});
}
