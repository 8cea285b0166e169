/* Whether two surfaces go through each other or only touch, where no inside tells. */
#pragma once

#include "scene/body.h"

/* Whether they cross at a place where neither has an inside. */
bool oc_surfaces_cross(const oc_body *a, const oc_body *b, oc_worker *worker);
