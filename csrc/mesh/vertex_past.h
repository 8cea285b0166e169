/* Whether a mesh reaches a plane. */
#pragma once

#include "mesh/mesh.h"

/* Gives a corner of a face that has direction . p >= level, or is within rounding of that, and
 * tends to be among the farthest. Returns -1 only if there is none, or the worker has failed. */
int32_t oc_find_vertex_past(const oc_mesh *mesh, oc_vec direction, double level, oc_worker *worker);
