/* The shortest move that takes a box past several triangles at once. */
#pragma once

#include "base/parallel.h"
#include "geometry/box.h"
#include "geometry/halfspaces.h"

/* Finds the direction along which the least move puts the box wholly beyond the triangles, which
 * are in its local coordinates. It tries their normals, and all directions at right angles to an
 * edge of the box. Where they lie on one convex surface, no other is shorter.
 *
 * Only a move under `limit` counts, and only one that does not go against `forward`, which has unit
 * length or is zero. Of equally short ones it takes the lowest normal, so the order of the
 * triangles does not matter. Returns false if there is none. */
bool oc_shortest_clearance(const oc_turned_box *box, const oc_triangle *triangles, size_t count,
                           oc_vec forward, double limit, oc_halfspace *shortest, oc_worker *worker);
