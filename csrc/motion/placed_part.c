#include "motion/placed_part.h"

#include "geometry/nearest.h"
#include "mesh/vertex_past.h"
#include "query/collides.h"
#include "query/points.h"

/* Of the largest number in a part's placing. A corner of its box is within 6 roundings of the true
 * one and a placed vertex within 4, and a gap along an axis adds 16. As a length that is 26
 * sqrt(3). */
#define GAP_ERROR (256 * OC_ROUNDING)

/* A vertex's distance and its face's are rounded differently, and by up to the square root of a
 * rounding for needles. So a vertex stands for its face only if it is within the margin by 2^-20 of
 * the coordinates, which is this many times the parts' errors. */
#define WITNESS_ERRORS 0x1p25

OC_INLINE oc_placed_box place_box(const oc_matrix *matrix, oc_aabb box) {
    oc_vec half = oc_aabb_half_size(box);
    const oc_linear *m = &matrix->linear;
    return (oc_placed_box){oc_place(matrix, oc_aabb_center(box)),
                           {oc_scale(oc_column(m, 0), half.x), oc_scale(oc_column(m, 1), half.y),
                            oc_scale(oc_column(m, 2), half.z)}};
}

oc_placed_box oc_place_box(const oc_matrix *matrix, oc_aabb box) {
    return place_box(matrix, box);
}

void oc_place_part(oc_placed_part *part, const oc_mesh *mesh, const oc_matrix *matrix,
                   int64_t object) {
    part->box = place_box(matrix, mesh->bounds);
    const oc_vec *edges = part->box.half_edges;
    oc_vec half = oc_add(oc_add(oc_abs(edges[0]), oc_abs(edges[1])), oc_abs(edges[2]));
    oc_vec center = oc_apply_to_size(&matrix->linear, oc_abs(oc_aabb_center(mesh->bounds)));
    part->error =
        GAP_ERROR * oc_magnitude(oc_add(oc_add(center, half), oc_abs(matrix->translation)));
    part->bounds = oc_aabb_around(part->box.center, oc_add(half, oc_splat(part->error)));
    part->mesh = mesh;
    part->matrix = matrix;
    part->object = object;
    part->body = NULL;
}

void oc_view_body_as_part(oc_placed_part *part, const oc_body *body, int64_t object) {
    oc_place_part(part, body->mesh, &body->matrix, object);
    part->body = body;
}

const oc_body *oc_part_body(oc_placed_part *part) {
    if (!part->body) {
        oc_body_place(&part->own_body, part->mesh, part->matrix, part->object);
        part->body = &part->own_body;
    }
    return part->body;
}

static double extent_along(const oc_placed_box *box, oc_vec axis) {
    return fabs(oc_dot(box->half_edges[0], axis)) + fabs(oc_dot(box->half_edges[1], axis)) +
           fabs(oc_dot(box->half_edges[2], axis));
}

static double least_bounds_gap(const oc_placed_part *a, const oc_placed_part *b) {
    return oc_aabb_gap(a->bounds, b->bounds) * (1 - GAP_ERROR);
}

/* The axis is of unit length. The box bounds the turn's share, since axis . (turn x r) is
 * r . (axis x turn). */
OC_INLINE double travel_along(const oc_placed_part *part, const oc_travel *travel, oc_vec axis) {
    if (travel->rest >= travel->most) return travel->most;
    return oc_min(travel->most, fabs(oc_dot(travel->shift, axis)) +
                                    fabs(oc_dot(travel->curve, axis)) + travel->rest +
                                    extent_along(&part->box, oc_cross(axis, travel->turn)));
}

typedef struct {
    oc_vec axis;        /* of unit length */
    double travel, gap; /* along it; the gap is what the travel leaves */
} separation;

static const oc_travel no_travels[2];

/* Any axis gives a lower bound. The matrices' columns are the boxes' normals, unless they shear. */
OC_INLINE separation separate_boxes(const oc_placed_part *a, const oc_placed_part *b,
                                    const oc_travel travels[2], double enough) {
    separation best = {{1, 0, 0}, INFINITY, -INFINITY};
    oc_vec offset = oc_sub(b->box.center, a->box.center);
    for (int i = 0; i < 6 && best.gap <= enough; i++) {
        oc_vec axis = oc_column(&(i < 3 ? b : a)->matrix->linear, i % 3);
        double per_length = 1 / oc_length(axis);
        double gap =
            fabs(oc_dot(offset, axis)) - extent_along(&a->box, axis) - extent_along(&b->box, axis);
        gap = gap * per_length - a->error - b->error;
        if (!(gap > best.gap)) continue;
        axis = oc_scale(axis, per_length);
        double travel = travel_along(a, &travels[0], axis) + travel_along(b, &travels[1], axis);
        if (gap - travel > best.gap) best = (separation){axis, travel, gap - travel};
    }
    return best;
}

double oc_least_part_gap(const oc_placed_part *a, const oc_placed_part *b, double enough) {
    double least = least_bounds_gap(a, b);
    return least > enough ? least : oc_max(least, separate_boxes(a, b, no_travels, enough).gap);
}

