/* Whether two things touch or overlap, exactly. */
#pragma once

#include "query/near_bodies.h"

/* The lowest seed of a piece of either that is inside the other, or NaN. Where the surfaces do not
 * meet, the whole piece is inside. */
oc_vec oc_buried_point(const oc_body *a, const oc_body *b, oc_worker *worker);

/* Coming within `margin` counts too. */
bool oc_bodies_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker);

bool oc_targets_collide(const oc_target_pairs *pairs, size_t pose, double margin,
                        oc_worker *worker);
