/* What the push-out and the contacts of all shapes have in common. */
#pragma once

#include "python/queries.h"

extern const oc_layout oc_push_layout;    /* of oc_push */
extern const oc_layout oc_contact_layout; /* of oc_face_contact */

/* The choices for `toward`. The first leaves by the front. */
extern const char *const oc_toward_names[];
