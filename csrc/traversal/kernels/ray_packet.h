/* What the kernels for vertex rays take and give: cells of vertices, and packets of their rays. */
#pragma once

#include "geometry/ray.h"
#include "octree/tree.h"

#define OC_PACKET_WORDS 4
#define OC_PACKET_SIZE (64 * OC_PACKET_WORDS)
#define OC_MOST_CANDIDATES 8

/* A bit for each ray of a packet. */
typedef struct {
    uint64_t words[OC_PACKET_WORDS];
} oc_ray_mask;

OC_INLINE void oc_add_ray(oc_ray_mask *mask, unsigned ray) {
    mask->words[ray / 64] |= (uint64_t)1 << ray % 64;
}

OC_INLINE void oc_remove_ray(oc_ray_mask *mask, unsigned ray) {
    mask->words[ray / 64] &= ~((uint64_t)1 << ray % 64);
}

OC_INLINE oc_ray_mask oc_first_rays(unsigned count) {
    oc_ray_mask mask = {{0}};
    for (unsigned word = 0; word < count / 64; word++)
        mask.words[word] = UINT64_MAX;
    if (count % 64) mask.words[count / 64] = ((uint64_t)1 << count % 64) - 1;
    return mask;
}

/* Up to OC_PACKET_SIZE vertices, and the cells of a body that hold all that their rays can hit. */
typedef struct {
    oc_slots slots;
    const oc_child *obstacles;
    unsigned obstacle_count;
} oc_vertex_cell;

/* Rays from the vertices in one tree toward a centre, in the frame of another that they may hit. */
typedef struct {
    const oc_tree *vertices, *obstacle;
    float center[3];
    float offset[3], edges[3][3]; /* vertex p is at center + offset + sum of p[i] * edges[i] */
    float vertex_error;           /* of each coordinate, taken from the centre */
    float corner_error;           /* likewise, and with two more roundings */
    float depth_error;            /* of a crossing against the ends of its ray */
    oc_side side;
    bool wants_first; /* each ray's first hit, and not just whether it has one */
} oc_packet_probe;

/* Ray i starts at the vertex in the cell's slot i. */
typedef struct {
    const oc_vertex_cell *cell;
    oc_ray_mask rays; /* those to be traced; the kernel uses it up */

    /* Where each ray ends: 0 is the centre and 1 its vertex. Filled up to a multiple of eight. */
    float ends[OC_PACKET_SIZE];

    /* The results. A ray that is in none of the three is certain to miss. */
    oc_ray_mask hits;     /* certain; none if first hits are wanted */
    oc_ray_mask doubtful; /* the hit that is wanted, if there is one, is on one of its candidates */
    oc_ray_mask unsettled; /* nothing is known */
    uint8_t candidate_counts[OC_PACKET_SIZE];
    uint32_t candidates[OC_PACKET_SIZE][OC_MOST_CANDIDATES]; /* slots of faces */
} oc_packet;
