/* What a mesh encloses, worked out from how its faces join. */
#pragma once

#include "solid/winding.h"

typedef struct {
    oc_derived derived;
    bool is_closed, is_solid;

    /* A vertex on each connected piece of the surface. */
    int32_t *seeds;
    size_t seed_count;

    oc_closure closure; /* with caps only for a solid */
    bool *faces_inward; /* by face, for a solid: its front is the inside */
} oc_shells;

/* Works them out on first need. Returns NULL when it fails the worker. */
const oc_shells *oc_shells_of(const oc_mesh *mesh, oc_worker *worker);

/* The shells of a solid mesh. NULL for a mere surface, and when it fails the worker. */
const oc_shells *oc_solid_of(const oc_mesh *mesh, oc_worker *worker);

/* On the surface is inside. A mere surface contains nothing. */
bool oc_body_contains(const oc_body *body, oc_vec p, oc_worker *worker);
