/* How deeply two things overlap: at a point inside both, the sum of its distances to their
 * surfaces. */
#pragma once

#include "scene/target.h"

typedef struct {
    double depth; /* NaN for surfaces that cross where neither has an inside */
    oc_vec point;
    bool converged;
    int64_t object_a, object_b;
} oc_penetration;

/* For bodies that collide. A converged depth that is within `tolerance` proves that all of both
 * surfaces is, and that they cross nowhere without an inside. */
oc_penetration oc_bodies_penetration(const oc_body *a, const oc_body *b, double tolerance,
                                     oc_worker *worker);

/* Of the deepest pair. NaN counts as deepest, and ties go to the lowest objects. */
oc_penetration oc_targets_penetration(const oc_target *a, const oc_target *b, size_t pose,
                                      oc_worker *worker);