/* Gives a vertex of `a` that is within `margin` of b's box along the axis, or else -1, which proves
 * a wider gap. Taking the plane into a's frame rounds 9 times, beside the 16 of a gap, which the
 * parts' errors have room for. The axis is within 4 roundings of unit length. */
static int32_t vertex_near_box(const oc_placed_part *a, const oc_placed_part *b, oc_vec axis,
                               double margin, oc_worker *worker) {
    if (oc_dot(oc_sub(b->box.center, a->box.center), axis) < 0) axis = oc_negate(axis);
    oc_vec direction = oc_apply_transposed(&a->matrix->linear, axis);
    double level = oc_dot(oc_sub(b->box.center, a->matrix->translation), axis) -
                   extent_along(&b->box, axis) - (margin * (1 + GAP_ERROR) + a->error + b->error);
    return oc_find_vertex_past(a->mesh, direction, level, worker);
}

/* A vertex of the smaller of two parts, and the other part. */
typedef struct {
    oc_vec point;
    oc_placed_part *other; /* NULL proves a wider gap, as in vertex_near_box */
} witness;

OC_INLINE witness find_witness(oc_placed_part *a, oc_placed_part *b, oc_vec axis, double margin,
                               oc_worker *worker) {
    bool is_a_smaller = oc_aabb_diagonal(a->bounds) <= oc_aabb_diagonal(b->bounds);
    oc_placed_part *smaller = is_a_smaller ? a : b, *larger = is_a_smaller ? b : a;
    int32_t vertex = vertex_near_box(smaller, larger, axis, margin, worker);
    if (vertex < 0) return (witness){.other = NULL};
    return (witness){oc_place(smaller->matrix, smaller->mesh->vertices[vertex]), larger};
}

static double witness_error(const oc_placed_part *a, const oc_placed_part *b) {
    return WITNESS_ERRORS * (a->error + b->error);
}

static witness witness_within(oc_placed_part *a, oc_placed_part *b, double limit,
                              oc_worker *worker) {
    if (least_bounds_gap(a, b) > limit) return (witness){.other = NULL};
    separation boxes = separate_boxes(a, b, no_travels, limit);
    if (boxes.gap > limit) return (witness){.other = NULL};
    return find_witness(a, b, boxes.axis, limit, worker);
}

bool oc_parts_may_be_within(oc_placed_part *a, oc_placed_part *b, double limit, oc_worker *worker) {
    return witness_within(a, b, limit + witness_error(a, b), worker).other;
}

double oc_most_part_gap(oc_placed_part *a, oc_placed_part *b, double limit, oc_worker *worker) {
    witness near = witness_within(a, b, limit, worker);
    if (!near.other) return INFINITY;
    oc_point_query query = {near.point, limit};
    return oc_closest_on_body(oc_part_body(near.other), query, worker).distance +
           witness_error(a, b);
}

static bool is_near_surface(const oc_body *body, oc_point_query near, uint32_t *slot,
                            oc_worker *worker) {
    if (*slot < body->mesh->face_count) {
        oc_triangle t = oc_body_triangle(body, *slot);
        if (oc_nearest_to_point(&t, oc_triangle_normal(&t), near.point).distance <=
            near.max_distance)
            return true;
    }
    oc_closest closest = oc_closest_on_body(body, near, worker);
    if (closest.distance > near.max_distance) return false;
    *slot = closest.slot;
    return true;
}

/* At a distance, a walk of both trees is dear, and one vertex of the smaller part mostly settles
 * it: either none comes near the other's box, or that one is near its surface. */
OC_INLINE bool may_meet(oc_placed_part *a, oc_placed_part *b, const oc_travel travels[2],
                        double margin, uint32_t *near_slot, oc_worker *worker) {
    double needed = margin + travels[0].most + travels[1].most;
    if (least_bounds_gap(a, b) > needed) return false;
    separation boxes = separate_boxes(a, b, travels, margin);
    if (boxes.gap > margin) return false;
    double surely_near = needed - witness_error(a, b);
    if (surely_near > 0 && boxes.gap > -INFINITY) {
        witness near = find_witness(a, b, boxes.axis, margin + boxes.travel, worker);
        if (!near.other) return false;
        oc_point_query query = {near.point, surely_near};
        if (is_near_surface(oc_part_body(near.other), query, near_slot, worker)) return true;
    }
    return oc_bodies_collide(oc_part_body(a), oc_part_body(b), needed, worker);
}

bool oc_parts_collide(oc_placed_part *a, oc_placed_part *b, double margin, oc_worker *worker) {
    return may_meet(a, b, no_travels, margin, &(uint32_t){UINT32_MAX}, worker);
}

bool oc_parts_may_meet(oc_placed_part *a, oc_placed_part *b, const oc_travel travels[2],
                       double margin, uint32_t *near_slot, oc_worker *worker) {
    return may_meet(a, b, travels, margin, near_slot, worker);
}
