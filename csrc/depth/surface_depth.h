/* The depth search: how far one body goes into another, or out of it. */
#pragma once

#include "scene/body.h"

typedef enum { OC_INSIDE, OC_OUTSIDE } oc_region;

typedef struct {
    double depth; /* 0 if no point is inside */
    oc_vec point;
    bool converged; /* else the work ran out, and the depth may be short */
} oc_deepest;

/* The deepest point of either surface inside the other, where that is solid, or a deeper one inside
 * both. It is within half a percent, less the rounding tolerance among crowded faces, unless the
 * true depth is under `floor`. If it is within `tolerance`, then so is every point of both
 * surfaces. No depth may be greater than `ceiling`, so the search ends once it has found that. */
oc_deepest oc_find_deepest_point(const oc_body *a, const oc_body *b, double floor, double ceiling,
                                 double tolerance, oc_worker *worker);

/* Whether any point of the body's surface is in that region of the other, and farther than
 * `distance` from the other's surface. All of space is outside a mere surface. Faces that are
 * buried in the body itself do not count as inside the other. If the work runs out the answer is
 * yes. */
bool oc_extends_beyond(const oc_body *body, const oc_body *other, oc_region region, double distance,
                       oc_worker *worker);
