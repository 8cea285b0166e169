/* Lower bounds on the distance between elements of two trees, eight pairs at once.
 *
 * Each bound is the gap along a few well-guessed axes of the shared frame, so it is safe under any
 * matrices. Triangles and the centres of cells are in that frame; the rest of a cell stays in its
 * tree's. The bounds here leave out the error. */
#pragma once

#include "traversal/kernels/node_pairs.h"

typedef struct {
    const oc_distance_side *side;
    cells of_tree;
} placed_cells;

OC_INLINE lanes3 to_shared_frame(const oc_distance_side *side, lanes3 p) {
    return v3_combine_onto(side->edges, p, v3_all(side->origin));
}

OC_INLINE lanes3 slab_axis(const placed_cells *c) {
    return v3_combine(c->side->faces, c->of_tree.normal);
}

/* How far the cells extend from their centres along `axis`. */
OC_INLINE lanes extent_of(const placed_cells *c, lanes3 axis) {
    lanes3 own = v3_transform(c->side->edges, axis);
    span by_slab = span_of(&c->of_tree, own);
    return v_min(v_add(by_slab.middle, by_slab.radius), v3_dot(v3_abs(own), c->of_tree.half_size));
}

/* The axis, turned round where it points against `offset`. */
OC_INLINE lanes3 pointing_along(lanes3 axis, lanes3 offset) {
    return v3_select(v_less(v3_dot(axis, offset), v_all(0)), v3_negate(axis), axis);
}

/* A gap is found along the axis as it is and divided at the end, so that the root need not wait. */
OC_INLINE lanes per_unit_length(lanes gap, lanes3 axis) {
    return v_div(gap, v_sqrt(v_add(v3_dot(axis, axis), v_all(TINY))));
}

OC_INLINE lanes cells_gap_along(const placed_cells *a, const placed_cells *b, lanes3 a_to_b,
                                lanes3 axis) {
    lanes extent = v_add(extent_of(a, axis), extent_of(b, v3_negate(axis)));
    return per_unit_length(v_sub(v3_dot(axis, a_to_b), extent), axis);
}

/* The normals of `a` are not tried: the next step of a walk does that, for less. */
OC_INLINE lanes gap_between_cells(const placed_cells *a, const placed_cells *b, lanes3 a_to_b) {
    return v_max(cells_gap_along(a, b, a_to_b, a_to_b),
                 cells_gap_along(a, b, a_to_b, pointing_along(slab_axis(b), a_to_b)));
}

/* The triangles are seen from the cells' centres. */
OC_INLINE lanes triangles_gap_along(const placed_cells *c, const triangles *t, lanes3 axis) {
    return per_unit_length(v_sub(extent_along(t, axis).low, extent_of(c, axis)), axis);
}

OC_INLINE lanes gap_to_triangles(const placed_cells *c, const triangles *in_shared_frame) {
    triangles t = seen_from(in_shared_frame, c->of_tree.center);
    lanes3 boundary =
        v3_shorter(v3_shorter(nearest_on_segment(t.a, t.b), nearest_on_segment(t.b, t.c)),
                   nearest_on_segment(t.c, t.a));
    return v_max3(triangles_gap_along(c, &t, boundary),
                  triangles_gap_along(c, &t, pointing_along(area_of(&t), t.a)),
                  triangles_gap_along(c, &t, pointing_along(slab_axis(c), boundary)));
}

/* Times the length of the axis. */
OC_INLINE lanes gap_along(const triangles *s, const triangles *t, lanes3 axis) {
    slabs first = extent_along(s, axis), second = extent_along(t, axis);
    return v_max(v_sub(first.low, second.high), v_sub(second.low, first.high));
}

OC_INLINE lanes gap_across(const triangles *s, const triangles *t, lanes3 axis) {
    return per_unit_length(gap_along(s, t, axis), axis);
}

/* Tight where a corner is nearest to the other's face. */
OC_INLINE lanes gap_by_faces(const triangles *s, const triangles *t) {
    lanes3 between = v3_sub(v3_add(v3_add(s->a, s->b), s->c), v3_add(v3_add(t->a, t->b), t->c));
    return v_max3(gap_across(s, t, area_of(s)), gap_across(s, t, area_of(t)),
                  gap_across(s, t, between));
}

OC_INLINE lanes3 from_edge_to_edges(lanes3 start, lanes3 end, const triangles *t) {
    lanes3 along = v3_sub(end, start);
    return v3_shorter(v3_shorter(between_segments(start, along, t->a, t->b),
                                 between_segments(start, along, t->b, t->c)),
                      between_segments(start, along, t->c, t->a));
}

/* Tight everywhere else. */
static lanes gap_by_edges(const triangles *s, const triangles *t) {
    lanes3 shortest =
        v3_shorter(v3_shorter(from_edge_to_edges(s->a, s->b, t), from_edge_to_edges(s->b, s->c, t)),
                   from_edge_to_edges(s->c, s->a, t));
    return gap_across(s, t, shortest);
}
