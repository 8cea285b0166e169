/* How a mesh's faces join, once vertices are welded and repeated faces are set aside.
 *
 * All is in the caller's order of faces, so that nothing depends on the tree. */
#pragma once

#include "solid/edges.h"
#include "solid/union_find.h"

typedef struct {
    const oc_mesh *mesh;
    oc_face *faces;            /* a repeat is collapsed to a point, so that it has no edges */
    oc_link *copies;           /* faces with the same corners; the root is the one that stays */
    int32_t *same_as, *welded; /* by vertex: the lowest at its exact position, and after welding */
    oc_edges exact_edges;
    oc_edges welded_edges; /* empty if welding moved nothing */

    /* Surfaces that are closer than this coincide: ten times the welding distance, plus what
     * storing the vertices may have moved them by. */
    double resolution;
} oc_topology;

/* The caller frees it, also after a failure. */
bool oc_topology_build(oc_topology *topology, const oc_mesh *mesh, oc_worker *worker);
void oc_topology_free(oc_topology *topology);

OC_INLINE const oc_edges *oc_topology_edges(const oc_topology *t) {
    return t->welded_edges.start ? &t->welded_edges : &t->exact_edges;
}

OC_INLINE bool oc_is_repeat(const oc_topology *t, uint32_t face) {
    return t->copies[face].parent != face;
}

OC_INLINE oc_triangle oc_topology_triangle(const oc_topology *t, uint32_t face) {
    return oc_face_triangle(t->mesh->vertices, t->faces[face]);
}

/* The corner of a face that is not on one of its edges. Vertex v counts as `same_as[v]`. */
OC_INLINE int32_t oc_third_vertex(oc_face face, const int32_t *same_as, const oc_edge *edge) {
    return same_as[face.vertex[0]] ^ same_as[face.vertex[1]] ^ same_as[face.vertex[2]] ^ edge->low ^
           edge->high;
}

/* From the line of a welded edge to the third corner of the face of one of its uses. */
oc_vec oc_rise_over_edge(const oc_topology *topology, const oc_edge *edge, size_t use);

/* Grows with the angle of a rise about its edge, from 0 to 4. A face that runs up the edge looks
 * toward greater angles. Unlike atan2 it is the same on every platform. */
double oc_angle_around_edge(const oc_topology *topology, const oc_edge *edge, oc_vec rise);
