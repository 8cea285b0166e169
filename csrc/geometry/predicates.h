/* Exact signs of determinants. Each is tried in float64 with a bound on its error, and recomputed
 * without rounding only where the bound leaves the sign open. The bounds follow Shewchuk, "Adaptive
 * Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997. */
#pragma once

#include "geometry/exact.h"

/* Covers what underflow can add to the error of a determinant of allowed coordinates. */
#define OC_UNDERFLOW 0x1p-880

/* The vector head - tail, kept as its ends so that it need not be rounded. */
typedef struct {
    oc_vec tail, head;
} oc_arrow;

/* A rounded cross product, with the size of its terms, which its error is proportional to. */
typedef struct {
    oc_vec value, terms;
} oc_rounded_cross;

/* A rounded number that is within `error` of the true one. */
typedef struct {
    double value, error;
} oc_estimate;

OC_INLINE oc_rounded_cross oc_cross_rounded(oc_vec u, oc_vec v) {
    oc_vec left = oc_xyz(u.y * v.z, u.z * v.x, u.x * v.y);
    oc_vec right = oc_xyz(u.z * v.y, u.x * v.z, u.y * v.x);
    return (oc_rounded_cross){oc_sub(left, right), oc_add(oc_abs(left), oc_abs(right))};
}

/* (u x v) . w, where each of the three vectors may be a rounded difference. */
OC_INLINE oc_estimate oc_volume_estimate(const oc_rounded_cross *cross, oc_vec w) {
    return (oc_estimate){oc_dot(cross->value, w),
                         8 * OC_ROUNDING * oc_dot(cross->terms, oc_abs(w)) + OC_UNDERFLOW};
}

OC_INLINE bool oc_sign_is_certain(oc_estimate estimate) {
    return fabs(estimate.value) > estimate.error;
}

/* (u x v) . w, and its sign alone, without rounding. */
void oc_volume_exact(oc_exact *result, oc_arrow u, oc_arrow v, oc_arrow w);
int oc_volume_sign_exact(oc_arrow u, oc_arrow v, oc_arrow w);

/* The sign of (u x v) . w. */
OC_INLINE int oc_volume_sign(oc_arrow u, oc_arrow v, oc_arrow w) {
    oc_rounded_cross cross = oc_cross_rounded(oc_sub(u.head, u.tail), oc_sub(v.head, v.tail));
    oc_estimate volume = oc_volume_estimate(&cross, oc_sub(w.head, w.tail));
    return oc_sign_is_certain(volume) ? oc_sign(volume.value) : oc_volume_sign_exact(u, v, w);
}

/* 1 if `p` is on the side from which a, b, c run anticlockwise, -1 on the other, 0 in the plane. */
OC_INLINE int oc_side_of_plane(oc_vec a, oc_vec b, oc_vec c, oc_vec p) {
    return oc_volume_sign((oc_arrow){a, b}, (oc_arrow){a, c}, (oc_arrow){a, p});
}

/* The sign of coordinate `axis` of (b - a) x (c - a): how the three turn, seen down that axis. */
int oc_turn_exact(oc_vec a, oc_vec b, oc_vec c, int axis);

/* The same, but mostly settled in float64. */
OC_INLINE int oc_turn(oc_vec a, oc_vec b, oc_vec c, int axis) {
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    oc_vec ab = oc_sub(b, a), ac = oc_sub(c, a);
    double left = oc_on_axis(ab, i) * oc_on_axis(ac, j),
           right = oc_on_axis(ab, j) * oc_on_axis(ac, i);
    if (fabs(left - right) > 4 * OC_ROUNDING * (fabs(left) + fabs(right)) + OC_UNDERFLOW)
        return oc_sign(left - right);
    return oc_turn_exact(a, b, c, axis);
}

/* ((u x v) . top) / ((u x v) . bottom), which is from 0 to 1, to within 2^-44. */
double oc_volume_ratio(oc_arrow u, oc_arrow v, oc_arrow top, oc_arrow bottom);
