/* The shortest translation that parts the convex hulls of two bodies. */
#pragma once

#include "scene/body.h"

#define OC_HULL_ACCURACY 0.005

typedef struct {
    oc_vec direction;        /* in which `a` moves; unit length */
    double distance;         /* not positive if the hulls only touch, or are apart */
    oc_vec point_a, point_b; /* of each hull: those that the move brings together */
} oc_hull_separation;

/* The distance always suffices. It is the least, or where very many directions nearly tie, within
 * OC_HULL_ACCURACY of it, as a part. Both bodies have a face. */
oc_hull_separation oc_separate_hulls(const oc_body *a, const oc_body *b, oc_worker *worker);
