#include "mesh/validate.h"

#include "base/memory.h"

static const char *bounds_fault(const oc_mesh *mesh, size_t index, unsigned lane, uint32_t slot) {
    const oc_slabs *slabs = &mesh->tree.slabs[index];
    oc_aabb box = oc_child_aabb(&mesh->tree.nodes[index], lane);
    oc_vec normal = oc_xyz(slabs->normal[0][lane], slabs->normal[1][lane], slabs->normal[2][lane]);
    if (!(oc_length(normal) <= 1)) return "a slab's normal is too long";
    oc_triangle t = oc_mesh_triangle(mesh, slot);
    for (int corner = 0; corner < 3; corner++) {
        oc_vec p = oc_to_frame(&mesh->tree, t.corner[corner]);
        if (oc_magnitude(p) > 1) return "a corner lies outside the frame";
        if (!oc_aabb_contains(box, p)) return "a corner lies outside a box above it";
        if (!(slabs->low[lane] <= oc_dot(normal, p) && oc_dot(normal, p) <= slabs->high[lane]))
            return "a corner lies outside a slab above it";
    }
    return NULL;
}

static const char *leaf_fault(const oc_mesh *mesh, oc_slots slots, bool *is_face_seen) {
    unsigned size = slots.end - slots.first;
    if (size > OC_WIDTH) return "a leaf is too large";
    const float *corners = oc_leaf_corners(&mesh->tree, slots.first);
    for (unsigned i = 0; i < size; i++) {
        uint32_t face = oc_face_number(mesh, slots.first + i);
        if (face >= mesh->face_count || is_face_seen[face]) return "a face is in two leaves";
        is_face_seen[face] = true;
        oc_triangle t = oc_mesh_triangle(mesh, slots.first + i);
        for (unsigned row = 0; row < 9; row++)
            if (corners[row * size + i] !=
                (float)oc_on_axis(oc_to_frame(&mesh->tree, t.corner[row / 3]), row % 3))
                return "a leaf's copy of a corner differs from the mesh";
    }
    return NULL;
}

static const char *node_fault(const oc_mesh *mesh, int level, size_t index, bool *is_face_seen) {
    const oc_tree *tree = &mesh->tree;
    const oc_node *node = &tree->nodes[index];
    if (node->used == 0 || node->used & (node->used + 1)) return "a node's children have gaps";
    for (unsigned lane = 0; lane < OC_WIDTH; lane++)
        if ((node->leaves >> lane & 1) != (node->leaf_size[lane] != 0))
            return "a node's leaves are marked wrongly";
    const char *fault = NULL;
    size_t slot_count = 0;
    for (unsigned lane = 0; !fault && oc_has_child(node, lane); lane++) {
        uint32_t child = node->child[lane];
        bool is_in_next_level = level < tree->depth && child >= tree->level_start[level + 1] &&
                                child < tree->level_start[level + 2];
        if (!node->leaf_size[lane] && !is_in_next_level) return "a child is not in the next level";
        oc_slots slots = oc_child_slots(tree, node, lane);
        if (slots.first < node->first_slot || slots.end > node->end_slot)
            return "a child's slots lie outside its parent's";
        slot_count += slots.end - slots.first;
        if (node->leaf_size[lane]) fault = leaf_fault(mesh, slots, is_face_seen);
        for (uint32_t slot = slots.first; !fault && slot < slots.end; slot++)
            fault = bounds_fault(mesh, index, lane, slot);
    }
    return fault || slot_count == node->end_slot - node->first_slot ? fault
                                                                    : "a slot is in no leaf";
}

const char *oc_mesh_fault(const oc_mesh *mesh, oc_worker *worker) {
    const oc_tree *tree = &mesh->tree;
    if (mesh->face_count == 0) return NULL;
    if (tree->depth > OC_MAX_DEPTH) return "the tree is too deep";
    if (tree->nodes[0].first_slot != 0 || tree->nodes[0].end_slot != mesh->face_count)
        return "the root does not hold every face";
    bool *is_face_seen = oc_worker_needs(worker, oc_allocate_zeroed(mesh->face_count, 1));
    const char *fault = NULL;
    for (int level = 0; level <= tree->depth; level++)
        for (size_t i = tree->level_start[level];
             !fault && i < tree->level_start[level + 1] && oc_worker_step(worker, 64); i++)
            fault = node_fault(mesh, level, i, is_face_seen);
    oc_free(is_face_seen);
    return fault;
}
