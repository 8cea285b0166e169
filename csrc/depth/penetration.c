#include "depth/penetration.h"

#include "depth/crossing.h"
#include "depth/interior.h"
#include "depth/surface_depth.h"
#include "depth/tolerance.h"
#include "query/collides.h"
#include "solid/shells.h"
#include "traversal/broad_phase.h"

/* Depths are resolved down to this part of the rounding tolerance; and, for parts stored so far
 * from the origin that that is large, at least to this part of their size. */
#define FINEST 0.25
#define COARSEST 1e-3

/* A start with less than this part of the depth so far is not climbed from. */
#define PROMISING 0.8

/* An inner point replaces one on a surface only if it is deeper by more than rounding. */
#define WORTHWHILE (1 + 0x1p-30)

/* Straight in from a point of a face, halfway to the next surface of either body. */
static oc_inner_point inner_point_behind(const oc_body *a, const oc_body *b, oc_face_point at,
                                         double skipped, oc_worker *worker) {
    oc_vec inward = oc_negate(oc_outward_normal(at.body, at.slot, worker));
    double path = oc_min(oc_free_path(a, at.point, inward, skipped, worker),
                         oc_free_path(b, at.point, inward, skipped, worker));
    return path < INFINITY ? oc_inner_point_at(a, b, oc_along(at.point, inward, path / 2), worker)
                           : (oc_inner_point){at.point, -1};
}

static void climb_from(oc_penetration *found, const oc_body *a, const oc_body *b,
                       oc_inner_point start, oc_worker *worker) {
    oc_inner_point top = start.depth > 0 ? oc_climb(a, b, start.point, INFINITY, worker) : start;
    if (top.depth > found->depth * WORTHWHILE) {
        found->depth = top.depth;
        found->point = top.point;
    }
}

/* The deepest point is often on an edge, from where straight in runs along a face or out of the
 * body. */
static oc_face_point toward_centroid(oc_face_point at, double distance) {
    oc_triangle t = oc_body_triangle(at.body, at.slot);
    oc_vec offset = oc_sub(oc_triangle_centroid(&t), at.point);
    if (oc_length(offset) > distance) offset = oc_scale(oc_unit(offset), distance);
    return (oc_face_point){at.body, at.slot, oc_add(at.point, offset)};
}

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

static void probe_interior(oc_penetration *found, const oc_body *a, const oc_body *b,
                           const oc_surface_depth *surface, double floor, oc_worker *worker) {
    double noise = oc_arithmetic_noise(a, b);
    if (surface->farthest.body)
        climb_from(found, a, b,
                   inner_point_behind(a, b,
                                      toward_centroid(surface->farthest, surface->distance / 4),
                                      noise, worker),
                   worker);
    for (int i = 0; i < surface->flush_count; i++) {
        oc_inner_point start =
            inner_point_behind(a, b, surface->flush[i], oc_max(2 * floor, noise), worker);
        if (start.depth > PROMISING * found->depth) climb_from(found, a, b, start, worker);
    }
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

oc_penetration oc_bodies_penetration(const oc_body *a, const oc_body *b, oc_worker *worker) {
    int solid_count =
        (oc_solid_of(a->mesh, worker) != NULL) + (oc_solid_of(b->mesh, worker) != NULL);
    double noise = oc_arithmetic_noise(a, b);
    double floor = oc_min(FINEST * oc_rounding_tolerance(a, b),
                          COARSEST * oc_min(oc_body_diagonal(a), oc_body_diagonal(b)));
    oc_penetration found = {0, oc_splat(NAN), true, a->object, b->object};
    if (oc_min(overlap_of_bounds(a, b), overlap_of_bounds(b, a)) > 8 * noise) {
        const oc_body *first = is_in_order(a, b) ? a : b, *second = first == a ? b : a;
        oc_surface_depth surface = oc_deepest_surface_point(first, second, floor, worker);
        found.depth = surface.distance;
        found.point = surface.farthest.point;
        found.converged = surface.converged;
        if (solid_count == 2) probe_interior(&found, first, second, &surface, floor, worker);
    }
    if (found.depth > noise) return found;

    oc_surface_contact contact = oc_find_surface_contact(a, b, solid_count == 0, worker);
    found.depth = contact.cross ? NAN : 0;
    /* A part may be buried by less than can be resolved, and meet no face. */
    found.point = contact.meet ? contact.point : oc_buried_point(a, b, worker);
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
    oc_penetration found = oc_bodies_penetration(a, b, self->worker);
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
