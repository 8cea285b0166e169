/* Bodies that stand together, under a top-level octree over their bounds. */
#pragma once

#include "scene/body.h"

/* Up to this many bodies are tried one by one, and get no tree. */
#define OC_FEW_BODIES 8

/* It points into itself, so it stays where it was made. */
typedef struct {
    const oc_body *bodies;
    size_t count;
    oc_tree tree;
    oc_frame frame;
} oc_group;

/* The bodies stay the caller's. The caller frees the group, also after a failure. */
bool oc_group_build(oc_group *group, const oc_body *bodies, size_t count, oc_worker *worker);
void oc_group_free(oc_group *group);

OC_INLINE bool oc_group_has_tree(const oc_group *group) {
    return group->count > OC_FEW_BODIES;
}
