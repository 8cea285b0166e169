/* A check of all that the walks rely on, for tests. */
#pragma once

#include "mesh/mesh.h"

/* Returns what is wrong with the mesh's tree, or NULL if nothing is or the worker has failed. */
const char *oc_mesh_fault(const oc_mesh *mesh, oc_worker *worker);
