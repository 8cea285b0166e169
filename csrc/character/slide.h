/* The way that a character goes when what it touches is in the way. */
#pragma once

#include "geometry/vector.h"

#define OC_MOST_PLANES 8

typedef struct {
    oc_vec up;
    double least_ground_cosine; /* a normal whose cosine to `up` is at least this is of ground */
} oc_slope_limit;

OC_INLINE bool oc_is_walkable(const oc_slope_limit *limit, oc_vec normal) {
    return oc_dot(normal, limit->up) >= limit->least_ground_cosine;
}

/* A move that is level but for the rounding of float32 is no jump. */
OC_INLINE bool oc_rises(oc_vec move, oc_vec up) {
    return oc_dot(move, up) > 0x1p-20 * oc_magnitude(move);
}

/* The part of `v` that is at right angles to the unit vector `up`. */
OC_INLINE oc_vec oc_horizontal(oc_vec v, oc_vec up) {
    return oc_along(v, up, -oc_dot(v, up));
}

/* Gives the part of `move` that goes into none of the planes, and is no longer than `move`.
 *
 * Ground stops a fall and lifts the rest, which keeps its heading. Nothing steeper lifts it.
 * `support` is NULL, or the normal of ground that is known to hold it, which need not be among
 * them. */
oc_vec oc_slide(const oc_slope_limit *limit, const oc_vec *normals, int count,
                const oc_vec *support, oc_vec move);
