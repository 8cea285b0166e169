/* What a moving, growing box may meet. Each side of it is within a bound over a span of time, and
 * the spans must overlap. */
#pragma once

#include "traversal/kernels/swept_capsule.h"

/* One side of the swept box against the facing side of a box, at b. Its span begins at b *
 * entry_rate + entry_offset, and ends likewise. One of the two is constant, and out of the way. */
typedef struct {
    float entry_rate, entry_offset, exit_rate, exit_offset;
} moving_side;

typedef struct {
    const oc_swept_box_probe *box;
    moving_side against_low[3], against_high[3];
} swept_box_lanes;

/* For the side at start + t * speed, which must be above the bound if `sign` is 1, else below. */
OC_INLINE moving_side moving_side_at(float start, float speed, float sign) {
    float inverse = 1 / (speed + copysignf(0x1p-60f, speed));
    return inverse * sign > 0 ? (moving_side){inverse, -start * inverse, 0, 2}
                              : (moving_side){0, 0, inverse, -start * inverse};
}

OC_INLINE void clip_by_side(spans *s, const moving_side *side, lanes bound) {
    s->entry = v_max(s->entry, v_madd(bound, v_all(side->entry_rate), v_all(side->entry_offset)));
    s->exit = v_min(s->exit, v_madd(bound, v_all(side->exit_rate), v_all(side->exit_offset)));
}

OC_INLINE spans spans_in_boxes(const swept_box_lanes *b, boxes bounds, lanes limit) {
    spans s = {v_all(0), limit};
    clip_by_side(&s, &b->against_low[0], bounds.low.x);
    clip_by_side(&s, &b->against_low[1], bounds.low.y);
    clip_by_side(&s, &b->against_low[2], bounds.low.z);
    clip_by_side(&s, &b->against_high[0], bounds.high.x);
    clip_by_side(&s, &b->against_high[1], bounds.high.y);
    clip_by_side(&s, &b->against_high[2], bounds.high.z);
    return s;
}

OC_INLINE void clip_by_slabs(spans *s, const oc_swept_box_probe *box, slabs bounds) {
    lanes3 size_weights = v3_abs(bounds.normal);
    lanes center = v3_dot(bounds.normal, v3_all(box->center));
    lanes move = v3_dot(bounds.normal, v3_all(box->move));
    lanes radius = v3_dot(size_weights, v3_all(box->half_size));
    lanes growth = v3_dot(size_weights, v3_all(box->growth));
    clip_by_gap(s, v_sub(bounds.low, v_add(center, radius)), v_add(growth, move));
    clip_by_gap(s, v_sub(v_sub(center, radius), bounds.high), v_sub(growth, move));
}

OC_INLINE unsigned swept_box_misses_children(const void *probe, const oc_tree *tree, uint32_t node,
                                             lanes limit, lanes *keys) {
    const swept_box_lanes *b = probe;
    boxes bounds = child_boxes(&tree->nodes[node]);
    spans s = spans_in_boxes(b, bounds, limit);
    if (tree->slabs && tree->nodes[node].used & ~v_above(s.entry, s.exit)) {
        clip_by_slabs(&s, b->box, child_slabs(&tree->slabs[node]));
        if (has_small_box(b->box, s, bounds, tree->nodes[node].used))
            s = clip_capsule_by_children(s, b->box, tree, node);
    }
    *keys = s.entry;
    return v_above(s.entry, s.exit);
}

OC_INLINE unsigned swept_box_misses_triangles(const void *probe, const float *corners,
                                              unsigned size, lanes limit, lanes *keys) {
    const swept_box_lanes *b = probe;
    triangles t = leaf_triangles(corners, size);
    boxes bounds = boxes_of(&t);
    spans s = spans_in_boxes(b, bounds, limit);
    clip_by_slabs(&s, b->box, planes_of(&t));
    if (has_small_box(b->box, s, bounds, first_lanes(size)))
        s = clip_capsule_by_triangles(s, b->box, corners, size);
    *keys = s.entry;
    return v_above(s.entry, s.exit);
}

static bool walk_swept_box(const oc_walk *walk, const oc_swept_box_probe *box) {
    swept_box_lanes b;
    b.box = box;
    for (int axis = 0; axis < 3; axis++) {
        float center = box->center[axis], half_size = box->half_size[axis];
        float move = box->move[axis], growth = box->growth[axis];
        b.against_low[axis] = moving_side_at(center + half_size, move + growth, 1);
        b.against_high[axis] = moving_side_at(center - half_size, move - growth, -1);
    }
    return walk_tree(walk, &b, swept_box_misses_children, swept_box_misses_triangles, false);
}
