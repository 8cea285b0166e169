/* Where two surfaces meet, and whether they go through each other or only touch. */
#pragma once

#include "scene/body.h"

typedef struct {
    bool meet, cross;
    oc_vec point; /* where the lowest two faces that meet do so */
} oc_surface_contact;

/* Unless `looks_for_crossing` is set, `cross` stays false. */
oc_surface_contact oc_find_surface_contact(const oc_body *a, const oc_body *b,
                                           bool looks_for_crossing, oc_worker *worker);
