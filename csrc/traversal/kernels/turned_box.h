/* What a turned box may meet. The key is the gauge: the factor by which the box must be scaled
 * about its centre to reach an item. Along any axis at all, the gap from the centre to the item
 * over the box's radius is a lower bound on that. */
#pragma once

#include "traversal/kernels/single_probe.h"

OC_INLINE lanes3 v3_apply(const float rows[3][3], lanes3 v) {
    return (lanes3){v3_dot(v3_all(rows[0]), v), v3_dot(v3_all(rows[1]), v),
                    v3_dot(v3_all(rows[2]), v)};
}

/* The first TINY covers what underflow adds to the gap. */
OC_INLINE lanes gauge_bound(lanes gap, lanes radius) {
    return v_div(v_sub(gap, v_all(TINY)), v_add(radius, v_all(TINY)));
}

OC_INLINE lanes gap_from_origin(slabs s) {
    return v_max(s.low, v_negate(s.high));
}

/* From the gaps along the box's own three axes. */
OC_INLINE lanes gauge_of_sides(const oc_turned_box_probe *box, lanes3 gaps) {
    gaps = v3_sub(gaps, v3_all(box->local_pad));
    return v_positive_part(v3_largest(v3_mul(gaps, v3_all(box->inverse_half_size))));
}

OC_INLINE unsigned turned_box_misses_children(const void *probe, const oc_tree *tree, uint32_t node,
                                              lanes limit, lanes *keys) {
    const oc_turned_box_probe *box = probe;
    boxes b = child_boxes(&tree->nodes[node]);
    lanes3 gaps =
        v3_max(v3_sub(b.low, v3_all(box->center_high)), v3_sub(v3_all(box->center_low), b.high));
    *keys = v_positive_part(v3_largest(v3_mul(gaps, v3_all(box->inverse_extent))));
    unsigned far = v_above(*keys, limit), left = tree->nodes[node].used & ~far;
    if (!(left & (left - 1))) return far;

    if (!box->is_aligned) {
        lanes3 center = v3_apply(box->to_local, v3_sub(center_of(b), v3_all(box->center)));
        lanes3 half_size = v3_apply(box->to_local_size, half_size_of(b));
        *keys = v_max(*keys, gauge_of_sides(box, v3_sub(v3_abs(center), half_size)));
    }
    if (tree->slabs) {
        slabs s = child_slabs(&tree->slabs[node]);
        lanes height = v3_dot(s.normal, v3_all(box->center));
        lanes gap = v_sub(v_max(v_sub(s.low, height), v_sub(height, s.high)), v_all(2 * box->pad));
        lanes3 radii = box->is_aligned ? v3_mul(v3_all(box->half_size), s.normal)
                                       : v3_apply(box->half_edges, s.normal);
        *keys = v_max(*keys, gauge_bound(gap, v3_sum(v3_abs(radii))));
    }
    return v_above(*keys, limit);
}

/* For the axis across one edge of each triangle and one edge of the box. The corners' coordinates u
 * and v are along the box's other two edges, which are numbered i and j. */
OC_INLINE lanes gauge_across(const oc_turned_box_probe *box, int i, int j, lanes3 u, lanes3 v) {
    lanes along_u = v_sub(v.x, v.y), along_v = v_sub(u.y, u.x);
    lanes edge = v_madd(along_u, u.x, v_mul(along_v, v.x));
    lanes apex = v_madd(along_u, u.z, v_mul(along_v, v.z));
    lanes gap = v_max(v_min(edge, apex), v_negate(v_max(edge, apex)));
    along_u = v_abs(along_u);
    along_v = v_abs(along_v);
    gap =
        v_nmadd(along_u, v_all(box->local_pad[i]), v_nmadd(along_v, v_all(box->local_pad[j]), gap));
    return gauge_bound(
        gap, v_madd(along_u, v_all(box->half_size[i]), v_mul(along_v, v_all(box->half_size[j]))));
}

/* The bound from the three edges of each triangle, and one edge of the box. */
OC_INLINE lanes gauge_of_edges(const oc_turned_box_probe *box, int i, int j, lanes3 u, lanes3 v) {
    return v_max3(gauge_across(box, i, j, u, v),
                  gauge_across(box, i, j, (lanes3){u.y, u.z, u.x}, (lanes3){v.y, v.z, v.x}),
                  gauge_across(box, i, j, (lanes3){u.z, u.x, u.y}, (lanes3){v.z, v.x, v.y}));
}

/* The cheaper bounds come first, since they often rule out the whole leaf. */
OC_INLINE unsigned turned_box_misses_triangles(const void *probe, const float *corners,
                                               unsigned size, lanes limit, lanes *keys) {
    const oc_turned_box_probe *box = probe;
    triangles t = leaf_triangles(corners, size);
    t = seen_from(&t, v3_all(box->center));
    if (!box->is_aligned)
        t = (triangles){v3_apply(box->to_local, t.a), v3_apply(box->to_local, t.b),
                        v3_apply(box->to_local, t.c)};
    lanes3 low = v3_min(v3_min(t.a, t.b), t.c), high = v3_max(v3_max(t.a, t.b), t.c);
    *keys = gauge_of_sides(box, v3_max(low, v3_negate(high)));
    unsigned far = v_above(*keys, limit);
    if (!(first_lanes(size) & ~far)) return far;

    lanes3 normal = area_of(&t), weights = v3_abs(normal);
    lanes gap =
        v_sub(gap_from_origin(extent_along(&t, normal)), v3_dot(weights, v3_all(box->local_pad)));
    *keys = v_max(*keys, gauge_bound(gap, v3_dot(weights, v3_all(box->half_size))));
    far = v_above(*keys, limit);
    if (!(first_lanes(size) & ~far)) return far;

    lanes3 x = {t.a.x, t.b.x, t.c.x}, y = {t.a.y, t.b.y, t.c.y}, z = {t.a.z, t.b.z, t.c.z};
    *keys = v_max(*keys, v_max3(gauge_of_edges(box, 0, 1, x, y), gauge_of_edges(box, 1, 2, y, z),
                                gauge_of_edges(box, 2, 0, z, x)));
    return v_above(*keys, limit);
}

static bool walk_turned_box(const oc_walk *walk, const oc_turned_box_probe *box) {
    if (box->key)
        return walk_tree_unsorted(walk, box, box->key, turned_box_misses_children,
                                  turned_box_misses_triangles);
    return walk_tree(walk, box, turned_box_misses_children, turned_box_misses_triangles, false);
}
