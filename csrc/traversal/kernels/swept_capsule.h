/* What a moving sphere or capsule may meet, among cells and faces that are smaller than it.
 *
 * Two shapes touch only while their extents along any axis at all overlap. So an axis need only be
 * guessed: that from the shape to a cell's centre, at the earliest time not yet ruled out, makes
 * one step of Newton's method toward their first contact. */
#pragma once

#include "traversal/kernels/time_spans.h"

/* The rounding of an extent that grows with the items' coordinates, which are at most 1. Taking an
 * axis apart rounds twice, and a box's centre and size, their dot products and the sums 8 times
 * more, over terms that add up to at most 2 sqrt(3): 35 roundings, under these 64. */
#define EXTENT_ERROR (2 * TRIANGLE_ERROR)

OC_INLINE lanes3 v3_times_rows(const float rows[3][3], lanes3 v) {
    return (lanes3){v3_dot(v3_all(rows[0]), v), v3_dot(v3_all(rows[1]), v),
                    v3_dot(v3_all(rows[2]), v)};
}

OC_INLINE lanes3 v3_times_columns(const float rows[3][3], lanes3 v) {
    return v3_madd(v3_all(rows[2]), v.z,
                   v3_madd(v3_all(rows[1]), v.y, v3_scale(v3_all(rows[0]), v.x)));
}

/* The normal of the shape's surface where, at each time, it faces each point. */
OC_INLINE lanes3 axis_toward(const oc_swept_box_probe *box, lanes time, lanes3 point) {
    const oc_capsule_probe *c = box->capsule;
    lanes3 offset = v3_sub(point, v3_madd(v3_all(box->move), time, v3_all(box->center)));
    offset = v3_times_rows(c->to_world, offset);
    lanes3 half_axis = v3_times_rows(c->to_world, v3_all(c->half_axis));
    lanes along =
        v_div(v3_dot(offset, half_axis), v_add(v3_dot(half_axis, half_axis), v_all(TINY)));
    along = v_min(v_max(along, v_all(-1)), v_all(1));
    return v3_unit(v3_times_columns(c->to_world, v3_nmadd(half_axis, along, offset)));
}

/* No normal is longer than 1, but for rounding. */
OC_INLINE void clip_capsule_by_slabs(spans *s, const oc_swept_box_probe *box, slabs bounds) {
    const oc_capsule_probe *c = box->capsule;
    lanes center = v3_dot(bounds.normal, v3_all(box->center));
    lanes move = v3_dot(bounds.normal, v3_all(box->move));
    lanes radius = v_add(v3_length(v3_times_columns(c->ball, bounds.normal)),
                         v_abs(v3_dot(bounds.normal, v3_all(c->half_axis))));
    radius = v_add(radius, v_all(c->pad + EXTENT_ERROR));
    clip_by_gap(s, v_sub(bounds.low, v_add(center, radius)), move);
    clip_by_gap(s, v_sub(v_sub(center, radius), bounds.high), v_negate(move));
}

/* The extent of a box cut by a slab. The slab bounds the part of the axis along its normal and the
 * box the rest, so the corners that stand out of a slanted surface do not count. */
OC_INLINE slabs cell_extent_along(boxes b, slabs cut, lanes3 axis) {
    lanes share = v3_dot(axis, cut.normal);
    lanes3 rest = v3_nmadd(cut.normal, share, axis);
    lanes middle = v3_dot(rest, center_of(b)), radius = v3_dot(v3_abs(rest), half_size_of(b));
    lanes first = v_mul(share, cut.low), second = v_mul(share, cut.high);
    return (slabs){axis, v_add(v_sub(middle, radius), v_min(first, second)),
                   v_add(v_add(middle, radius), v_max(first, second))};
}

/* Whether one of the `candidates` that are still in the way is small beside the shape's radius.
 * Of larger ones the swept box lets few through. */
OC_INLINE bool has_small_box(const oc_swept_box_probe *box, spans s, boxes b, unsigned candidates) {
    return box->capsule &&
           candidates & ~v_above(s.entry, s.exit) &
               v_above(v_all(box->capsule->small_size), v3_largest(v3_sub(b.high, b.low)));
}

static spans clip_capsule_by_children(spans s, const oc_swept_box_probe *box, const oc_tree *tree,
                                      uint32_t node) {
    boxes b = child_boxes(&tree->nodes[node]);
    slabs cut = child_slabs(&tree->slabs[node]);
    clip_capsule_by_slabs(&s, box, cut);
    for (int step = 0; step < 2 && tree->nodes[node].used & ~v_above(s.entry, s.exit); step++) {
        lanes3 axis = axis_toward(box, v_min(s.entry, v_all(1)), center_of(b));
        clip_capsule_by_slabs(&s, box, cell_extent_along(b, cut, axis));
    }
    return s;
}

static spans clip_capsule_by_triangles(spans s, const oc_swept_box_probe *box, const float *corners,
                                       unsigned size) {
    triangles t = leaf_triangles(corners, size);
    lanes3 centroid = v3_scale(v3_add(v3_add(t.a, t.b), t.c), v_all(1.0f / 3));
    clip_capsule_by_slabs(&s, box, extent_along(&t, normal_of(&t)));
    lanes3 axis = axis_toward(box, v_min(s.entry, v_all(1)), centroid);
    clip_capsule_by_slabs(&s, box, extent_along(&t, axis));
    return s;
}
