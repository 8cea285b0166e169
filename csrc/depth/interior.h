/* Looking into solids: how thick they are, and where their deepest points are. */
#pragma once

#include "scene/body.h"

/* How far a ray from `p` goes before it meets the body, leaving out what is within `skipped`. */
double oc_free_path(const oc_body *body, oc_vec p, oc_vec direction, double skipped,
                    oc_worker *worker);

/* A point inside all of one or two solids, and the sum of its distances to their surfaces. */
typedef struct {
    oc_vec point;
    double depth; /* -1 if the point is not inside them all */
} oc_inner_point;

/* In both of these `b` may be NULL. */
oc_inner_point oc_inner_point_at(const oc_body *a, const oc_body *b, oc_vec p, oc_worker *worker);

/* Climbs from `start` toward greater depth, staying within `range` of it. */
oc_inner_point oc_climb(const oc_body *a, const oc_body *b, oc_vec start, double range,
                        oc_worker *worker);

/* Whether a ball fits in the solid within a few radii of `p`. That is how thickness is judged:
 * unlike a length in one direction, it holds at corners and at the tip of a blade. */
bool oc_ball_fits(const oc_body *body, oc_vec p, double radius, oc_worker *worker);
