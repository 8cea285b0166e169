/* The least distance between two things, and where it is. */
#pragma once

#include "query/near_bodies.h"

/* Where they collide the distance is 0, and only the objects are set. Past the limit it is
 * infinite. */
typedef struct {
    double distance;
    oc_vec point_a, point_b;
    oc_face_id a, b;
} oc_closest_pair;

extern const oc_closest_pair oc_out_of_range;

/* `max_distance` is inclusive. Ties go to the lowest objects, then the lowest faces. */
oc_closest_pair oc_bodies_distance(const oc_body *a, const oc_body *b, double max_distance,
                                   oc_worker *worker);
/* The nearest of `known` and the pairs at a pose. */
oc_closest_pair oc_targets_distance(const oc_target_pairs *pairs, size_t pose, double max_distance,
                                    const oc_closest_pair *known, oc_worker *worker);
