/* Telling which vertices are the same by where they stand. */
#pragma once

#include "mesh/mesh.h"

/* Gives each vertex the lowest number of those at exactly its position. Returns a block from
 * oc_allocate, or NULL when it fails the worker. */
int32_t *oc_same_positions(const oc_mesh *mesh, oc_worker *worker);

/* Takes each loose vertex in turn to an earlier one within `max_distance` that has stayed, if there
 * is any, and records that in `welded`. */
bool oc_weld(const oc_mesh *mesh, const bool *is_loose, double max_distance, int32_t *welded,
             oc_worker *worker);
