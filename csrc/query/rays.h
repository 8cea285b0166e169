/* Rays against bodies. */
#pragma once

#include "traversal/one_tree.h"

typedef struct {
    oc_vec origin, direction; /* of any length but zero */
    double near, far;         /* distances, both inclusive */
    oc_side side;
} oc_ray_query;

typedef struct {
    bool hit;
    double distance;
    oc_vec point, normal;
    oc_face_id id;
    int64_t ray; /* set in rows only */
} oc_ray_hit;

/* These take up to OC_STREAM_SIZE rays. */
void oc_raycast(const oc_group *group, const oc_ray_query *queries, size_t count, oc_ray_hit *hits,
                oc_worker *worker);
void oc_raycast_any(const oc_group *group, const oc_ray_query *queries, size_t count, bool *hits,
                    oc_worker *worker);

/* Appends an oc_ray_hit for each hit, nearest first. Hits at one point, on edges or corners of one
 * object, are one row. `scratch` is working memory that calls of this function may share. */
void oc_raycast_all(const oc_group *group, const oc_ray_query *query, int64_t ray, oc_list *rows,
                    oc_list *scratch, oc_worker *worker);
