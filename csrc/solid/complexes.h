/* Patches that meet along edges: bodies that share faces, inner walls, fins and twins. */
#pragma once

#include "solid/patch_rays.h"

/* What becomes of a complex whose winding does not add up. Cells are right where faces meet
 * cleanly, but one sliver that is folded over lets the outside in. The patches' own winding then
 * does better. */
typedef enum { OC_MEND_BY_CELLS, OC_KEEP_WINDING } oc_remedy;

/* Sets the patches' weights so that each connected complex counts what it encloses. Leaves the
 * number of the complex's lowest patch in `group`. Tells whether the remedy was needed. */
bool oc_weigh_complexes(oc_patches *patches, oc_patch_rays *rays, oc_remedy remedy);
