/* Building an octree. The tree is the same for every thread count and instruction set. */
#pragma once

#include "octree/split.h"

/* Gives the box of item `number`, in the tree's frame. */
typedef oc_bounds oc_item_bounds(const void *context, size_t number);

typedef struct {
    size_t count;
    oc_item_bounds *bounds;
    const void *context;
    unsigned leaf_size; /* a power of two, at most OC_WIDTH */
    oc_split split;
} oc_tree_plan;

/* Fills an empty tree that has its frame. The caller frees it, also after a failure. */
bool oc_tree_build(oc_tree *tree, const oc_tree_plan *plan, oc_worker *worker);

/* `box` in the tree's frame. Unless it is a point, the frame's axes must be the world's. */
oc_bounds oc_bounds_in_frame(const oc_tree *tree, oc_aabb box);
