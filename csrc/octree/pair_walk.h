/* Finding the pairs of faces, one of each of two bodies, that may be near each other. */
#pragma once

#include "octree/kernels/kernels.h"

/* The visitor sees every pair within its limit of distance, once, and some others too. Returns
 * false if the visitor ended the walk or its worker has failed. */
bool oc_walk_pair(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor);

/* The same for the faces under one child of a's tree. */
bool oc_walk_pair_from(const oc_body *a, oc_child start, const oc_body *b,
                       oc_pair_visitor *visitor);
