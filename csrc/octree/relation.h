/* How one body's frame lies in another's. */
#pragma once

#include "octree/body.h"

/* A point p of the source's frame is at oc_place(&map, p) in the other. Placed vertices of the
 * source are within `slack` of where that puts them; the other's own error is not included. */
typedef struct {
    oc_matrix map;
    double slack;
} oc_relation;

oc_relation oc_relate(const oc_body *source, const oc_body *other);
