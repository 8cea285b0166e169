/* A flat convex polygon in space, as a piece of a face. */
#pragma once

#include "geometry/triangle.h"

#define OC_POLYGON_CORNERS 8

typedef struct {
    int count;
    oc_vec corner[OC_POLYGON_CORNERS];
} oc_polygon;

/* The normal has unit length, or is zero for a plane that cuts nothing. */
typedef struct {
    oc_vec point, normal;
} oc_plane;

OC_INLINE double oc_height(oc_plane plane, oc_vec p) {
    return oc_dot(oc_sub(p, plane.point), plane.normal);
}

OC_INLINE oc_polygon oc_polygon_of(const oc_triangle *t) {
    return (oc_polygon){3, {t->a, t->b, t->c}};
}

/* The mean of the corners. */
oc_vec oc_polygon_center(const oc_polygon *p);

/* Gives the parts behind and in front of the plane, if each reaches more than `slack` from it. The
 * polygon must have room for one more corner. */
bool oc_polygon_cut(const oc_polygon *p, oc_plane plane, double slack, oc_polygon parts[2]);

/* Keeps what lies over a triangle, along its normal. Returns false if nothing does. The polygon
 * must have room for three more corners. */
bool oc_polygon_clip_to_prism(oc_polygon *p, const oc_triangle *t, oc_vec normal);

/* The plane through one edge of a triangle and its normal, facing away from the triangle. */
oc_plane oc_prism_wall(const oc_triangle *t, oc_vec normal, int edge);

/* Cuts along a diagonal, to make room for corners. */
void oc_polygon_halve(const oc_polygon *p, oc_polygon parts[2]);

/* The plane across the middle of its greatest length. */
oc_plane oc_polygon_bisector(const oc_polygon *p);
