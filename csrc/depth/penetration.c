#include "depth/penetration.h"

#include "depth/contact_point.h"
#include "depth/crossing.h"

#include "depth/surface_depth.h"
#include "depth/tolerance.h"
#include "query/collides.h"
#include "solid/shells.h"
#include "traversal/broad_phase.h"

/* Depths are resolved down to this part of the negligible length. */
#define FINEST 0.25

/* How far the bodies' own bounds overlap along the normals of a's. No depth can be greater. */
static double overlap_of_bounds(const oc_body *a, const oc_body *b) {
    oc_linear normals = oc_inverse(&a->matrix.linear);
    for (int axis = 0; axis < 3; axis++)
        normals.row[axis] = oc_unit(normals.row[axis]);
    oc_matrix along = {normals, oc_splat(0)};
    oc_matrix of_a = oc_matrix_product(&along, &a->matrix),
              of_b = oc_matrix_product(&along, &b->matrix);
    oc_aabb first = oc_place_aabb(&of_a, a->mesh->bounds),
            second = oc_place_aabb(&of_b, b->mesh->bounds);
    oc_vec overlap = oc_lower(oc_sub(first.high, second.low), oc_sub(second.high, first.low));
    return oc_min(oc_min(overlap.x, overlap.y), overlap.z);
}

/* Any order will do that depends on the bodies alone, so that swapping them changes no depth. */
static bool is_in_order(const oc_body *a, const oc_body *b) {
    const oc_mesh *first = a->mesh, *second = b->mesh;
    int order = OC_COMPARE(first->vertex_count, second->vertex_count);
    if (!order) order = OC_COMPARE(first->face_count, second->face_count);
    for (size_t i = 0; !order && i < first->vertex_count; i++) {
        oc_vec p = oc_body_vertex(a, i), q = oc_body_vertex(b, i);
        order = oc_precedes(q, p) - oc_precedes(p, q);
    }
    return order <= 0;
}

oc_penetration oc_bodies_penetration(const oc_body *a, const oc_body *b, double tolerance,
                                     oc_worker *worker) {
    double noise = oc_arithmetic_noise(a, b);
    double floor = oc_min(FINEST * oc_negligible_length(a, b, worker), tolerance);
    oc_penetration found = {0, oc_splat(NAN), true, a->object, b->object};
    double ceiling = oc_min(overlap_of_bounds(a, b), overlap_of_bounds(b, a));
    if (ceiling > 8 * noise) {
        const oc_body *first = is_in_order(a, b) ? a : b, *second = first == a ? b : a;
        oc_deepest deepest =
            oc_find_deepest_point(first, second, floor, ceiling, tolerance, worker);
        found.depth = deepest.depth;
        found.point = deepest.point;
        found.converged = deepest.converged;
    }

    bool do_cross = found.depth <= tolerance && oc_surfaces_cross(a, b, worker);
    if (!do_cross && found.depth > noise) return found;

    found.depth = do_cross ? NAN : 0;
    found.point = oc_find_contact_point(a, b, worker);
    /* A part may be buried by less than can be resolved, and meet no face. */
    if (isnan(found.point.x)) found.point = oc_buried_point(a, b, worker);
    return found;
}

typedef struct {
    oc_body_pair_visitor base;
    oc_penetration deepest;
} search;

static bool comes_before(const oc_penetration *p, const oc_penetration *q) {
    double first = isnan(p->depth) ? INFINITY : p->depth,
           second = isnan(q->depth) ? INFINITY : q->depth;
    if (first != second || q->object_a < 0) return first >= second;
    return p->object_a != q->object_a ? p->object_a < q->object_a : p->object_b < q->object_b;
}

static bool keep_deepest(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    search *s = (search *)self;
    if (!oc_bodies_collide(a, b, 0, self->worker)) return true;
    if (self->worker->status != OC_OK) return false;
    oc_penetration found = oc_bodies_penetration(a, b, oc_rounding_tolerance(a, b), self->worker);
    bool converged = s->deepest.converged && found.converged;
    if (comes_before(&found, &s->deepest)) s->deepest = found;
    s->deepest.converged = converged;
    return true;
}

oc_penetration oc_targets_penetration(const oc_target *a, const oc_target *b, size_t pose,
                                      oc_worker *worker) {
    search s = {{keep_deepest, 0, worker}, {0, oc_splat(NAN), true, -1, -1}};
    oc_walk_body_pairs(a, b, pose, &s.base);
    return s.deepest;
}
