/* Bodies that stand together, under a top-level octree over their bounds. */
#pragma once

#include "scene/body.h"

/* Up to this many bodies are tried one by one, and get no tree. */
#define OC_FEW_BODIES 8

#define OC_MAX_LAYERS 12

typedef struct oc_layers oc_layers;

/* It points into itself, so it stays where it was made.
 *
 * A revised group has `layers` in place of a tree, and counts its current bodies. It has `bodies`
 * only if they are few. The walks of traversal/one_tree.h and oc_next_body serve both kinds. */
typedef struct {
    const oc_body *bodies;
    size_t count;
    oc_tree tree;
    oc_frame frame;
    oc_layers *layers;
} oc_group;

/* Object numbers, in rising order. */
typedef struct {
    const int64_t *items;
    size_t count;
} oc_numbers;

/* Groups that are not revised, oldest first, each with its bodies in the order of their objects.
 * A layer replaces the earlier bodies of the objects that it has `changed`. */
struct oc_layers {
    size_t count;
    const oc_group *groups[OC_MAX_LAYERS];
    oc_numbers changed[OC_MAX_LAYERS];
    oc_body few_bodies[OC_FEW_BODIES];
    oc_group newest; /* the others belong to earlier groups */
};

/* The bodies stay the caller's. The caller frees the group, also after a failure. */
bool oc_group_build(oc_group *group, const oc_body *bodies, size_t count, oc_worker *worker);
void oc_group_free(oc_group *group);

/* Makes a group of `earlier`, less its bodies of the `changed` objects, plus `bodies`, which are of
 * such objects. `earlier` has room for a layer, and is shared and left as it is. All that is passed
 * must outlive the group, which the caller frees, also after a failure. */
bool oc_group_revise(oc_group *group, const oc_group *earlier, oc_numbers changed,
                     const oc_body *bodies, size_t count, oc_worker *worker);

OC_INLINE bool oc_group_has_tree(const oc_group *group) {
    return group->count > OC_FEW_BODIES;
}

OC_INLINE size_t oc_layer_count(const oc_group *group) {
    return group->layers ? group->layers->count : 1;
}

OC_INLINE const oc_group *oc_layer(const oc_group *group, size_t layer) {
    return group->layers ? group->layers->groups[layer] : group;
}

/* Returns NULL if it is not among them. */
const int64_t *oc_find_number(oc_numbers numbers, int64_t number);

/* Whether a later layer has replaced this layer's body of an object. */
OC_INLINE bool oc_is_replaced(const oc_group *group, size_t layer, int64_t object) {
    for (size_t later = layer + 1; later < oc_layer_count(group); later++)
        if (oc_find_number(group->layers->changed[later], object)) return true;
    return false;
}

/* A place among the current bodies of a group. All zeros is the start. */
typedef struct {
    uint32_t next[OC_MAX_LAYERS];
} oc_body_cursor;

const oc_body *oc_next_body_in_layers(const oc_group *group, oc_body_cursor *cursor);

/* Returns NULL at the end. A revised group gives the order that it would if it were built anew. */
OC_INLINE const oc_body *oc_next_body(const oc_group *group, oc_body_cursor *cursor) {
    if (group->layers) return oc_next_body_in_layers(group, cursor);
    return cursor->next[0] < group->count ? &group->bodies[cursor->next[0]++] : NULL;
}
