/* The configurations of a kinematic tree, from Python: joint positions and a base. */
#pragma once

#include "python/kinematics_type.h"
#include "python/matrices.h"

/* Positions of shape (J,) or (N, J). The caller releases `q->array`, also after a failure. */
bool oc_read_positions(oc_input *q, const oc_kinematics *kinematics, PyObject *value,
                       const char *name, oc_batch_size *size);

/* Checked matrices that must be rigid, or None for the identity. The caller releases `base->array`.
 */
bool oc_read_base(oc_matrices *base, PyObject *value, oc_batch_size *size);

OC_INLINE oc_configuration oc_configuration_at(const oc_input *q, const oc_matrices *base,
                                               size_t item) {
    oc_matrix matrix = base->array
                           ? oc_matrix_read(base->numbers + (base->is_stack ? 16 * item : 0))
                           : OC_IDENTITY;
    return (oc_configuration){q->numbers + item * q->stride, item, matrix};
}
