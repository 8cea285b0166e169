#include "query/distance.h"

#include "geometry/nearest.h"
#include "query/collides.h"
#include "scene/repeats.h"
#include "traversal/two_trees.h"

const oc_closest_pair oc_out_of_range = {
    INFINITY, {NAN, NAN, NAN}, {NAN, NAN, NAN}, {-1, -1}, {-1, -1}};

static bool comes_before(const oc_closest_pair *s, const oc_closest_pair *t) {
    if (s->distance != t->distance) return s->distance < t->distance;
    if (s->a.object != t->a.object) return s->a.object < t->a.object;
    if (s->b.object != t->b.object) return s->b.object < t->b.object;
    return s->a.face != t->a.face ? s->a.face < t->a.face : s->b.face < t->b.face;
}

typedef struct {
    oc_pair_visitor base;
    const oc_body *a, *b;
    oc_closest_pair least;
} face_search;

static bool keep_nearest_faces(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    face_search *search = (face_search *)self;
    oc_triangle s = oc_body_triangle(search->a, slot_a), t = oc_body_triangle(search->b, slot_b);
    if (oc_are_surely_farther(&s, &t, self->limit)) return true;
    oc_gap gap = oc_gap_between_triangles(&s, &t);
    oc_closest_pair found = {gap.distance, gap.on_first, gap.on_second,
                             oc_body_face(search->a, slot_a), oc_body_face(search->b, slot_b)};
    if (gap.distance <= self->limit && comes_before(&found, &search->least)) {
        search->least = found;
        self->limit = gap.distance;
    }
    return true;
}

oc_closest_pair oc_bodies_distance(const oc_body *a, const oc_body *b, double max_distance,
                                   oc_worker *worker) {
    /* Looking for contact costs a small part of the search for the least gap, and may spare all of
     * it. */
    if (oc_aabbs_overlap(a->bounds, b->bounds) && oc_bodies_collide(a, b, 0, worker))
        return (oc_closest_pair){0, oc_splat(NAN), oc_splat(NAN), {a->object, -1}, {b->object, -1}};
    face_search search = {{keep_nearest_faces, max_distance, worker}, a, b, oc_out_of_range};
    oc_body rooms[2];
    oc_walk_nearest_pairs(oc_without_repeats(a, &rooms[0], worker),
                          oc_without_repeats(b, &rooms[1], worker), &search.base);
    return search.least;
}

typedef struct {
    oc_body_pair_visitor base;
    oc_closest_pair least;
} body_search;

static bool keep_nearest_bodies(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    body_search *search = (body_search *)self;
    oc_closest_pair at_best = {.a = {a->object, -1}, .b = {b->object, -1}};
    if (!comes_before(&at_best, &search->least)) return true;
    oc_closest_pair found = oc_bodies_distance(a, b, self->limit, self->worker);
    if (comes_before(&found, &search->least)) {
        search->least = found;
        self->limit = found.distance;
    }
    return true;
}

oc_closest_pair oc_targets_distance(const oc_target_pairs *pairs, size_t pose, double max_distance,
                                    const oc_closest_pair *known, oc_worker *worker) {
    body_search search = {{keep_nearest_bodies, oc_min(max_distance, known->distance), worker},
                          *known};
    oc_walk_near_bodies(pairs, pose, &search.base);
    return search.least;
}
