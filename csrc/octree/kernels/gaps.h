/* Lower bounds on the distance between parts of two trees: cells and triangles, eight pairs at
 * once.
 *
 * A cell is a child's box cut by its slab. Each bound is the gap along a few well-guessed axes of
 * the shared frame, so it is safe under any matrices. The bounds here leave out the error. */
#pragma once

#include "octree/kernels/kernels.h"
#include "octree/kernels/shapes.h"

typedef struct {
    const oc_pair_side *side;
    lanes3 center;            /* of the box, in the shared frame */
    lanes3 half_size, normal; /* in the tree's own frame */
    lanes offset, thickness;  /* the slab's middle, from the centre, and half its width */
} cells;

OC_INLINE lanes3 v3_transform(const float rows[3][3], lanes3 v) {
    return (lanes3){v3_dot(v3_all(rows[0]), v), v3_dot(v3_all(rows[1]), v),
                    v3_dot(v3_all(rows[2]), v)};
}

OC_INLINE lanes3 to_shared_frame(const oc_pair_side *side, lanes3 p) {
    return v3_madd(v3_all(side->edges[0]), p.x,
                   v3_madd(v3_all(side->edges[1]), p.y,
                           v3_madd(v3_all(side->edges[2]), p.z, v3_all(side->origin))));
}

OC_INLINE lanes3 slab_axis(const cells *c) {
    const float (*faces)[3] = c->side->faces;
    return v3_madd(v3_all(faces[0]), c->normal.x,
                   v3_madd(v3_all(faces[1]), c->normal.y, v3_scale(v3_all(faces[2]), c->normal.z)));
}

/* How far the cells reach from their centres along `axis`. The slab bounds the part of the axis
 * that lies along its normal, and the box the rest. Between nearly parallel surfaces little is
 * left. */
OC_INLINE lanes reach_of(const cells *c, lanes3 axis) {
    lanes3 own = v3_transform(c->side->edges, axis);
    lanes across = v3_dot(own, c->normal);
    lanes by_rest = v3_dot(v3_abs(v3_nmadd(c->normal, across, own)), c->half_size);
    lanes by_slab = v_madd(across, c->offset, v_madd(v_abs(across), c->thickness, by_rest));
    return v_min(by_slab, v3_dot(v3_abs(own), c->half_size));
}

OC_INLINE lanes3 v3_negate(lanes3 a) {
    return (lanes3){v_negate(a.x), v_negate(a.y), v_negate(a.z)};
}

/* The axis, turned round where it points against `way`. */
OC_INLINE lanes3 pointing_along(lanes3 axis, lanes3 way) {
    return v3_select(v_less(v3_dot(axis, way), v_all(0)), v3_negate(axis), axis);
}

/* A gap is found along the axis as it is and divided at the end, so that the root need not wait. */
OC_INLINE lanes per_unit_length(lanes gap, lanes3 axis) {
    return v_div(gap, v_sqrt(v_add(v3_dot(axis, axis), v_all(TINY))));
}

OC_INLINE lanes cells_gap_along(const cells *a, const cells *b, lanes3 a_to_b, lanes3 axis) {
    lanes reach = v_add(reach_of(a, axis), reach_of(b, v3_negate(axis)));
    return per_unit_length(v_sub(v3_dot(axis, a_to_b), reach), axis);
}

OC_INLINE lanes gap_between_cells(const cells *a, const cells *b) {
    lanes3 way = v3_sub(b->center, a->center);
    return v_max3(cells_gap_along(a, b, way, way),
                  cells_gap_along(a, b, way, pointing_along(slab_axis(a), way)),
                  cells_gap_along(a, b, way, pointing_along(slab_axis(b), way)));
}

OC_INLINE triangles seen_from(const triangles *t, lanes3 p) {
    return (triangles){v3_sub(t->a, p), v3_sub(t->b, p), v3_sub(t->c, p)};
}

/* The triangles are seen from the cells' centres. */
OC_INLINE lanes triangles_gap_along(const cells *c, const triangles *t, lanes3 axis) {
    return per_unit_length(v_sub(extent_along(t, axis).low, reach_of(c, axis)), axis);
}

OC_INLINE lanes gap_to_triangles(const cells *c, const triangles *in_shared_frame) {
    triangles t = seen_from(in_shared_frame, c->center);
    lanes3 rim = v3_shorter(v3_shorter(nearest_on_segment(t.a, t.b), nearest_on_segment(t.b, t.c)),
                            nearest_on_segment(t.c, t.a));
    return v_max3(triangles_gap_along(c, &t, rim),
                  triangles_gap_along(c, &t, pointing_along(area_of(&t), t.a)),
                  triangles_gap_along(c, &t, pointing_along(slab_axis(c), rim)));
}

OC_INLINE lanes gap_across(const triangles *s, const triangles *t, lanes3 axis) {
    slabs first = extent_along(s, axis), second = extent_along(t, axis);
    return per_unit_length(v_max(v_sub(first.low, second.high), v_sub(second.low, first.high)),
                           axis);
}

/* Tight where a corner is nearest to the other's face. */
OC_INLINE lanes gap_by_faces(const triangles *s, const triangles *t) {
    lanes3 between = v3_sub(v3_add(v3_add(s->a, s->b), s->c), v3_add(v3_add(t->a, t->b), t->c));
    return v_max3(gap_across(s, t, area_of(s)), gap_across(s, t, area_of(t)),
                  gap_across(s, t, between));
}

OC_INLINE lanes3 from_edge_to_rim(lanes3 start, lanes3 end, const triangles *t) {
    lanes3 along = v3_sub(end, start);
    return v3_shorter(v3_shorter(between_segments(start, along, t->a, t->b),
                                 between_segments(start, along, t->b, t->c)),
                      between_segments(start, along, t->c, t->a));
}

/* Tight everywhere else. */
static lanes gap_by_edges(const triangles *s, const triangles *t) {
    lanes3 shortest =
        v3_shorter(v3_shorter(from_edge_to_rim(s->a, s->b, t), from_edge_to_rim(s->b, s->c, t)),
                   from_edge_to_rim(s->c, s->a, t));
    return gap_across(s, t, shortest);
}
