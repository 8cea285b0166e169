/* How far two meshes depart from the curved surfaces that they stand for. */
#pragma once

#include "scene/body.h"

/* An estimate, from the face of each that is nearest to `p`. Faces up to `slack` farther are taken
 * instead if they face each other more squarely, as those of a shaft and its bore do at their ends.
 */
double oc_faceting_at(const oc_body *a, const oc_body *b, oc_vec p, double slack,
                      oc_worker *worker);
