/* What a character stands on. */
#pragma once

#include "character/walker.h"

typedef struct {
    bool is_grounded;
    oc_vec position; /* the one given, or where it has come down by the skin at most */
    oc_vec normal;   /* `up` on the edge of a step; in a groove, square to its crease */
    oc_face_id id;
    double height; /* of the edge that it stands on, or else of its own lowest point */
} oc_footing;

OC_INLINE oc_footing oc_in_the_air(oc_vec position) {
    return (oc_footing){false, position, oc_splat(NAN), OC_NO_FACE, 0};
}

oc_footing oc_find_footing(const oc_walker *walker, oc_vec position);

/* The height that a step is measured from: that of the walker's lowest point, or of ground under it
 * that is higher, as the last stair is, or the top of a ramp. It is at most a radius over that
 * point. */
double oc_ground_level(const oc_walker *walker, oc_vec position, const oc_impact *obstacle);

/* Whether a contact that is not walkable is with something that ends no higher than `top`, and so
 * can be stepped on: an edge, or a steep face with ground above it. */
bool oc_is_step(const oc_walker *walker, oc_vec point, oc_vec normal, double top);
