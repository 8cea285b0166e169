/* When a triangle that is translated along a line meets another.
 *
 * The translations at which two triangles meet form a convex polytope, their Minkowski difference.
 * The line is clipped by that polytope's slab along each separating axis. */
#pragma once

#include "geometry/halfspaces.h"
#include "geometry/triangle.h"

/* A line is grazing to a plane if it leaves it by less than this for each unit of its length. */
#define OC_GRAZING (1.0 / 64)

/* The translations from + time * direction. The direction has unit length, or is zero. */
typedef struct {
    oc_vec from, direction;
} oc_line;

/* Which contacts count. The moving triangle must meet the other after it is shifted by `shift`, and
 * also after any further shift of up to `inset` at right angles to `normal`. A zero normal allows
 * every direction, and a negative inset makes near misses count. */
typedef struct {
    oc_vec shift, normal;
    double inset;
    double clearance; /* the gap that is left at the end of a contact */
} oc_contact_rule;

typedef struct {
    double time;
    oc_halfspace beyond; /* translations that leave the triangles apart, as they are after `time` */
} oc_parting;

/* Tells whether a contact that counts has begun by `now` and has not ended before it, and gives its
 * end. Once begun it lasts until the unshifted triangles part, unless the line grazes the plane
 * that parts them. So during it they are within |shift| + clearance / OC_GRAZING of each other.
 * The end does not depend on `now`. Two triangles without area never meet. */
bool oc_find_parting(const oc_triangle *moving, const oc_triangle *fixed, const oc_line *line,
                     const oc_contact_rule *rule, double now, oc_parting *parting);

/* The least translation of `moving` along a unit axis that takes all of it past `fixed`. */
double oc_overlap_along(const oc_triangle *moving, const oc_triangle *fixed, oc_vec axis);
