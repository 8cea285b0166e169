/* An octree over a mesh's vertices, in the same frame as the one over its faces. */
#pragma once

#include "octree/mesh.h"

/* Builds it on first need. Returns NULL when it fails the worker. */
const oc_tree *oc_vertex_tree_of(const oc_mesh *mesh, oc_worker *worker);
