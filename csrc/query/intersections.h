/* The pairs of faces that meet. */
#pragma once

#include "geometry/triangle_intersection.h"
#include "scene/target.h"

typedef struct {
    int64_t pose;
    oc_face_id a, b;
    oc_triangle_intersection intersection;
} oc_intersection;

/* Appends an oc_intersection for the first `limit` pairs: by a's object, b's object, a's face, b's.
 */
void oc_list_intersections(const oc_target *a, const oc_target *b, size_t pose, size_t limit,
                           oc_list *rows, oc_worker *worker);
