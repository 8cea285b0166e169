/* What is near a point or a segment.
 *
 * The gap between two shapes along any axis at all is a lower bound on their distance. So the
 * nearest points need only be guessed, in plain float32: the axis through them gives a bound that
 * is safe however poor the guess, and tight when it is good. */
#pragma once

#include "traversal/kernels/stream.h"

OC_INLINE lanes squared_box_gap(const oc_near_probe *n, boxes b) {
    lanes3 gap = v3_max(v3_sub(b.low, v3_all(n->high)), v3_sub(v3_all(n->low), b.high));
    gap = (lanes3){v_positive_part(gap.x), v_positive_part(gap.y), v_positive_part(gap.z)};
    gap = v3_mul(gap, v3_all(n->stretch));
    return v3_dot(gap, gap);
}

/* Slabs are one more fetch, which pays only where the boxes leave a real choice. */
OC_INLINE bool leaves_a_choice(const oc_tree *tree, uint32_t node, unsigned ruled_out) {
    unsigned left = tree->nodes[node].used & ~ruled_out;
    left &= left - 1;
    return tree->slabs && (left & (left - 1));
}

/* A child lies in a disc: its slab, cut off at the sphere around its box. From afar that is a much
 * tighter bound than the box, whose corners stand out of the surface. */
OC_INLINE unsigned point_is_far_from_children(const void *probe, const oc_tree *tree, uint32_t node,
                                              lanes limit, lanes *keys) {
    const oc_near_probe *n = probe;
    boxes b = child_boxes(&tree->nodes[node]);
    *keys = squared_box_gap(n, b);
    unsigned far = v_above(*keys, limit);
    /* Until something is found there is no limit, and a better bound would cull nothing. */
    if (v_first_lane(limit) == INFINITY || !leaves_a_choice(tree, node, far)) return far;

    slabs s = child_slabs(&tree->slabs[node]);
    lanes height = v3_dot(s.normal, v3_all(n->start));
    lanes above = v_max(v_sub(s.low, height), v_sub(height, s.high));
    lanes3 offset = v3_sub(center_of(b), v3_all(n->start));
    lanes beside = v_sub(v3_length(v3_nmadd(s.normal, v3_dot(s.normal, offset), offset)),
                         v3_length(half_size_of(b)));
    above = v_mul(v_positive_part(v_sub(above, v_all(n->pad))), v_all(n->least_stretch));
    beside = v_mul(v_positive_part(v_sub(beside, v_all(n->pad))), v_all(n->least_stretch));
    *keys = v_max(*keys, v_madd(above, above, v_mul(beside, beside)));
    return v_above(*keys, limit);
}

/* The gap between a slab and the segment that runs from the origin by `along`. */
OC_INLINE lanes gap_to_slab(slabs s, lanes3 along) {
    lanes end = v3_dot(s.normal, along);
    return v_max(v_sub(s.low, v_positive_part(end)), v_sub(v_min(end, v_all(0)), s.high));
}

OC_INLINE unsigned segment_is_far_from_children(const void *probe, const oc_tree *tree,
                                                uint32_t node, lanes limit, lanes *keys) {
    const oc_near_probe *n = probe;
    boxes b = child_boxes(&tree->nodes[node]);
    *keys = squared_box_gap(n, b);
    unsigned far = v_above(*keys, limit), left = tree->nodes[node].used & ~far;
    if (!(left & (left - 1))) return far;

    lanes3 center = v3_sub(center_of(b), v3_all(n->start));
    lanes3 axis = v3_unit(nearest_on_segment(center, v3_sub(center, v3_all(n->along))));
    lanes middle = v3_dot(axis, center), radius = v3_dot(v3_abs(axis), half_size_of(b));
    lanes gap =
        gap_to_slab((slabs){axis, v_sub(middle, radius), v_add(middle, radius)}, v3_all(n->along));
    if (tree->slabs) {
        slabs s = child_slabs(&tree->slabs[node]);
        lanes height = v3_dot(s.normal, v3_all(n->start));
        s = (slabs){s.normal, v_sub(s.low, height), v_sub(s.high, height)};
        gap = v_max(gap, gap_to_slab(s, v3_all(n->along)));
    }
    gap = v_mul(v_positive_part(v_sub(gap, v_all(n->pad))), v_all(n->least_stretch));
    *keys = v_max(*keys, v_mul(gap, gap));
    return v_above(*keys, limit);
}

