/* A convex piece of a face, and where to cut it so that each part is nearest to one triangle of
 * another body. */
#pragma once

#include "geometry/polygon.h"
#include "query/points.h"

typedef struct {
    oc_polygon polygon;
    oc_closest nearest; /* to its centre, on the other body */
    int cuts;           /* that made it */
} oc_piece;

/* Parts the piece's centre from a corner, whose nearest point on `other` is `near_corner`. Cuts are
 * fine enough to resolve a distance of `resolved`. Returns false if the piece is too small. */
bool oc_cut_piece(const oc_piece *piece, const oc_body *other, oc_vec corner,
                  const oc_closest *near_corner, double resolved, double noise,
                  oc_polygon parts[2]);
