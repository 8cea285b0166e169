/* The squared distances from a point or a segment to the faces of a leaf, by their own frames.
 *
 * With u = 2^-24, and a probe of magnitude m, let M = sqrt(3) (m + 1). That bounds the distance
 * from the probe to any point of the tree, so all coordinates in a face's or an edge's frame too.
 * Lengths change by no more than the points move, so these errors add up:
 *
 * - The corners and the probe's start were rounded to float32: 1 u M together.
 * - A face coordinate rounds its factors, then a product and three sums: 5 u M on each of three
 *   axes, which is under 9 u M.
 * - An edge coordinate rounds its factors, a product and two sums, over terms of up to M and an
 *   offset of up to sqrt(3) <= M: 8 u M on each of two axes, under 12 u M. Its half length adds 2.
 * - Rounding may put a foot that is within a face outside an edge. The foot is then as near that
 *   edge's line as the error above, and so as near the boundary: 8 u M. The opposite mistake only
 *   lowers the result.
 *
 * That is 32 u M < 56 u (m + 1) for a point. A segment's direction is up to 2 M long, and has no
 * offsets: 2 u M for its rounding, 14 and 12 for the two changes of frame, 6 for a point on it, 20
 * more for a misplaced foot and 8 for the tangent below. That makes 94 u M < 163 u (m + 1). The
 * squares and their sum have a relative error of a few u, which oc_highest_key covers. */
#pragma once

#include "traversal/kernels/leaf_list.h"
#include "traversal/kernels/shapes.h"

/* A segment from `start` by `along`. */
typedef struct {
    lanes3 start, along;
} segments;

OC_INLINE lanes on_face_axis(const oc_face_axes *axis, lanes3 v, bool is_position) {
    lanes x = is_position ? v_madd(v_load(axis->x), v.x, v_load(axis->offset))
                          : v_mul(v_load(axis->x), v.x);
    return v_madd(v_load(axis->z), v.z, v_madd(v_load(axis->y), v.y, x));
}

OC_INLINE lanes3 in_face_frame(const oc_leaf_frames *faces, lanes3 v, bool is_position) {
    return (lanes3){on_face_axis(&faces->axes[0], v, is_position),
                    on_face_axis(&faces->axes[1], v, is_position),
                    on_face_axis(&faces->axes[2], v, is_position)};
}

/* From the face's frame to an edge's, which has x along the edge and y into the face. */
OC_INLINE lanes3 in_edge_frame(const oc_face_edges *edge, lanes3 v, bool is_position) {
    lanes cosine = v_load(edge->cosine), sine = v_load(edge->sine);
    lanes x = is_position ? v_madd(cosine, v.x, v_load(edge->x_offset)) : v_mul(cosine, v.x);
    lanes y = is_position ? v_madd(cosine, v.y, v_load(edge->y_offset)) : v_mul(cosine, v.y);
    return (lanes3){v_madd(sine, v.y, x), v_nmadd(sine, v.x, y), v.z};
}

/* Within the plane of the face. */
OC_INLINE lanes squared_gap_to_edge(lanes3 p, lanes half) {
    lanes beyond = v_positive_part(v_sub(v_abs(p.x), half));
    return v_madd(beyond, beyond, v_mul(p.y, p.y));
}

OC_INLINE lanes point_keys(const oc_list_probe *probe, const oc_leaf_frames *faces) {
    lanes3 p = in_face_frame(faces, v3_all(probe->start), true);
    lanes3 second = in_edge_frame(&faces->edges[0], p, true);
    lanes3 third = in_edge_frame(&faces->edges[1], p, true);
    lanes beside = v_min3(squared_gap_to_edge(p, v_load(faces->half_base)),
                          squared_gap_to_edge(second, v_load(faces->edges[0].half_length)),
                          squared_gap_to_edge(third, v_load(faces->edges[1].half_length)));
    lanes is_outside = v_less(v_min3(p.y, second.y, third.y), v_all(0));
    return v_madd(p.z, p.z, v_select(is_outside, beside, v_all(0)));
}

OC_INLINE segments segment_in_edge_frame(const oc_face_edges *edge, segments s) {
    return (segments){in_edge_frame(edge, s.start, true), in_edge_frame(edge, s.along, false)};
}

OC_INLINE lanes v_clamp_to_half(lanes x, lanes half) {
    return v_max(v_min(x, half), v_negate(half));
}

/* The squared distance to an edge is convex along the segment. So its tangent at any guess is a
 * lower bound, and a tight one at the nearest point. With w the offset there, D the distance and L
 * the segment's length, the computed tangent is at most 2 |w| (D + 4 u L) - |w|^2 (1 - 4 u).
 * Whatever w is, that does not exceed (D + 4 u L)^2 / (1 - 4 u). */
OC_INLINE lanes squared_gap_from_segment(segments s, lanes half, lanes per_squared_length) {
    lanes3 p = s.start, d = s.along;
    lanes approach = v_nmadd(p.z, d.z, v_nmadd(p.y, d.y, v_all(0)));
    lanes t = v_clamp_to_unit(v_div(approach, v_madd(d.z, d.z, v_madd(d.y, d.y, v_all(TINY)))));
    lanes x = v_clamp_to_half(v_madd(d.x, t, p.x), half);
    t = v_clamp_to_unit(v_mul(v_madd(v_sub(x, p.x), d.x, approach), per_squared_length));

    lanes3 offset = v3_madd(d, t, p);
    offset.x = v_sub(offset.x, v_clamp_to_half(offset.x, half));
    lanes slope = v3_dot(offset, d);
    lanes drop = v_nmadd(slope, t, v_min(slope, v_all(0)));
    return v_madd(drop, v_all(2), v3_dot(offset, offset));
}

/* If the segment's point nearest the plane is over the face, that is nearest. Else an edge is. */
OC_INLINE lanes segment_keys(const oc_list_probe *probe, const oc_leaf_frames *faces) {
    lanes3 along = v3_all(probe->along);
    segments s = {in_face_frame(faces, v3_all(probe->start), true),
                  in_face_frame(faces, along, false)};
    segments second = segment_in_edge_frame(&faces->edges[0], s);
    segments third = segment_in_edge_frame(&faces->edges[1], s);
    lanes t = v_clamp_to_unit(
        v_div(v_mul(s.start.z, s.along.z), v_nmadd(s.along.z, s.along.z, v_all(-TINY))));
    lanes height = v_madd(s.along.z, t, s.start.z);
    lanes inward =
        v_min3(v_madd(s.along.y, t, s.start.y), v_madd(second.along.y, t, second.start.y),
               v_madd(third.along.y, t, third.start.y));

    lanes scale = v_div(v_all(1), v_add(v3_dot(along, along), v_all(TINY)));
    lanes to_edges =
        v_min3(squared_gap_from_segment(s, v_load(faces->half_base), scale),
               squared_gap_from_segment(second, v_load(faces->edges[0].half_length), scale),
               squared_gap_from_segment(third, v_load(faces->edges[1].half_length), scale));
    return v_max(v_mul(height, height), v_select(v_less(inward, v_all(0)), to_edges, v_all(0)));
}
