#include "depth/near_leaves.h"

#include "base/sort.h"
#include "traversal/two_trees.h"

static bool stop_at_once(oc_pair_visitor *self, uint32_t slot, uint32_t other_slot) {
    (void)self;
    (void)slot;
    (void)other_slot;
    return false;
}

static void list_under(const oc_body *body, oc_child cell, const oc_body *other,
                       oc_pair_visitor *probe, oc_list *leaves) {
    if (oc_walk_pair_from(body, cell, other, OC_ROOT, probe) || probe->worker->status != OC_OK)
        return;
    const oc_tree *tree = &body->mesh->tree;
    const oc_node *node = &tree->nodes[cell.node];
    if (!node->leaf_size[cell.lane]) {
        uint32_t child = node->child[cell.lane];
        for (unsigned lane = 0; oc_has_child(&tree->nodes[child], lane); lane++)
            list_under(body, (oc_child){child, lane}, other, probe, leaves);
        return;
    }
    oc_leaf *leaf = OC_APPEND(probe->worker, leaves, oc_leaf);
    if (!leaf) return;
    *leaf = (oc_leaf){cell, oc_child_slots(tree, node, cell.lane), UINT32_MAX};
    for (uint32_t slot = leaf->slots.first; slot < leaf->slots.end; slot++)
        if (oc_face_number(body->mesh, slot) < leaf->lowest_face)
            leaf->lowest_face = oc_face_number(body->mesh, slot);
}

static int compare_leaves(const void *first, const void *second) {
    return OC_COMPARE(((const oc_leaf *)first)->lowest_face,
                      ((const oc_leaf *)second)->lowest_face);
}

void oc_list_near_leaves(const oc_body *body, const oc_body *other, double distance,
                         oc_list *leaves, oc_worker *worker) {
    list_under(body, OC_ROOT, other, &(oc_pair_visitor){stop_at_once, distance, worker}, leaves);
    if (!oc_list_sort(leaves, 0, sizeof(oc_leaf), compare_leaves, worker)) leaves->count = 0;
}
