#include "python/configurations.h"

#include "geometry/rotation.h"

/* Of a column's squared length or two columns' product. Six printed digits pass. */
#define RIGID_TOLERANCE 1e-5

bool oc_read_positions(oc_input *q, const oc_kinematics *kinematics, PyObject *value,
                       const char *name, oc_batch_size *size) {
    size_t width = kinematics->tree.column_count;
    if (!(q->array = oc_float_array(value, name, false))) return false;
    int dimensions = PyArray_NDIM(q->array);
    if (dimensions < 1 || dimensions > 2 ||
        (size_t)PyArray_DIM(q->array, dimensions - 1) != width) {
        PyErr_Format(
            PyExc_ValueError,
            "%s must have shape (%zu,) or (N, %zu), not %s: a column for each of the joints %.400R",
            name, width, width, oc_describe_shape(q->array).text, kinematics->joint_names);
        return false;
    }
    q->numbers = PyArray_DATA(q->array);
    q->stride = dimensions == 2 ? width : 0;
    for (size_t i = 0, count = (size_t)PyArray_SIZE(q->array); i < count; i++) {
        if (!oc_python_pass(i)) return false;
        if (fabs(q->numbers[i]) <= OC_ANGLE_LIMIT) continue;
        PyErr_Format(PyExc_ValueError, "%s has %s for the joint %R, but must %s",
                     oc_describe_row(name, dimensions == 2 ? (npy_intp)(i / width) : -1).text,
                     oc_describe_numbers(q->numbers + i, 1).text,
                     PyTuple_GetItem(kinematics->joint_names, (Py_ssize_t)(i % width)),
                     isfinite(q->numbers[i]) ? "be within the limit of 1e6 in magnitude"
                                             : "be finite: no NaN or infinity");
        return false;
    }
    return dimensions == 1 || oc_join_batch(size, name, (size_t)PyArray_DIM(q->array, 0));
}

static bool is_rotation(const oc_linear *m) {
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            if (!(fabs(oc_dot(oc_column(m, i), oc_column(m, j)) - (i == j)) <= RIGID_TOLERANCE))
                return false;
    return oc_determinant(m) > 0;
}

bool oc_read_base(oc_matrices *base, PyObject *value, oc_batch_size *size) {
    if (value == Py_None) return true;
    if (!oc_read_matrices(base, value, "base", false)) return false;
    for (size_t i = 0; i < base->count; i++) {
        oc_matrix m = oc_matrix_read(base->numbers + 16 * i);
        if (!oc_python_pass(i)) return false;
        if (!is_rotation(&m.linear))
            return oc_raise(PyExc_ValueError,
                            "%s scales, shears or mirrors the robot, but may only move and turn it",
                            oc_describe_row("base", base->is_stack ? (npy_intp)i : -1).text);
    }
    return !base->is_stack || oc_join_batch(size, "base", base->count);
}
