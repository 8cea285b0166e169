#include "mesh/bounds.h"

oc_aabb oc_place_child(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                       const oc_matrix *matrix) {
    oc_matrix placement = oc_frame_placement(&mesh->tree, matrix);
    return oc_aabb_grown(oc_place_aabb(&placement, oc_child_aabb(node, lane)),
                         32 * OC_ROUNDING * oc_placed_magnitude(matrix, mesh->bounds));
}

void oc_widen_bounds(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                     const oc_matrix *matrix, oc_aabb *bounds) {
    oc_aabb outer = oc_place_child(mesh, node, lane, matrix);
    oc_aabb both = oc_aabb_union(outer, *bounds);
    if (oc_equal(both.low, bounds->low) && oc_equal(both.high, bounds->high)) return;

    if (node->leaf_size[lane]) {
        oc_slots slots = oc_child_slots(&mesh->tree, node, lane);
        for (uint32_t slot = slots.first; slot < slots.end; slot++) {
            oc_triangle t = oc_mesh_triangle(mesh, slot);
            for (int corner = 0; corner < 3; corner++)
                *bounds = oc_aabb_with(*bounds, oc_place(matrix, t.corner[corner]));
        }
        return;
    }
    const oc_node *child = &mesh->tree.nodes[node->child[lane]];
    for (unsigned inner = 0; oc_has_child(child, inner); inner++)
        oc_widen_bounds(mesh, child, inner, matrix, bounds);
}
