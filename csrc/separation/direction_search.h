/* The search for the direction in which the shortest move frees two targets. */
#pragma once

#include "separation/moved_pairs.h"

/* The first free place along a direction. */
typedef struct {
    oc_vec direction;
    oc_parting parting;
} oc_way_out;

/* `a` and `b` are two of the targets' bodies that overlap. The result is never longer than the move
 * that parts their hulls, if they are the only two. Planes may be missed by `slack`. */
oc_way_out oc_find_nearest_exit(const oc_mover *mover, const oc_body *a, const oc_body *b,
                                double slack);
