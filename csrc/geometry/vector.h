/* Points and directions in float64. Nothing here is fused, so every platform agrees. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/compiler.h"

/* The largest magnitude of any coordinate or length, stored or placed. Products of six of them
 * must stay finite. */
#define OC_COORDINATE_LIMIT 1e40

/* The relative error of one float64 operation. */
#define OC_ROUNDING 0x1p-53

/* Laid out as one row of an (N, 3) array. A union with an array would keep it out of registers. */
typedef struct {
    double x, y, z;
} oc_vec;

OC_INLINE double oc_min(double a, double b) {
    return a < b ? a : b;
}

OC_INLINE double oc_max(double a, double b) {
    return a > b ? a : b;
}

OC_INLINE double oc_clamp(double x, double low, double high) {
    return oc_min(oc_max(x, low), high);
}

OC_INLINE int oc_sign(double x) {
    return (x > 0) - (x < 0);
}

OC_INLINE oc_vec oc_xyz(double x, double y, double z) {
    return (oc_vec){x, y, z};
}

OC_INLINE double oc_on_axis(oc_vec v, int axis) {
    double coordinates[3] = {v.x, v.y, v.z};
    return coordinates[axis];
}

OC_INLINE oc_vec oc_with_axis(oc_vec v, int axis, double value) {
    return oc_xyz(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

OC_INLINE oc_vec oc_splat(double x) {
    return oc_xyz(x, x, x);
}

OC_INLINE oc_vec oc_add(oc_vec a, oc_vec b) {
    return oc_xyz(a.x + b.x, a.y + b.y, a.z + b.z);
}

OC_INLINE oc_vec oc_sub(oc_vec a, oc_vec b) {
    return oc_xyz(a.x - b.x, a.y - b.y, a.z - b.z);
}

/* Unlike scaling by -1, this makes no negative zeros. */
OC_INLINE oc_vec oc_negate(oc_vec a) {
    return oc_sub(oc_splat(0), a);
}

OC_INLINE oc_vec oc_scale(oc_vec a, double s) {
    return oc_xyz(a.x * s, a.y * s, a.z * s);
}

OC_INLINE oc_vec oc_divide(oc_vec a, double s) {
    return oc_xyz(a.x / s, a.y / s, a.z / s);
}

/* from + t * direction */
OC_INLINE oc_vec oc_along(oc_vec from, oc_vec direction, double t) {
    return oc_add(from, oc_scale(direction, t));
}

OC_INLINE oc_vec oc_midpoint(oc_vec a, oc_vec b) {
    return oc_scale(oc_add(a, b), 0.5);
}

OC_INLINE oc_vec oc_abs(oc_vec a) {
    return oc_xyz(fabs(a.x), fabs(a.y), fabs(a.z));
}

OC_INLINE oc_vec oc_lower(oc_vec a, oc_vec b) {
    return oc_xyz(oc_min(a.x, b.x), oc_min(a.y, b.y), oc_min(a.z, b.z));
}

OC_INLINE oc_vec oc_upper(oc_vec a, oc_vec b) {
    return oc_xyz(oc_max(a.x, b.x), oc_max(a.y, b.y), oc_max(a.z, b.z));
}

OC_INLINE double oc_dot(oc_vec a, oc_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

OC_INLINE oc_vec oc_cross(oc_vec a, oc_vec b) {
    return oc_xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

OC_INLINE double oc_length(oc_vec a) {
    return sqrt(oc_dot(a, a));
}

/* The largest magnitude of a coordinate. */
OC_INLINE double oc_magnitude(oc_vec a) {
    return oc_max(oc_max(fabs(a.x), fabs(a.y)), fabs(a.z));
}

/* The lowest coordinate. */
OC_INLINE double oc_least(oc_vec a) {
    return oc_min(oc_min(a.x, a.y), a.z);
}

OC_INLINE int oc_dominant_axis(oc_vec a) {
    oc_vec size = oc_abs(a);
    int is_y = size.y > size.x, is_z = size.z > oc_max(size.x, size.y);
    return 2 * is_z + (is_y & !is_z);
}

/* `a` at unit length, however short it is. Zero stays zero. */
OC_INLINE oc_vec oc_unit(oc_vec a) {
    if (oc_dot(a, a) < 0x1p-900) a = oc_scale(a, 0x1p600);
    double length = oc_length(a);
    return length > 0 ? oc_divide(a, length) : a;
}

OC_INLINE bool oc_equal(oc_vec a, oc_vec b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Order by x, then y, then z. */
OC_INLINE bool oc_precedes(oc_vec a, oc_vec b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}
