/* What a mesh encloses, worked out from how its faces join. */
#pragma once

#include "solid/winding.h"

enum {
    OC_REVERSED = 1,  /* wound against its neighbours */
    OC_REDUNDANT = 2, /* it repeats other faces or lies on them */

    /* Only a solid has these. */
    OC_FACES_INWARD = 4, /* its front is the inside */
    OC_BURIED = 8,       /* it has the inside on both sides */
};

typedef struct {
    oc_derived derived;
    double area; /* of all faces but repeats */
    bool is_closed, is_solid;
    bool is_sealed; /* its inside is in no doubt: any cracks have no area, as at T-junctions */
    bool has_foil; /* some of it is a two-sided flap, or so thin that rounding could leave no inside
                    */

    /* A vertex on each connected piece of the surface, and the first slot that has a corner there.
     * They are in the order of those slots. */
    int32_t *seeds;
    uint32_t *seed_slots;
    size_t seed_count;

    oc_closure closure;
    uint8_t *flags; /* by face; NULL for a cloud */
} oc_shells;

/* Works them out on first need. Returns NULL when it fails the worker. */
const oc_shells *oc_shells_of(const oc_mesh *mesh, oc_worker *worker);

/* The shells of a solid mesh. NULL for a mere surface, and when it fails the worker. */
OC_INLINE const oc_shells *oc_solid_of(const oc_mesh *mesh, oc_worker *worker) {
    if (mesh->solidity == OC_NEVER_SOLID || mesh->is_cloud) return NULL;
    const oc_shells *shells = oc_atomic_read((void **)&mesh->derived[OC_DERIVED_SHELLS]);
    if (!shells) shells = oc_shells_of(mesh, worker);
    return shells && shells->is_solid ? shells : NULL;
}

/* On the surface is inside. A mere surface contains nothing. */
bool oc_body_contains(const oc_body *body, oc_vec p, oc_worker *worker);

/* The unit normal of a face, pointing out of the body if that is solid. */
oc_vec oc_outward_normal(const oc_body *body, uint32_t slot, oc_worker *worker);
