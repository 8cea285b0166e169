/* Axis-aligned bounding boxes, in float64. They are closed: boxes that touch overlap. */
#pragma once

#include "geometry/vector.h"

typedef struct {
    oc_vec low, high;
} oc_aabb;

OC_INLINE oc_aabb oc_aabb_empty(void) {
    return (oc_aabb){oc_splat(INFINITY), oc_splat(-INFINITY)};
}

OC_INLINE oc_aabb oc_aabb_of(oc_vec a, oc_vec b) {
    return (oc_aabb){oc_lower(a, b), oc_upper(a, b)};
}

OC_INLINE oc_aabb oc_aabb_around(oc_vec center, oc_vec half_size) {
    return (oc_aabb){oc_sub(center, half_size), oc_add(center, half_size)};
}

OC_INLINE oc_aabb oc_aabb_with(oc_aabb box, oc_vec point) {
    return (oc_aabb){oc_lower(box.low, point), oc_upper(box.high, point)};
}

OC_INLINE oc_aabb oc_aabb_union(oc_aabb a, oc_aabb b) {
    return (oc_aabb){oc_lower(a.low, b.low), oc_upper(a.high, b.high)};
}

OC_INLINE oc_aabb oc_aabb_grown(oc_aabb box, double margin) {
    return (oc_aabb){oc_sub(box.low, oc_splat(margin)), oc_add(box.high, oc_splat(margin))};
}

OC_INLINE oc_vec oc_aabb_center(oc_aabb box) {
    return oc_midpoint(box.low, box.high);
}

OC_INLINE oc_vec oc_aabb_half_size(oc_aabb box) {
    return oc_scale(oc_sub(box.high, box.low), 0.5);
}

OC_INLINE double oc_aabb_diagonal(oc_aabb box) {
    return oc_length(oc_sub(box.high, box.low));
}

/* The largest magnitude that a point of the box has on each axis. */
OC_INLINE oc_vec oc_aabb_extent(oc_aabb box) {
    return oc_upper(oc_abs(box.low), oc_abs(box.high));
}

/* The distance between two boxes. */
OC_INLINE double oc_aabb_gap(oc_aabb a, oc_aabb b) {
    return oc_length(oc_upper(oc_upper(oc_sub(a.low, b.high), oc_sub(b.low, a.high)), oc_splat(0)));
}

OC_INLINE bool oc_aabbs_overlap(oc_aabb a, oc_aabb b) {
    return (a.low.x <= b.high.x) & (a.low.y <= b.high.y) & (a.low.z <= b.high.z) &
           (b.low.x <= a.high.x) & (b.low.y <= a.high.y) & (b.low.z <= a.high.z);
}

OC_INLINE bool oc_aabb_contains(oc_aabb box, oc_vec p) {
    return oc_aabbs_overlap(box, (oc_aabb){p, p});
}
