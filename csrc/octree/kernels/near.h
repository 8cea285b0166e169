/* What is near a point or a segment.
 *
 * The gap between two shapes along any axis at all is a lower bound on their distance. So the
 * nearest points need only be guessed, in plain float32: the axis through them gives a bound that
 * is safe however poor the guess, and tight when it is good. */
#pragma once

#include "octree/kernels/walk.h"

typedef struct {
    lanes3 start, stretch, along;
    lanes3 low, high; /* padded bounds of the probe */
    lanes pad, least_stretch;
    lanes slab_pad; /* covers the probe's box too */
} near_lanes;

OC_INLINE near_lanes near_lanes_of(const oc_near_probe *probe) {
    near_lanes n;
    n.start = v3_all(probe->start);
    n.stretch = v3_all(probe->stretch);
    n.along = v3_all(probe->along);
    n.pad = v_all(probe->pad);
    n.least_stretch = v_min3(n.stretch.x, n.stretch.y, n.stretch.z);
    lanes3 reach = v3_add(v3_all(probe->half_size), (lanes3){n.pad, n.pad, n.pad});
    lanes3 end = v3_add(n.start, n.along);
    n.low = v3_sub(v3_min(n.start, end), reach);
    n.high = v3_add(v3_max(n.start, end), reach);
    n.slab_pad = v_add(v_add(reach.x, reach.y), reach.z);
    return n;
}

OC_INLINE lanes squared_box_gap(const near_lanes *n, boxes b) {
    lanes3 gap = v3_max(v3_sub(b.low, n->high), v3_sub(n->low, b.high));
    gap = (lanes3){v_positive_part(gap.x), v_positive_part(gap.y), v_positive_part(gap.z)};
    gap = v3_mul(gap, n->stretch);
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
    const near_lanes *n = probe;
    boxes b = child_boxes(&tree->nodes[node]);
    *keys = squared_box_gap(n, b);
    unsigned far = v_above(*keys, limit);
    if (!leaves_a_choice(tree, node, far)) return far;

    slabs s = child_slabs(&tree->slabs[node]);
    lanes height = v3_dot(s.normal, n->start);
    lanes above = v_max(v_sub(s.low, height), v_sub(height, s.high));
    lanes3 offset = v3_sub(center_of(b), n->start);
    lanes beside = v_sub(v3_length(v3_nmadd(s.normal, v3_dot(s.normal, offset), offset)),
                         v3_length(half_size_of(b)));
    above = v_mul(v_positive_part(v_sub(above, n->slab_pad)), n->least_stretch);
    beside = v_mul(v_positive_part(v_sub(beside, n->slab_pad)), n->least_stretch);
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
    const near_lanes *n = probe;
    boxes b = child_boxes(&tree->nodes[node]);
    *keys = squared_box_gap(n, b);
    unsigned far = v_above(*keys, limit), left = tree->nodes[node].used & ~far;
    if (!(left & (left - 1))) return far;

    lanes3 center = v3_sub(center_of(b), n->start);
    lanes3 axis = v3_unit(nearest_on_segment(center, v3_sub(center, n->along)));
    lanes middle = v3_dot(axis, center), radius = v3_dot(v3_abs(axis), half_size_of(b));
    lanes gap = gap_to_slab((slabs){axis, v_sub(middle, radius), v_add(middle, radius)}, n->along);
    if (tree->slabs) {
        slabs s = child_slabs(&tree->slabs[node]);
        lanes height = v3_dot(s.normal, n->start);
        s = (slabs){s.normal, v_sub(s.low, height), v_sub(s.high, height)};
        gap = v_max(gap, gap_to_slab(s, n->along));
    }
    gap = v_mul(v_positive_part(v_sub(gap, n->slab_pad)), n->least_stretch);
    *keys = v_max(*keys, v_mul(gap, gap));
    return v_above(*keys, limit);
}

/* From the probe's start, and stretched. */
OC_INLINE triangles seen_from_probe(const near_lanes *n, const triangles *t) {
    return (triangles){v3_mul(v3_sub(t->a, n->start), n->stretch),
                       v3_mul(v3_sub(t->b, n->start), n->stretch),
                       v3_mul(v3_sub(t->c, n->start), n->stretch)};
}

OC_INLINE unsigned is_past_limit(lanes gap, lanes error, lanes limit, lanes *keys) {
    gap = v_positive_part(v_sub(gap, error));
    *keys = v_mul(gap, gap);
    return v_above(*keys, limit);
}

/* The nearest point is on the face, where the normal is the axis, or else on an edge. */
OC_INLINE unsigned point_is_far_from_triangles(const void *probe, const float *corners,
                                               unsigned size, lanes limit, lanes *keys) {
    const near_lanes *n = probe;
    triangles stored = leaf_triangles(corners, size), t = seen_from_probe(n, &stored);
    lanes error = v_add(n->slab_pad, error_of(&stored));
    slabs face = extent_along(&t, normal_of(&t));
    lanes3 on_rim =
        v3_shorter(v3_shorter(nearest_on_segment(t.a, t.b), nearest_on_segment(t.b, t.c)),
                   nearest_on_segment(t.c, t.a));
    lanes gap = v_max3(face.low, v_negate(face.high), extent_along(&t, v3_unit(on_rim)).low);
    return is_past_limit(gap, error, limit, keys);
}

OC_INLINE unsigned segment_is_far_from_triangles(const void *probe, const float *corners,
                                                 unsigned size, lanes limit, lanes *keys) {
    const near_lanes *n = probe;
    triangles stored = leaf_triangles(corners, size), t = seen_from_probe(n, &stored);
    lanes error = v_add(n->slab_pad, error_of(&stored));
    lanes3 along = v3_mul(n->along, n->stretch), zero = {v_all(0), v_all(0), v_all(0)};
    lanes gap = gap_to_slab(extent_along(&t, normal_of(&t)), along);
    unsigned far = is_past_limit(gap, error, limit, keys);
    if (!(first_lanes(size) & ~far)) return far;

    lanes3 to_rim = v3_shorter(v3_shorter(between_segments(zero, along, t.a, t.b),
                                          between_segments(zero, along, t.b, t.c)),
                               between_segments(zero, along, t.c, t.a));
    gap = v_max(gap, gap_to_slab(extent_along(&t, v3_unit(to_rim)), along));
    return is_past_limit(gap, error, limit, keys);
}

static bool walk_point(const oc_walk *walk, const oc_near_probe *probe) {
    near_lanes n = near_lanes_of(probe);
    return walk_tree(walk, &n, point_is_far_from_children, point_is_far_from_triangles, true);
}

static bool walk_segment(const oc_walk *walk, const oc_near_probe *probe) {
    near_lanes n = near_lanes_of(probe);
    return walk_tree(walk, &n, segment_is_far_from_children, segment_is_far_from_triangles, true);
}
