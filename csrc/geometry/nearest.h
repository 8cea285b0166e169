/* The nearest points of a triangle and a point, a segment or another triangle, in float64.
 *
 * An edge or a corner gives the same bits in whichever triangle it stands, so neighbours that
 * share the nearest point tie exactly. */
#pragma once

#include "geometry/triangle.h"

typedef struct {
    double distance;
    oc_vec point;  /* on the triangle */
    oc_vec offset; /* from there to the other shape, free of the rounding of large coordinates */
} oc_nearest;

/* `normal` is always oc_triangle_normal(t). */
oc_nearest oc_nearest_to_point(const oc_triangle *t, oc_vec normal, oc_vec p);
oc_nearest oc_nearest_to_segment(const oc_triangle *t, oc_vec normal,
                                 oc_segment segment); /* may be a point */

/* Whether the foot of `p` on the plane lies within `t`. Near an edge rounding decides. */
bool oc_is_over_face(const oc_triangle *t, oc_vec normal, oc_vec p);

typedef struct {
    double distance;
    oc_vec on_first, on_second;
} oc_gap;

/* A quick test, which is true only if the gap that is computed below exceeds `distance`. */
bool oc_are_surely_farther(const oc_triangle *s, const oc_triangle *t, double distance);

/* For triangles that do not meet. The distance is never zero, and is the same either way round. */
oc_gap oc_gap_between_triangles(const oc_triangle *s, const oc_triangle *t);
