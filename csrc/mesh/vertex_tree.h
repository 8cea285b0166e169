/* An octree over a mesh's vertices, those of no face too. */
#pragma once

#include "mesh/mesh.h"

/* Builds it on first need. Returns NULL when it fails the worker. */
const oc_tree *oc_vertex_tree_of(const oc_mesh *mesh, oc_worker *worker);
