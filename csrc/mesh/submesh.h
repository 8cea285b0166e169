/* A mesh of some of another's faces, with a tree and a frame of its own. */
#pragma once

#include "mesh/mesh.h"

/* Its face i is the one in `slots[i]` of `mesh`. Returns NULL, and fails the worker, if it cannot
 * finish. */
oc_mesh *oc_submesh(const oc_mesh *mesh, const uint32_t *slots, size_t count, oc_worker *worker);
