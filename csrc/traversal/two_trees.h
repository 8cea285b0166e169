/* Traversal of two trees: the pairs of faces, one of each of two bodies, that may be near each
 * other. */
#pragma once

#include "traversal/kernels/kernels.h"

/* The visitor sees every pair within its limit of distance, once, and some others too. Returns
 * false if the visitor ended the walk or its worker has failed. */
bool oc_walk_pair(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor);

/* The same for the faces under one child of each tree. */
bool oc_walk_pair_from(const oc_body *a, oc_child start_a, const oc_body *b, oc_child start_b,
                       oc_pair_visitor *visitor);

/* The same as oc_walk_pair, in the order that suits a visitor that lowers its limit to each gap. */
bool oc_walk_nearest_pairs(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor);

/* Rays from the vertices under `start` to within `radius` of a centre in the world. */
typedef struct {
    const oc_tree *vertices;
    oc_child start;
    const oc_matrix *matrix; /* places the vertices */
    oc_vec center;
    double radius;
} oc_ray_cones;

/* Visits the slots of the vertices whose rays may meet a face of `obstacle`. The visitor gets no
 * body, and its limit is unused. */
bool oc_walk_ray_cones(const oc_ray_cones *rays, const oc_body *obstacle, oc_cone_visitor *visitor);

/* Sets up the packets of the same rays. Returns false if float32 cannot place them well enough. */
bool oc_aim_packets(oc_packet_probe *probe, const oc_ray_cones *rays, const oc_body *obstacle,
                    oc_side side, bool wants_first);
