#include "octree/tree.h"

#include "base/memory.h"

oc_tree oc_tree_frame(oc_vec origin, oc_box bounds) {
    double reach = oc_magnitude(oc_upper(oc_sub(bounds.high, origin), oc_sub(origin, bounds.low)));
    int exponent = 0;
    if (reach > 0 && reach < INFINITY) frexp(oc_max(reach, 0x1p-300), &exponent);
    return (oc_tree){.origin = origin, .scale = ldexp(1, -exponent)};
}

size_t oc_tree_bytes(const oc_tree *tree) {
    size_t per_node = sizeof(oc_node) + (tree->slabs ? sizeof(oc_slabs) : 0);
    size_t per_item = sizeof(uint32_t) + (tree->corners ? 9 * sizeof(float) : 0);
    return per_node * oc_node_count(tree) + per_item * tree->item_count;
}

void oc_tree_free(oc_tree *tree) {
    oc_free_aligned(tree->nodes);
    oc_free_aligned(tree->slabs);
    oc_free(tree->item_in_slot);
    oc_free(tree->corners);
    *tree = (oc_tree){0};
}
