/* What lies to each side of a solid's faces. */
#pragma once

#include "solid/caps.h"
#include "solid/patch_rays.h"
#include "solid/shells.h"

typedef struct {
    /* Of the faces that do not count and have no inside next to them. Fins have one side, and so a
     * boundary; flaps are given both ways round. */
    double fin_area, flap_area;

    double
        foil_area; /* of the patches that count, but whose inside is thinner than the resolution */
} oc_sides;

/* The part of the fans' area that spans real openings. A crack around a patch is traced as loops as
 * large as the patch, whose fans cancel. The winding number is whole on those, and a half across an
 * opening. */
double oc_open_part_of_fans(oc_patch_rays *rays, const oc_closure *closure, const oc_caps *caps);

/* Also sets OC_FACES_INWARD and OC_BURIED in `flags`. */
oc_sides oc_find_sides(oc_patch_rays *rays, const oc_closure *closure, uint8_t *flags);

/* Whether the winding number is positive beside some faces and negative beside others. Bodies that
 * are joined at cracks count as one shell, and cancel where they overlap if they are wound so. */
bool oc_has_opposed_bodies(oc_patch_rays *rays, const oc_closure *closure, double area);
