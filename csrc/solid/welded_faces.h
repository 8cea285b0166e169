/* A mesh's faces as its inside counts them, for libraries that need a clean closed surface. */
#pragma once

#include "mesh/mesh.h"

/* Fills both arrays by face: its corners after welding, and its weight in the winding number. The
 * weighed faces of a closed mesh use each edge equally often in both directions. */
bool oc_welded_faces(const oc_mesh *mesh, int64_t (*corners)[3], int8_t *weights,
                     oc_worker *worker);
