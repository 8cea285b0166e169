/* The depth search: how far one body's surface goes into another body, or out of it. */
#pragma once

#include "scene/body.h"

typedef enum { OC_INSIDE, OC_OUTSIDE } oc_region;

/* A point on a face of one of the two bodies. */
typedef struct {
    const oc_body *body; /* NULL if there is none */
    uint32_t slot;
    oc_vec point;
} oc_face_point;

#define OC_MAX_FLUSH_POINTS 32

typedef struct {
    double distance; /* from the other's surface; 0 if no point is in the region */
    oc_face_point farthest;
    bool converged; /* else the work ran out, and `distance` may be short */

    /* Places where the surfaces coincide and face the same way: the solids overlap behind them.
     * They are a sample that does not depend on the order of the search. */
    oc_face_point flush[OC_MAX_FLUSH_POINTS + 1];
    int flush_count;
} oc_surface_depth;

/* The deepest point of either surface inside the other, where that is solid. It is within half a
 * percent of the true depth, unless that is under `floor`. */
oc_surface_depth oc_deepest_surface_point(const oc_body *a, const oc_body *b, double floor,
                                          oc_worker *worker);

/* Whether any point of the body's surface is in that region of the other, and farther than
 * `distance` from the other's surface. All of space is outside a mere surface. Faces that are
 * buried in the body itself do not count as inside the other. If the work runs out the answer is
 * yes. */
bool oc_extends_beyond(const oc_body *body, const oc_body *other, oc_region region, double distance,
                       oc_worker *worker);

/* The unit normal of a face of a solid, pointing out of it. */
oc_vec oc_outward_normal(const oc_body *body, uint32_t slot, oc_worker *worker);
