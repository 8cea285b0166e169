/* Overlaps that no tolerance forgives, because a part is too thin for them. */
#pragma once

#include "scene/body.h"

/* Whether the overlap, which is `depth` deep at its deepest point `p`, is nowhere found to be over
 * half as deep as a part is thick. */
bool oc_is_shallow(const oc_body *a, const oc_body *b, oc_vec p, double depth, oc_worker *worker);

/* Whether `outer` holds the middle of the solid `body`, behind each of a sample of its faces. That
 * tells a foil's copy from its neighbour, however thin they are. */
bool oc_holds_middle_of(const oc_body *outer, const oc_body *body, oc_worker *worker);
