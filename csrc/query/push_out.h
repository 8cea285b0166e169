/* The move that frees a sphere or a capsule. */
#pragma once

#include "query/contacts.h"

/* A shape that is sunk in by less than this part of its radius is free. */
#define OC_FREE_DEPTH 0x1p-21

typedef struct {
    bool hit, resolved;
    oc_vec push, normal;
    double depth;
    oc_vec point; /* of the nearest contact */
    oc_face_id id;
} oc_push;

/* Follows query/push_rule.h. Takes up to OC_STREAM_SIZE shapes.
 * `gathers` is from oc_gathering_pays, and changes only the time that it takes. */
void oc_push_out(const oc_contact_scope *scope, const oc_capsule *shapes, size_t count,
                 bool gathers, oc_push *pushes);
