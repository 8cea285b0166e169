/* How far two meshes depart from the curved surfaces that they stand for. */
#pragma once

#include "octree/body.h"

/* An estimate, from the face of each that is nearest to `p`. */
double oc_faceting_at(const oc_body *a, const oc_body *b, oc_vec p, oc_worker *worker);
