/* The leaves of one body that may come near another. All faces of a fan meet all of another fan's,
 * so work that goes by leaves, and not by pairs of faces, can stay linear there. */
#pragma once

#include "scene/body.h"

typedef struct {
    oc_child cell;
    oc_slots slots;
    uint32_t lowest_face;
} oc_leaf;

/* Appends each leaf that has a face within `distance` of `other`, and some others too. They are
 * sorted by their lowest faces. */
void oc_list_near_leaves(const oc_body *body, const oc_body *other, double distance,
                         oc_list *leaves, oc_worker *worker);
