/* A character's size and abilities, among its surroundings. */
#pragma once

#include "character/slide.h"
#include "character/surroundings.h"

/* Ground this near, as a part of the radius, is stood on. It covers positions kept as float32,
 * within 2,000 radii of the origin. */
#define OC_SKIN 0x1p-13

typedef struct {
    oc_surroundings around;
    oc_slope_limit slope;
    double radius, step_height, snap;
} oc_walker;

/* Heights are along `up`, from where the walker started. */
OC_INLINE double oc_lowest_point(const oc_walker *w, oc_vec position) {
    oc_vec up = w->slope.up;
    return oc_dot(position, up) + oc_min(oc_dot(w->around.axis, up), 0) - w->radius;
}

/* A gap of no more than this is a contact. */
OC_INLINE double oc_touching_distance(const oc_walker *w) {
    return 0x1p-20 * w->radius + w->around.rounding;
}

/* Sweeps `position` by `move`, and gives the part of it that was travelled. Closing a gap that is
 * only rounding would keep a resting character from ever being still, so that is left open. */
OC_INLINE double oc_advance(const oc_walker *w, oc_vec *position, oc_vec move, oc_cast_hit *hit) {
    double time = 1;
    if (oc_cast(&w->around, oc_shape_at(&w->around, *position, w->radius), move, hit))
        time = hit->impact.time * oc_length(move) > oc_touching_distance(w) ? hit->impact.time : 0;
    *position = oc_along(*position, move, time);
    return time;
}
