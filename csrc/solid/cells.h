/* The boundary of what a complex of patches encloses, however its patches are wound. */
#pragma once

#include "solid/patches.h"

/* Gives each patch that takes part a weight of 1 or -1 if it parts the inside from the outside, and
 * 0 if it is an inner wall or a fin. No two of them may coincide. */
bool oc_weigh_by_cells(oc_patches *patches, const bool *takes_part, oc_worker *worker);
