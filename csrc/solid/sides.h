/* What lies to each side of a solid's faces. */
#pragma once

#include "solid/patch_rays.h"
#include "solid/shells.h"

typedef struct {
    double loose_area; /* of the faces that do not count and have no inside next to them, such as
                          fins */
    bool has_foil;     /* a patch counts, but its inside is thinner than the mesh's resolution */
} oc_sides;

/* Also sets OC_FACES_INWARD and OC_BURIED in `flags`. */
oc_sides oc_find_sides(oc_patch_rays *rays, const oc_closure *closure, uint8_t *flags);
