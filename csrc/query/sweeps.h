/* The first thing that a moving sphere or capsule runs into. */
#pragma once

#include "geometry/sweep.h"
#include "scene/group.h"

typedef struct {
    bool hit;
    oc_impact impact;
    oc_face_id id;
} oc_sweep_hit;

/* `scratch` is working memory, which may be kept from call to call. */
oc_sweep_hit oc_sweep_capsule(const oc_group *group, const oc_capsule *shape, oc_vec move,
                              oc_list *scratch, oc_worker *worker);
