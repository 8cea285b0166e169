/* A cloud may hold one point many times over, as where a depth camera writes zeros for all that it
 * did not see. No bounds can part those, so a search for the nearest would visit them all. */
#pragma once

#include "scene/body.h"

/* Gives the body with a tree that leaves out most repeats, but never the lowest face at a place.
 * Slots stay as they are. It is `body` itself unless that is a cloud with many repeats, and
 * otherwise it is in `room`. It is for walks alone: nothing may be derived from its mesh. */
const oc_body *oc_cloud_without_repeats(const oc_body *body, oc_body *room, oc_worker *worker);

OC_INLINE const oc_body *oc_without_repeats(const oc_body *body, oc_body *room, oc_worker *worker) {
    return body->mesh->is_cloud ? oc_cloud_without_repeats(body, room, worker) : body;
}
