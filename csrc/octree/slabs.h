/* The slab of each child: its triangles' mean normal, and their extent along it. */
#pragma once

#include "octree/tree.h"

/* Adds slabs to a tree that has its corners. */
bool oc_tree_fit_slabs(oc_tree *tree, oc_worker *worker);

/* The two steps of fitting one slab. The first sets its normal along `direction`, which may be
 * zero, and returns it as stored. The second takes the extent of the items along that. */
oc_vec oc_turn_slab(const oc_tree *tree, oc_child child, oc_vec direction);
void oc_bound_slab(const oc_tree *tree, oc_child child, double low, double high);
