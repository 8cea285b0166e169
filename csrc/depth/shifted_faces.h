/* Bounding the depth of whole faces by moving them. If a short move takes a face clear out of a
 * solid, no point of it was deeper than that move, however the solid is cut into triangles. */
#pragma once

#include "scene/body.h"

typedef struct {
    double distance;
    double most_distance; /* taken instead where float32 cannot cull after so short a move */
    bool ends_inside;
} oc_shift;

/* Of the faces of one leaf that have a bit in `wanted`, gives those that a move along their own
 * normals leaves wholly outside `other`; or wholly inside it, if the shift `ends_inside`. */
unsigned oc_faces_freed_by_shift(const oc_body *body, oc_child leaf, unsigned wanted,
                                 const oc_body *other, oc_shift shift, oc_worker *worker);
