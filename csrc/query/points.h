/* Points against bodies: the nearest point of a surface, and whether they are inside a solid. */
#pragma once

#include "traversal/one_tree.h"

typedef struct {
    double distance;
    oc_vec point;
    oc_face_id id;
    uint32_t slot; /* of that face */
} oc_closest;

typedef struct {
    oc_vec point;
    double max_distance; /* inclusive */
} oc_point_query;

/* Takes up to OC_STREAM_SIZE points. */
void oc_closest_points(const oc_group *group, const oc_point_query *queries, size_t count,
                       oc_closest *closest, oc_worker *worker);

oc_closest oc_closest_on_body(const oc_body *body, oc_point_query query, oc_worker *worker);

bool oc_group_has_solid(const oc_group *group, oc_worker *worker);

/* On a solid's surface is inside. */
bool oc_group_contains(const oc_group *group, oc_vec p, oc_worker *worker);
