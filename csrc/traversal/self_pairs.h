/* Traversal of a tree against itself: the pairs of faces of one mesh that may touch. */
#pragma once

#include "traversal/kernels/kernels.h"

/* Visits the pairs of slots that may touch and whose lower slot is in `leaf`: each once, the lower
 * slot first. The visitor's limit is zero. Returns false if it ended the walk or its worker has
 * failed. */
bool oc_walk_self_pairs(const oc_body *body, oc_child leaf, oc_pair_visitor *visitor);
