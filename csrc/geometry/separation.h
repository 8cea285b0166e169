/* Quick proofs that two triangles share nothing but their common corner or edge, if they have one.
 *
 * Each looks for a plane that has one triangle on or behind it, and every corner of the other
 * strictly in front, but for common corners on the plane. The other then touches the plane in the
 * hull of those corners alone. Only signs that float64 is certain of count, and no zero has to be
 * established, so neighbours in one plane need no exact arithmetic. */
#pragma once

#include "geometry/predicates.h"
#include "geometry/triangle.h"

typedef struct {
    double x, y;
} oc_vec2;

/* A triangle, with what each of its tests needs. */
typedef struct {
    oc_triangle triangle;
    oc_rounded_cross normal;
    int axis;             /* that of the normal's largest coordinate */
    oc_vec2 projected[3]; /* its corners, seen down that axis */
    int turn;             /* 1 if those run anticlockwise, -1 if clockwise, 0 if uncertain */
} oc_separator;

void oc_separator_set(oc_separator *s, const oc_triangle *triangle);

/* True only if oc_triangles_intersect_unjoined is false. False says nothing. */
bool oc_separates(const oc_separator *s, const oc_triangle *t);
