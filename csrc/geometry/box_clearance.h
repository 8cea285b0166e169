/* The shortest move that takes a box past several triangles at once. */
#pragma once

#include "base/parallel.h"
#include "geometry/box.h"
#include "geometry/contact.h"
#include "geometry/halfspaces.h"

/* Tries the separating axes of the box and each triangle, in both directions, and finds the one on
 * which the least move puts the box wholly beyond all of them. Where they lie on one convex
 * surface, no other direction is shorter. The triangles are as seen from its centre.
 *
 * Only a move under `limit` counts, and only one that does not go against `forward`, which has unit
 * length or is zero. Of equally short ones it takes the lowest normal. Returns false if there is
 * none. */
bool oc_shortest_clearance(const oc_turned_box *box, const oc_obstacle *obstacles, size_t count,
                           oc_vec forward, double limit, oc_halfspace *shortest, oc_worker *worker);
