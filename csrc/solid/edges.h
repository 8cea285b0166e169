/* The edges of some faces, gathered so that those between the same two vertices stand together. */
#pragma once

#include "mesh/mesh.h"

/* One face's use of the edge from a vertex to a higher-numbered one. */
typedef struct {
    int32_t high;
    uint32_t face : 31;
    uint32_t is_upward : 1; /* the face runs from the low vertex to the high one */
} oc_edge_use;

typedef struct {
    size_t vertex_count;
    size_t *start; /* of the uses of each low vertex, and their end */
    oc_edge_use *uses;
} oc_edges;

/* All uses of one edge. Start with zeros, and step with oc_next_edge. */
typedef struct {
    int32_t low, high;
    const oc_edge_use *uses;
    size_t count, end;
} oc_edge;

/* Vertex v counts as `same_as[v]`. A face with two corners alike is left out, since its edges
 * cancel. The caller frees the edges, also after a failure. */
bool oc_edges_gather(oc_edges *edges, const oc_face *faces, size_t face_count,
                     const int32_t *same_as, size_t vertex_count, oc_worker *worker);
void oc_edges_free(oc_edges *edges);

bool oc_next_edge(const oc_edges *edges, oc_edge *edge);

/* How many more faces run up the edge than down it, each counted by its weight. */
int64_t oc_edge_surplus(const oc_edge *edge, const int8_t *weights);
