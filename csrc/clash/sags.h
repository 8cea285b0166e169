/* The sag of each face: how far it may stand off the curved surface that it is a facet of.
 *
 * A facet is a set of joined faces in one plane, and a crease is where two facets meet at under 35
 * degrees. A curve is a chain of at least four creases that turn the same way by comparable angles,
 * or that part thin triangles. So a gable, a chamfer and a folded plate have no sag, and nor has
 * the flat beside a fillet. */
#pragma once

#include "mesh/mesh.h"

/* A sag is an estimate, so this many times it is allowed for. Where the mesh's deflection is known,
 * sags are capped so that this allowance does not exceed it. */
#define OC_SAG_SAFETY 1.5

/* In the mesh's own unit, and along each face's normal. */
typedef struct {
    oc_derived derived;
    double greatest;
    double of_face[]; /* by the caller's number */
} oc_sags;

/* Works them out on first need. Returns NULL when it fails the worker. */
const oc_sags *oc_sags_of(const oc_mesh *mesh, oc_worker *worker);
