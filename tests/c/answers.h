/* Asks the core every query, and keeps a hash of each one's answers. */
#pragma once

#include "scene/target.h"
#include "traversal/kernels/kernels.h"

enum {
    COLLIDES,
    DISTANCE,
    INTERSECTIONS,
    SELF_INTERSECTIONS,
    VERTEX_RAYS,
    NEAR_PAIRS,
    FINDINGS,
    SEPARATIONS,
    RAYS,
    CLOSEST_POINTS,
    CONTAINS,
    CONTACTS,
    PUSHES,
    BOXES,
    SWEEPS,
    CHARACTERS,
    QUERY_COUNT
};

extern const char *const query_names[QUERY_COUNT];

/* A ray, a point, a box, a capsule and its move, all in one. `direction` is not zero. */
typedef struct {
    oc_vec start, direction, axis;
    double radius;
} probe;

typedef struct {
    const oc_target *a, *b; /* `b` stands still, and is what the probes are tried on */
    size_t pose;
    double margin, overshoot;
    bool ends_at_origin, wants_depths, wants_separations, wants_self_intersections;
    oc_side side;  /* of vertex rays */
    size_t stride; /* likewise; 0 is as 1 */
    size_t probe_count;
    probe probes[OC_STREAM_SIZE];
} question;

typedef struct {
    uint64_t of[QUERY_COUNT];
} answers;

static inline uint64_t fold(uint64_t hash, uint64_t more) {
    return (hash ^ more ^ more >> 32) * 0x9e3779b97f4a7c15u + 1;
}

answers answer(const question *q, oc_worker *worker);

/* One of those queries alone. Packets are traced from the first ray on. */
void ask_vertex_rays(const question *q, uint64_t *hash, oc_worker *worker);

/* Kernels that cull nothing, so that every query tries every face. */
extern const oc_kernels brute_force_kernels;
