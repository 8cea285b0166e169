/* Whether two things touch or overlap, exactly. */
#pragma once

#include "octree/target.h"

/* Whether their surfaces meet, or come within `margin`. */
bool oc_surfaces_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker);

/* Whether a piece of either has its seed inside the other. Where the surfaces do not meet, that is
 * whether the whole piece is. */
bool oc_either_is_buried(const oc_body *a, const oc_body *b, oc_worker *worker);

bool oc_bodies_collide(const oc_body *a, const oc_body *b, double margin, oc_worker *worker);

bool oc_targets_collide(const oc_target *a, const oc_target *b, size_t pose, double margin,
                        oc_worker *worker);
