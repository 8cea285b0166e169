/* Rays from each vertex of a body toward its own centre, against another body. */
#pragma once

#include "geometry/ray.h"
#include "scene/target.h"

typedef struct {
    const oc_target *a, *b;
    bool ends_at_origin; /* else at the mean of the vertices */
    size_t stride;
    double overshoot;
    oc_side side;

    /* Set by oc_vertex_rays_prepare. */
    double margin;
    int64_t hits_before_packets; /* no answer depends on it */
} oc_vertex_ray_query;

typedef struct {
    int64_t pose, source, vertex;
    oc_vec origin, direction;
    double distance;
    oc_vec point;
    int64_t face, object_a, object_b;
} oc_vertex_ray_hit;

/* Works out how far any ray can extend out of its body's bounds, at any of the poses. */
void oc_vertex_rays_prepare(oc_vertex_ray_query *query, size_t pose_count, oc_worker *worker);

bool oc_vertex_rays_collide(const oc_vertex_ray_query *query, size_t pose, oc_worker *worker);

/* Returns how many rays count, and appends an oc_vertex_ray_hit for the first `limit` of them: by
 * source, casting object, hit object and vertex. */
int64_t oc_vertex_ray_hits(const oc_vertex_ray_query *query, size_t pose, size_t limit,
                           oc_list *rows, oc_worker *worker);
