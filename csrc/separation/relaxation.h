/* A guess at a freeing move, from the planes of the faces that are in contact. */
#pragma once

#include "separation/moved_pairs.h"

#define OC_RELAXATION_ROUNDS 16

typedef enum {
    OC_PLANES_OF_EITHER, /* of each pair of faces, the one with less overlap */
    OC_PLANES_OF_EDGES,  /* the same, or one along an edge of each, which suits a slight overlap */

    /* Those of one body alone. A bore's planes hold all of the pin that fits it, but the pin's
     * planes cut into the bore. */
    OC_PLANES_OF_A,
    OC_PLANES_OF_B,
} oc_plane_source;

typedef struct {
    int count;
    oc_halfspace planes[OC_RELAXATION_ROUNDS]; /* that the move was made to clear */
    oc_vec move;                /* the shortest that clears them, or all but the last */
    oc_triangle first_faces[2]; /* the deepest pair at the start, if there is a plane */
} oc_relaxation;

/* Each round finds the pair of faces that is deepest, and moves to clear it and
 * all earlier ones but for `slack`. That finds pockets too small for any search of directions, as
 * where a pin is off the centre of its bore. The planes and the move are relative to `from`. */
oc_relaxation oc_relax(const oc_mover *mover, oc_vec from, oc_plane_source source, double slack);
