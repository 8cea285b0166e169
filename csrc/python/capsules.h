/* Reading spheres and capsules, for their own queries and for characters. */
#pragma once

#include "python/queries.h"

#include "geometry/contact.h"

typedef struct {
    const oc_group *group;
    oc_input starts, ends, radii, moves;
} oc_capsule_inputs;

OC_INLINE oc_capsule oc_capsule_at(const oc_capsule_inputs *c, size_t i) {
    const oc_input *ends = c->ends.array ? &c->ends : &c->starts;
    return (oc_capsule){{oc_point_at(&c->starts, i), oc_point_at(ends, i)},
                        oc_length_at(&c->radii, i)};
}

/* Reads (target, (centers,) or (starts, ends), radii), and leaves `moves` to the caller. */
bool oc_read_capsules(oc_capsule_inputs *c, PyObject *const *arguments, oc_batch_size *size);

/* Needed after a failure too. Passes `result` on. */
PyObject *oc_release_capsules(oc_capsule_inputs *c, PyObject *result);
