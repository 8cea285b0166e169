#include "query/collides.h"

#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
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
    return !oc_walk_pair(a, b, &search.base);
}

static bool find_seed_inside(const oc_body *inner, const oc_body *outer, oc_vec *seed,
                             oc_worker *worker) {
    if (!oc_aabbs_overlap(inner->bounds, outer->bounds) || !oc_solid_of(outer->mesh, worker))
        return false;
    const oc_shells *shells = oc_shells_of(inner->mesh, worker);
    for (size_t i = 0; shells && i < shells->seed_count && oc_worker_step(worker, 1); i++) {
        *seed = oc_body_vertex(inner, (size_t)shells->seeds[i]);
        if (oc_body_contains(outer, *seed, worker)) return true;
    }
    return false;
}

oc_vec oc_buried_point(const oc_body *a, const oc_body *b, oc_worker *worker) {
    oc_vec seed;
    return find_seed_inside(a, b, &seed, worker) || find_seed_inside(b, a, &seed, worker)
               ? seed
               : oc_splat(NAN);
}

bool oc_bodies_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker) {
    return surfaces_collide(a, b, margin, worker) || oc_either_is_buried(a, b, worker);
}

static bool stop_if_colliding(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    return !oc_bodies_collide(a, b, self->limit, self->worker);
}

bool oc_targets_collide(const oc_target_pairs *pairs, size_t pose, double margin,
                        oc_worker *worker) {
    return !oc_walk_near_bodies(pairs, pose,
                                &(oc_body_pair_visitor){stop_if_colliding, margin, worker});
}
