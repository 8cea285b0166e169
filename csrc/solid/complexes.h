/* Patches that meet along edges: bodies that share faces, inner walls, fins and twins. */
#pragma once

#include "solid/patch_rays.h"

/* Sets the patches' weights so that each connected complex counts what it encloses. Leaves the
 * number of the complex's lowest patch in `group`. */
bool oc_weigh_complexes(oc_patches *patches, oc_patch_rays *rays);
