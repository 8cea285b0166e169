/* How the separate shells and sheets of one mesh add up: which shells are cavities, and which
 * sheets are inner walls. */
#pragma once

#include "solid/patch_rays.h"

/* Takes the weights and groups that oc_weigh_complexes leaves. `weights` is working memory, by
 * face. */
bool oc_weigh_nested_shells(oc_patches *patches, oc_patch_rays *rays, int8_t *weights);
