/* The pairs of faces of one vertex star that may meet anywhere but at its apex. */
#pragma once

#include "traversal/kernels/kernels.h"

/* Every face of `star` has a corner at `apex`. The visitor sees each such pair of slots once, in
 * either order, and some others too. Returns false if it ended the walk or its worker has failed.
 */
bool oc_walk_star_pairs(const oc_mesh *star, oc_vec apex, oc_pair_visitor *visitor);
