/* The slab of each child: its triangles' mean normal, and their extent along it. */
#pragma once

#include "octree/tree.h"

/* Adds slabs to a tree that has its corners. */
bool oc_tree_fit_slabs(oc_tree *tree, oc_worker *worker);
