/* The winding number of some of a mesh's patches, while their weights are being decided and there
 * are no caps yet. A ray may leave by a hole, so several are cast, and the majority counts. */
#pragma once

#include "scene/body.h"
#include "solid/patches.h"

#define OC_RAY_DIRECTION_COUNT 6

/* Far apart, and at angles that no model would have. */
extern const oc_vec oc_ray_directions[OC_RAY_DIRECTION_COUNT];

typedef struct {
    const oc_patches *patches;
    oc_body body;

    /* Among very many overlapping shells the rays would take quadratic time. So their crossings are
     * counted against a generous budget, and each user says what it assumes past that. */
    int64_t crossings_left;
    oc_worker *worker;
} oc_patch_rays;

int64_t oc_crossing_budget(const oc_mesh *mesh);
oc_patch_rays oc_patch_rays_start(const oc_patches *patches, oc_worker *worker);

OC_INLINE bool oc_has_rays_left(const oc_patch_rays *rays) {
    return rays->crossings_left > 0 && rays->worker->status == OC_OK;
}

typedef struct {
    int64_t front, behind;
} oc_side_windings;

/* At `step` to each side of a sample. Only the patches of groups [first, end) count: by their
 * weights, or by `weights` if that is not NULL. */
oc_side_windings oc_windings_beside(oc_patch_rays *rays, oc_patch_sample sample, double step,
                                    uint32_t first, uint32_t end, const int *weights);