/* From the probe's start, and stretched. */
OC_INLINE triangles seen_from_probe(const oc_near_probe *n, const triangles *t) {
    return (triangles){v3_mul(v3_sub(t->a, v3_all(n->start)), v3_all(n->stretch)),
                       v3_mul(v3_sub(t->b, v3_all(n->start)), v3_all(n->stretch)),
                       v3_mul(v3_sub(t->c, v3_all(n->start)), v3_all(n->stretch))};
}

/* Raises the keys to a new bound, and tells which lanes are now past the limit. */
OC_INLINE unsigned raise_keys(const oc_near_probe *n, lanes gap, lanes limit, lanes *keys) {
    gap = v_positive_part(v_sub(gap, v_all(n->pad + TRIANGLE_ERROR)));
    *keys = v_max(*keys, v_mul(gap, gap));
    return v_above(*keys, limit);
}

/* The nearest point is on the face, where the normal is the axis, or else on an edge. The cheaper
 * bounds come first, since they often rule out the whole leaf. */
OC_INLINE unsigned is_far_from_triangles(const oc_near_probe *n, bool is_point,
                                         const float *corners, unsigned size, lanes limit,
                                         lanes *keys) {
    triangles stored = leaf_triangles(corners, size);
    *keys = squared_box_gap(n, boxes_of(&stored));
    unsigned far = v_above(*keys, limit);
    if (!(first_lanes(size) & ~far)) return far;

    triangles t = seen_from_probe(n, &stored);
    lanes3 zero = {v_all(0), v_all(0), v_all(0)},
           along = v3_mul(v3_all(n->along), v3_all(n->stretch));
    slabs face = extent_along(&t, normal_of(&t));

    lanes gap = is_point ? v_max(face.low, v_negate(face.high)) : gap_to_slab(face, along);
    far = raise_keys(n, gap, limit, keys);
    if (!(first_lanes(size) & ~far)) return far;

    lanes3 ab = is_point ? nearest_on_segment(t.a, t.b) : between_segments(zero, along, t.a, t.b);
    lanes3 bc = is_point ? nearest_on_segment(t.b, t.c) : between_segments(zero, along, t.b, t.c);
    lanes3 ca = is_point ? nearest_on_segment(t.c, t.a) : between_segments(zero, along, t.c, t.a);
    slabs boundary = extent_along(&t, v3_unit(v3_shorter(v3_shorter(ab, bc), ca)));
    return raise_keys(n, is_point ? boundary.low : gap_to_slab(boundary, along), limit, keys);
}

OC_INLINE unsigned point_is_far_from_triangles(const void *probe, const float *corners,
                                               unsigned size, lanes limit, lanes *keys) {
    return is_far_from_triangles(probe, true, corners, size, limit, keys);
}

OC_INLINE unsigned segment_is_far_from_triangles(const void *probe, const float *corners,
                                                 unsigned size, lanes limit, lanes *keys) {
    return is_far_from_triangles(probe, false, corners, size, limit, keys);
}

static bool walk_point(const oc_walk *walk, const oc_probe *probe) {
    return walk_tree(walk, &probe->near, point_is_far_from_children, point_is_far_from_triangles,
                     true);
}

static bool walk_segment(const oc_walk *walk, const oc_probe *probe) {
    return walk_tree(walk, &probe->near, segment_is_far_from_children,
                     segment_is_far_from_triangles, true);
}

static void stream_points(const oc_walk *walks, const oc_probe *probes, unsigned count,
                          bool *has_ended) {
    walk_stream(walks, (const char *)probes, sizeof *probes, count, has_ended,
                point_is_far_from_children, point_is_far_from_triangles, true);
}

static void stream_segments(const oc_walk *walks, const oc_probe *probes, unsigned count,
                            bool *has_ended) {
    walk_stream(walks, (const char *)probes, sizeof *probes, count, has_ended,
                segment_is_far_from_children, segment_is_far_from_triangles, true);
}
