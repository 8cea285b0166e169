/* The triangle-triangle test: whether and where two intersect. Whether is exact, for coplanar,
 * touching and degenerate ones too. */
#pragma once

#include "geometry/triangle.h"

bool oc_triangles_intersect(const oc_triangle *s, const oc_triangle *t);

typedef struct {
    bool is_coplanar;
    oc_segment chord; /* the longest within what they share, lowest end first */
} oc_triangle_intersection;

/* Returns false if they do not meet. */
bool oc_intersect_triangles(const oc_triangle *s, const oc_triangle *t,
                            oc_triangle_intersection *intersection);

/* The same, but returns false for coplanar triangles too. */
bool oc_intersect_transversely(const oc_triangle *s, const oc_triangle *t,
                               oc_triangle_intersection *intersection);

/* Whether they meet anywhere but at the corner or the edge that they have in common. */
bool oc_triangles_intersect_unjoined(const oc_triangle *s, const oc_triangle *t);
