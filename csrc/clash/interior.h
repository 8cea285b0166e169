/* Looking into solids: how thick they are, and where they have most room. */
#pragma once

#include "octree/body.h"

/* How far a ray from `p` goes before it meets the body, leaving out what is within `skipped`. */
double oc_free_path(const oc_body *body, oc_vec p, oc_vec direction, double skipped,
                    oc_worker *worker);

/* A point inside all of one or two solids, and the sum of its distances to their surfaces. */
typedef struct {
    oc_vec point;
    double room; /* -1 if the point is not inside them all */
} oc_room;

/* Climbs from `start` toward more room, staying within `range` of it. `b` may be NULL. */
oc_room oc_find_room(const oc_body *a, const oc_body *b, oc_vec start, double range,
                     oc_worker *worker);

/* Whether the solid is at least `thickness` thick at a point in it or on it. */
bool oc_is_thick(const oc_body *body, oc_vec p, double thickness, oc_worker *worker);
