/* A translation of one target after which it no longer overlaps another. */
#pragma once

#include "scene/target.h"

typedef struct {
    oc_vec move;
    double distance;
} oc_separation;

/* Gives the least move of `a` along `direction`, or if that is zero the shortest that is found.
 * To overlap is to clash under a report's default rules, and the move is checked by those. */
oc_separation oc_separate_targets(const oc_target *a, const oc_target *b, size_t pose,
                                  oc_vec direction, oc_worker *worker);
