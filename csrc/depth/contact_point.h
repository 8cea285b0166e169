/* One point where two surfaces meet, chosen so that it does not depend on their trees. */
#pragma once

#include "scene/body.h"

/* The middle of what the lowest two faces that meet share, or NaN if none do. */
oc_vec oc_find_contact_point(const oc_body *a, const oc_body *b, oc_worker *worker);
