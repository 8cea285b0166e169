/* The move that frees a sphere or a capsule. */
#pragma once

#include "query/contacts.h"

typedef struct {
    bool hit, resolved;
    oc_vec push, normal;
    double depth;
    oc_vec point; /* of the nearest contact */
    oc_face_id id;
} oc_push;

/* Takes the nearest contact and keeps its plane, then the shortest move from the start that clears
 * all planes so far, until nothing is touched. Where that fails, or takes over twice the shape's
 * length, the push is that of the first contact alone. Takes up to OC_STREAM_SIZE shapes.
 * `gathers` is from oc_gathering_pays, and changes only the time that it takes. */
void oc_push_out(const oc_contact_scope *scope, const oc_capsule *shapes, size_t count,
                 bool gathers, oc_push *pushes);
