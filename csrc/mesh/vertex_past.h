/* How far a mesh extends in a direction. */
#pragma once

#include "mesh/mesh.h"

/* Gives a corner of a face that has direction . p >= level, or is within rounding of that, and
 * tends to be among the farthest. Returns -1 only if there is none, or the worker has failed. */
int32_t oc_find_vertex_past(const oc_mesh *mesh, oc_vec direction, double level, oc_worker *worker);

/* The support mapping: the corner of a face with the greatest direction . p, and the lowest such.
 * Returns -1 only if there is no face, or the worker has failed. */
int32_t oc_support_vertex(const oc_mesh *mesh, oc_vec direction, oc_worker *worker);
