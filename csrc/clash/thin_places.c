/* The deepest point does not speak for the rest of an overlap: a pin may go right through a foil
 * beside a deeper press fit. So thin places are looked for wherever the surfaces cross, and behind
 * the faces that are near the other part. */
#include "clash/thin_places.h"

#include "depth/interior.h"
#include "depth/near_leaves.h"
#include "depth/skin.h"
#include "depth/tolerance.h"
#include "geometry/triangle_intersection.h"
#include "query/rays.h"
#include "solid/shells.h"
#include "traversal/two_trees.h"

#define MIDDLE_SAMPLES 32

/* Whether the body has a thickness to judge by. A mere surface has none, and nor has a sheet that
 * is part of a solid. */
static bool is_solid_at(const oc_body *body, oc_vec p, double depth, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    if (!solid || oc_is_sound(body, worker)) return solid;
    oc_closest nearest = oc_closest_on_skin(body, p, INFINITY, worker);
    return nearest.distance < INFINITY &&
           oc_has_inside_beside(body, nearest.slot, nearest.point, depth / 16, worker);
}

/* A surface is at most half as deep as the solid is thick, even if it goes right through. */
static bool is_shallow_at(const oc_body *a, const oc_body *b, oc_vec p, double depth,
                          oc_worker *worker) {
    bool is_a_solid = is_solid_at(a, p, depth, worker);
    bool is_b_solid = is_solid_at(b, p, depth, worker);
    double radius = depth * (is_a_solid && is_b_solid ? 1 : 1.05);
    return (is_a_solid || is_b_solid) && (!is_a_solid || oc_ball_fits(a, p, radius, worker)) &&
           (!is_b_solid || oc_ball_fits(b, p, radius, worker));
}

typedef struct {
    oc_pair_visitor base;
    const oc_body *a, *b;
    double depth, rounding;
    bool is_found;
} search;

/* The way from a point of a face straight to the middle of its solid. It is zero if that is over
 * `farthest` away. */
static oc_vec way_to_middle(const oc_body *body, uint32_t slot, oc_vec p, double farthest,
                            oc_worker *worker) {
    oc_vec inward = oc_negate(oc_outward_normal(body, slot, worker));
    if (oc_magnitude(inward) == 0) return inward;
    oc_ray_query ray = {p, inward, 8 * oc_arithmetic_noise(body, body), 2 * farthest,
                        OC_SIDE_DOUBLE};
    oc_ray_hit hit;
    oc_raycast(&(oc_group){.bodies = body, .count = 1}, &ray, 1, &hit, worker);
    return oc_scale(inward, hit.distance < INFINITY ? hit.distance / 2 : 0);
}

static void try_point(search *s, oc_vec p) {
    oc_worker *worker = s->base.worker;
    if (s->is_found) return;
    double in_a = oc_closest_on_skin(s->a, p, s->depth, worker).distance;
    double in_b = oc_closest_on_skin(s->b, p, s->depth, worker).distance;
    double depth = oc_min(in_a + in_b, s->depth);
    s->is_found = depth > s->rounding && oc_body_contains(s->a, p, worker) &&
                  oc_body_contains(s->b, p, worker) && !is_shallow_at(s->a, s->b, p, depth, worker);
}

static bool try_crossing(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    search *s = (search *)self;
    oc_triangle first = oc_body_triangle(s->a, slot_a), second = oc_body_triangle(s->b, slot_b);
    oc_triangle_intersection shared;
    if (!oc_intersect_triangles(&first, &second, &shared)) return true;
    oc_vec p = oc_midpoint(shared.chord.start, shared.chord.end);
    oc_vec into_a = way_to_middle(s->a, slot_a, p, s->depth, self->worker);
    oc_vec into_b = way_to_middle(s->b, slot_b, p, s->depth, self->worker);
    if (oc_magnitude(into_a) == 0 && oc_magnitude(into_b) == 0) return true;
    if (oc_magnitude(into_a) == 0)
        into_a = oc_scale(oc_outward_normal(s->a, slot_a, self->worker), -s->depth / 2);
    if (oc_magnitude(into_b) == 0)
        into_b = oc_scale(oc_outward_normal(s->b, slot_b, self->worker), -s->depth / 2);
    try_point(s, oc_add(p, oc_add(into_a, into_b)));
    return !s->is_found;
}

/* What is buried whole crosses nothing. */
static void try_near_faces(search *s, const oc_body *body, const oc_body *other) {
    oc_worker *worker = s->base.worker;
    oc_list list = {0};
    oc_list_near_leaves(body, other, s->depth, &list, worker);
    const oc_leaf *leaves = list.items;
    for (size_t i = 0; i < list.count && !s->is_found && oc_worker_step(worker, 1); i++) {
        for (uint32_t slot = leaves[i].slots.first; slot < leaves[i].slots.end; slot++) {
            oc_triangle t = oc_body_triangle(body, slot);
            oc_vec p = oc_triangle_centroid(&t);
            oc_vec way = way_to_middle(body, slot, p, s->depth, worker);
            if (oc_magnitude(way) > 0) try_point(s, oc_add(p, way));
        }
    }
    oc_list_free(&list);
}

bool oc_is_shallow(const oc_body *a, const oc_body *b, oc_vec p, double depth, oc_worker *worker) {
    if (depth <= oc_min(oc_storage_tolerance(a, b),
                        oc_min(oc_min(oc_size_tolerance(a), oc_size_tolerance(b)),
                               oc_negligible_length(a, b, worker))))
        return true;
    if (!is_shallow_at(a, b, p, depth, worker)) return false;

    search s = {.base = {try_crossing, 0, worker},
                .a = a,
                .b = b,
                .depth = depth,
                .rounding = oc_rounding_tolerance(a, b)};
    if (depth <= s.rounding || !oc_solid_of(a->mesh, worker) || !oc_solid_of(b->mesh, worker))
        return true;
    oc_walk_pair(a, b, &s.base);
    if (!s.is_found) try_near_faces(&s, a, b);
    if (!s.is_found) try_near_faces(&s, b, a);
    return !s.is_found;
}

bool oc_holds_middle_of(const oc_body *outer, const oc_body *body, oc_worker *worker) {
    size_t count = body->mesh->face_count;
    bool is_any_held = false;
    for (size_t slot = 0; slot < count; slot += 1 + count / MIDDLE_SAMPLES) {
        oc_triangle t = oc_body_triangle(body, (uint32_t)slot);
        oc_vec p = oc_triangle_centroid(&t);
        oc_vec way = way_to_middle(body, (uint32_t)slot, p, INFINITY, worker);
        if (oc_magnitude(way) == 0) continue;
        if (!oc_body_contains(outer, oc_add(p, way), worker)) return false;
        is_any_held = true;
    }
    return is_any_held;
}
