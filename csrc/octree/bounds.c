#include "octree/bounds.h"

oc_box oc_place_child(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                      const oc_matrix *matrix) {
    oc_matrix placement = oc_frame_placement(&mesh->tree, matrix);
    return oc_box_grown(oc_place_box(&placement, oc_child_box(node, lane)),
                        32 * OC_ROUNDING * oc_placed_magnitude(matrix, mesh->bounds));
}

void oc_widen_bounds(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                     const oc_matrix *matrix, oc_box *bounds) {
    oc_box outer = oc_place_child(mesh, node, lane, matrix);
    oc_box both = oc_box_union(outer, *bounds);
    if (oc_equal(both.low, bounds->low) && oc_equal(both.high, bounds->high)) return;

    if (node->leaf_size[lane]) {
        oc_slots slots = oc_child_slots(&mesh->tree, node, lane);
        for (uint32_t slot = slots.first; slot < slots.end; slot++) {
            oc_triangle t = oc_mesh_triangle(mesh, slot);
            for (int corner = 0; corner < 3; corner++)
                *bounds = oc_box_with(*bounds, oc_place(matrix, t.corner[corner]));
        }
        return;
    }
    const oc_node *child = &mesh->tree.nodes[node->child[lane]];
    for (unsigned inner = 0; oc_has_child(child, inner); inner++)
        oc_widen_bounds(mesh, child, inner, matrix, bounds);
}
