/* Whether and where two triangles meet. Whether is exact, for coplanar, touching and degenerate
 * ones too. */
#pragma once

#include "geometry/triangle.h"

bool oc_triangles_meet(const oc_triangle *s, const oc_triangle *t);

typedef struct {
    bool is_coplanar;
    oc_segment chord; /* the longest within what they share, lowest end first */
} oc_meeting;

/* Returns false if they do not meet. */
bool oc_find_meeting(const oc_triangle *s, const oc_triangle *t, oc_meeting *meeting);

/* The same, but returns false for coplanar triangles too. */
bool oc_find_transverse_meeting(const oc_triangle *s, const oc_triangle *t, oc_meeting *meeting);

/* Whether they meet anywhere but at the corner or the edge that they have in common. */
bool oc_triangles_meet_unjoined(const oc_triangle *s, const oc_triangle *t);
