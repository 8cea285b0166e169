/* Manifold patches: the sets of faces that join two to an edge without folding back on each other.
 *
 * A patch's front is the side that most of its faces show. A clean closed mesh is one patch. */
#pragma once

#include "solid/topology.h"

typedef struct {
    uint32_t first, end; /* its run of `faces`, with the largest first */
    double area;
    oc_vec anchor, vector_area;
    double volume; /* of the cone from the anchor, and positive behind the front */

    /* The area that faces its front less the area that faces its back: of the faces that have no
     * reversed twin, and of all faces as they were first listed. */
    double vote, listed_vote;
    int copies; /* the least times that any of its faces is given, less that face's twins */
    bool has_edges, has_fold;

    /* What the steps that follow make of it. */
    int weight;      /* how often it counts in the winding number */
    uint32_t group;  /* a number that each step gives its own meaning */
    bool is_open;    /* it is no closed surface on its own */
    bool is_covered; /* it lies on other patches, which count in its place */
} oc_patch;

typedef struct {
    oc_topology *topology;
    oc_patch *patch;
    size_t count;
    uint32_t *faces;    /* by patch; repeats are left out */
    uint32_t *patch_of; /* by face */
    bool *is_reversed;  /* by face: its own front is the patch's back */
    bool has_guessed_cavity;
    int32_t *net_copies; /* by face: how often it is given, less its twins; 0 for a repeat */
} oc_patches;

/* Every weight starts as 1. The caller frees them, also after a failure. */
bool oc_patches_build(oc_patches *patches, oc_topology *topology, oc_worker *worker);
void oc_patches_free(oc_patches *patches);

/* Undoes what later steps have made of them. */
void oc_patches_reset(oc_patches *patches, oc_worker *worker);

/* Gives each face the weight of its patch, and a repeat none. */
void oc_weigh_faces(const oc_patches *patches, int8_t *weights, oc_worker *worker);

OC_INLINE oc_patch *oc_patch_of(const oc_patches *p, uint32_t face) {
    return &p->patch[p->patch_of[face]];
}

/* 1 if the use's patch runs up the edge, and -1 if down. */
OC_INLINE int oc_patch_direction(const oc_patches *p, oc_edge_use use) {
    return use.is_upward != p->is_reversed[use.face] ? 1 : -1;
}

/* Of the cone from `apex`. */
OC_INLINE double oc_patch_volume(const oc_patch *patch, oc_vec apex) {
    return patch->volume + oc_dot(oc_sub(patch->anchor, apex), patch->vector_area) / 3;
}

/* Points that stand for a patch: the centroid of each face, and on a patch of few faces a point
 * near each corner too. The first is on the largest face. */
typedef struct {
    oc_vec point, normal; /* the normal is toward the patch's front, or zero */
    double area;          /* its share of the patch's */
} oc_patch_sample;

size_t oc_patch_sample_count(const oc_patch *patch);
oc_patch_sample oc_sample_patch(const oc_patches *patches, const oc_patch *patch, size_t index);
