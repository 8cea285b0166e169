/* Tight float64 bounds of a mesh or a part of it, under any matrix. */
#pragma once

#include "octree/mesh.h"

/* Widens `bounds` to hold the placed faces under one child of a node. */
void oc_widen_bounds(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                     const oc_matrix *matrix, oc_box *bounds);

/* A box, in the mesh's own coordinates, that holds all under one child of a node of `tree`. */
OC_INLINE oc_box oc_child_box_in_mesh(const oc_tree *tree, const oc_node *node, unsigned lane) {
    oc_box box = oc_child_box(node, lane);
    double size = 1 / tree->scale;
    box = (oc_box){oc_along(tree->origin, box.low, size), oc_along(tree->origin, box.high, size)};
    return oc_box_grown(box, 4 * OC_ROUNDING * oc_magnitude(tree->origin));
}
