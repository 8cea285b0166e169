/* How much of an overlap the facets of curved surfaces could explain. */
#pragma once

#include "scene/body.h"

/* The depth to allow two bodies that are deepest, or nearest, at `p`.
 *
 * Where it could decide the verdict, it comes from all of the overlap and not from `p`. If some
 * place is deeper than its own faces allow, it is the least that such a place allows, which is
 * under `depth`. Otherwise it is the most that the deeper half of the overlap allows. */
double oc_faceting(const oc_body *a, const oc_body *b, oc_vec p, double depth, oc_worker *worker);
