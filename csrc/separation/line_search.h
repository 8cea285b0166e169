/* The first place along a line of translations at which two targets do not overlap. */
#pragma once

#include "separation/moved_pairs.h"

/* Searches from time `start`. The time is infinite if there is no such place by `latest`. The
 * half-space is that of the last contact, and has a zero normal if there was none. */
oc_parting oc_first_free_place(const oc_mover *mover, oc_line line, double start, double latest);
