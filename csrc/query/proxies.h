/* The oriented boxes that stand for a body in the broad phase. Together they hold its faces and
 * all that it encloses. They do not depend on how its tree was split. */
#pragma once

#include "geometry/obb.h"
#include "scene/body.h"

#define OC_MAX_PROXIES 32

/* Returns their count: one, or more for a closed mesh that one box fits badly, such as a bent pipe.
 * The body has a face. Returns 0 when it fails the worker. */
size_t oc_body_proxies(const oc_body *body, oc_obb boxes[OC_MAX_PROXIES], oc_worker *worker);
