/* Tight float64 bounds of a mesh or a part of it, under any matrix. */
#pragma once

#include "mesh/mesh.h"

/* Widens `bounds` to hold the placed faces under one child of a node. */
void oc_widen_bounds(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                     const oc_matrix *matrix, oc_aabb *bounds);

/* A box that holds the placed faces under one child of a node. It is not tight. */
oc_aabb oc_place_child(const oc_mesh *mesh, const oc_node *node, unsigned lane,
                       const oc_matrix *matrix);
