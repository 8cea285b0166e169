/* Eight boxes, slabs or triangles in lanes, and what the kernels ask of them. */
#pragma once

#include "base/lanes.h"
#include "octree/tree.h"

_Static_assert(OC_WIDTH == OC_LANES, "a node has one child to a lane");

typedef struct {
    lanes3 low, high;
} boxes;

typedef struct {
    lanes3 normal;
    lanes low, high;
} slabs;

typedef struct {
    lanes3 a, b, c;
} triangles;

/* The error that a triangle's own coordinates can bring, anywhere in the frame. */
#define TRIANGLE_ERROR (2 * OC_FLOAT_ERROR)

/* Small enough to change nothing, and large enough to divide by. */
#define TINY 0x1p-120f

OC_INLINE lanes3 in_all_lanes(const float rows[3][OC_WIDTH], unsigned lane) {
    return (lanes3){v_all(rows[0][lane]), v_all(rows[1][lane]), v_all(rows[2][lane])};
}

OC_INLINE boxes child_boxes(const oc_node *node) {
    return (boxes){v3_load(node->low[0], OC_WIDTH), v3_load(node->high[0], OC_WIDTH)};
}

OC_INLINE slabs child_slabs(const oc_slabs *s) {
    return (slabs){v3_load(s->normal[0], OC_WIDTH), v_load(s->low), v_load(s->high)};
}

/* The lanes past `size` hold other triangles' numbers. */
OC_INLINE triangles leaf_triangles(const float *corners, unsigned size) {
    return (triangles){v3_load(corners, size), v3_load(corners + 3 * size, size),
                       v3_load(corners + 6 * size, size)};
}

OC_INLINE lanes3 center_of(boxes b) {
    return v3_scale(v3_add(b.low, b.high), v_all(0.5f));
}

OC_INLINE lanes3 half_size_of(boxes b) {
    return v3_scale(v3_sub(b.high, b.low), v_all(0.5f));
}

OC_INLINE lanes v_positive_part(lanes a) {
    return v_max(a, v_all(0));
}

OC_INLINE lanes v_clamp_to_unit(lanes a) {
    return v_min(v_positive_part(a), v_all(1));
}

OC_INLINE lanes v_negate(lanes a) {
    return v_sub(v_all(0), a);
}

/* The greatest of the lanes, in all of them. */
OC_INLINE lanes v_greatest(lanes a) {
    return v_negate(v_least(v_negate(a)));
}

OC_INLINE lanes v3_length(lanes3 a) {
    return v_sqrt(v3_dot(a, a));
}

/* Along `a`, and no longer than 1 but for rounding. */
OC_INLINE lanes3 v3_unit(lanes3 a) {
    return v3_scale(a, v_div(v_all(1), v_sqrt(v_add(v3_dot(a, a), v_all(TINY)))));
}

/* Along the normal, and twice as long as the area is large. */
OC_INLINE lanes3 area_of(const triangles *t) {
    return v3_cross(v3_sub(t->b, t->a), v3_sub(t->c, t->a));
}

OC_INLINE lanes3 normal_of(const triangles *t) {
    return v3_unit(area_of(t));
}

/* The triangles' extent along any axes. */
OC_INLINE slabs extent_along(const triangles *t, lanes3 axis) {
    lanes a = v3_dot(axis, t->a), b = v3_dot(axis, t->b), c = v3_dot(axis, t->c);
    return (slabs){axis, v_min3(a, b, c), v_max3(a, b, c)};
}

/* Widened by the triangles' error. */
OC_INLINE boxes boxes_of(const triangles *t) {
    lanes3 error = {v_all(TRIANGLE_ERROR), v_all(TRIANGLE_ERROR), v_all(TRIANGLE_ERROR)};
    return (boxes){v3_sub(v3_min(v3_min(t->a, t->b), t->c), error),
                   v3_add(v3_max(v3_max(t->a, t->b), t->c), error)};
}

/* Likewise. */
OC_INLINE slabs planes_of(const triangles *t) {
    slabs face = extent_along(t, normal_of(t));
    return (slabs){face.normal, v_sub(face.low, v_all(TRIANGLE_ERROR)),
                   v_add(face.high, v_all(TRIANGLE_ERROR))};
}

/* The points of the segments from `start` to `end` that are nearest the origin. */
OC_INLINE lanes3 nearest_on_segment(lanes3 start, lanes3 end) {
    lanes3 along = v3_sub(start, end);
    lanes t = v_div(v3_dot(start, along), v_add(v3_dot(along, along), v_all(TINY)));
    return v3_nmadd(along, v_clamp_to_unit(t), start);
}

/* The shortest vectors from the segments p + s * v to the segments from `start` to `end`, as well
 * as float32 finds them. */
OC_INLINE lanes3 between_segments(lanes3 p, lanes3 v, lanes3 start, lanes3 end) {
    lanes3 u = v3_sub(end, start), w = v3_sub(start, p), across = v3_cross(u, v);
    lanes t = v_clamp_to_unit(
        v_div(v3_dot(v3_cross(v, w), across), v_add(v3_dot(across, across), v_all(TINY))));
    lanes s = v_clamp_to_unit(v_div(v3_dot(v3_madd(u, t, w), v), v_add(v3_dot(v, v), v_all(TINY))));
    w = v3_nmadd(v, s, w);
    return nearest_on_segment(w, v3_add(w, u));
}

OC_INLINE lanes3 v3_shorter(lanes3 a, lanes3 b) {
    return v3_select(v_less(v3_dot(a, a), v3_dot(b, b)), a, b);
}

OC_INLINE lanes3 v3_negate(lanes3 a) {
    return (lanes3){v_negate(a.x), v_negate(a.y), v_negate(a.z)};
}

OC_INLINE triangles seen_from(const triangles *t, lanes3 p) {
    return (triangles){v3_sub(t->a, p), v3_sub(t->b, p), v3_sub(t->c, p)};
}
