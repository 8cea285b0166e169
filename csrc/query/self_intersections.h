/* The pairs of faces of one mesh that meet. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    int64_t low, high;
} oc_face_pair;

/* Appends an oc_face_pair for each two faces that meet other than where they are joined, in
 * ascending order. */
void oc_list_self_intersections(const oc_mesh *mesh, oc_list *rows, oc_worker *worker);
