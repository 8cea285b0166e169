/* Whether a mesh is a convex solid. */
#pragma once

#include "mesh/mesh.h"

/* True if it is a sealed solid, and no corner stands in front of any face by more than 1e-5 of the
 * diagonal. It is worked out on first need. */
bool oc_is_convex_solid(const oc_mesh *mesh, oc_worker *worker);
