/* A part can get inside a solid without touching it, by way of a hole. */
#pragma once

#include "motion/placed_part.h"

/* For parts of which neither is inside the other. Returns false only if that stays so while they
 * move against each other by up to `travel`, without their faces meeting. */
bool oc_may_enter_by_a_hole(oc_placed_part *a, oc_placed_part *b, double travel, oc_worker *worker);
