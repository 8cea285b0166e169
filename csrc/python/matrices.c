#include "python/matrices.h"

#include "geometry/matrix.h"
#include "python/arguments.h"

/* A last row that inverting or multiplying has left this near 0 0 0 1 is taken as that. */
#define LAST_ROW_ROUNDING 0x1p-46

bool oc_read_matrices(oc_matrices *matrices, PyObject *value, const char *name, bool copies) {
    PyArrayObject *array = matrices->array = oc_float_array(value, name, copies);
    if (!array) return false;
    int dimensions = PyArray_NDIM(array);
    if (dimensions < 2 || dimensions > 3 || PyArray_DIM(array, dimensions - 1) != 4 ||
        PyArray_DIM(array, dimensions - 2) != 4) {
        bool is_position =
            dimensions > 0 && dimensions < 3 && PyArray_DIM(array, dimensions - 1) == 3;
        bool is_flat = dimensions == 1 && PyArray_SIZE(array) == 16;
        return oc_raise(PyExc_ValueError, "%s must have shape (4, 4) or (N, 4, 4), not %s%s", name,
                        oc_describe_shape(array).text,
                        is_flat ? ". For three.js elements pass np.reshape(elements, (4, 4)).T"
                        : is_position ? ". For positions pass transform(positions)"
                                      : "");
    }
    *matrices = (oc_matrices){array, PyArray_DATA(array), dimensions == 3,
                              (size_t)PyArray_SIZE(array) / 16};
    return true;
}

static bool is_affine_row(const double *first, int stride) {
    return fabs(first[0]) + fabs(first[stride]) + fabs(first[2 * stride]) +
               fabs(first[3 * stride] - 1) <=
           4 * LAST_ROW_ROUNDING;
}

/* Also sets the last row to exactly 0 0 0 1. */
static bool check_matrix(double numbers[16], const char *name, npy_intp index) {
    for (int i = 0; i < 16; i++) {
        if (fabs(numbers[i]) <= OC_COORDINATE_LIMIT) continue;
        return oc_raise(PyExc_ValueError, "%s has %s in row %d, but must %s",
                        oc_describe_row(name, index).text, oc_describe_numbers(numbers + i, 1).text,
                        i / 4,
                        isfinite(numbers[i]) ? "be within the limit of 1e40 in magnitude"
                                             : "be finite: no NaN or infinity");
    }
    if (!is_affine_row(numbers + 12, 1)) {
        const char *advice = !is_affine_row(numbers + 3, 4) ? "It must be affine."
                             : index < 0 ? "It looks transposed: pass matrix.T."
                                         : "It looks transposed: pass matrix.transpose(0, 2, 1).";
        return oc_raise(PyExc_ValueError, "%s has last row %s, not [0, 0, 0, 1]. %s",
                        oc_describe_row(name, index).text,
                        oc_describe_numbers(numbers + 12, 4).text, advice);
    }
    oc_matrix matrix = oc_matrix_read(numbers);
    oc_matrix_write(&matrix, numbers);
    return !oc_is_singular(&matrix.linear) ||
           oc_raise(PyExc_ValueError,
                    "%s is singular: it flattens the mesh, as a scale of zero does. "
                    "It must be invertible.",
                    oc_describe_row(name, index).text);
}

static PyObject *read_only(PyArrayObject *array) {
    if (array) PyArray_CLEARFLAGS(array, NPY_ARRAY_WRITEABLE);
    return (PyObject *)array;
}

static PyObject *checked_matrix(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (!oc_expect_arguments(count, 2)) return NULL;
    const char *name = PyUnicode_AsUTF8AndSize(arguments[1], NULL);
    oc_matrices m = {0};
    bool is_valid = name && oc_read_matrices(&m, arguments[0], name, true);
    for (size_t i = 0; is_valid && i < m.count; i++)
        is_valid = oc_python_pass(i) &&
                   check_matrix((double *)m.numbers + 16 * i, name, m.is_stack ? (npy_intp)i : -1);
    if (!is_valid) Py_CLEAR(m.array);
    return read_only(m.array);
}

static PyArrayObject *product(const oc_matrices *a, const oc_matrices *b) {
    if (a->is_stack && b->is_stack && a->count != b->count) {
        oc_raise(PyExc_ValueError, "stacks of poses must be of equal length, not %lld and %lld",
                 (long long)a->count, (long long)b->count);
        return NULL;
    }
    const oc_matrices *longer = a->is_stack ? a : b;
    PyArrayObject *array = (PyArrayObject *)PyArray_SimpleNew(
        PyArray_NDIM(longer->array), PyArray_DIMS(longer->array), NPY_DOUBLE);
    for (size_t i = 0; array && i < longer->count; i++) {
        oc_matrix first = oc_matrix_read(a->numbers + 16 * i * a->is_stack);
        oc_matrix second = oc_matrix_read(b->numbers + 16 * i * b->is_stack);
        oc_matrix both = oc_matrix_product(&first, &second);
        oc_matrix_write(&both, (double *)PyArray_DATA(array) + 16 * i);
        if (!oc_python_pass(i)) Py_CLEAR(array);
    }
    return array;
}

static PyObject *compose(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    oc_matrices parent = {0}, child = {0};
    bool is_read = oc_expect_arguments(count, 2) &&
                   oc_read_matrices(&parent, arguments[0], "parent", false) &&
                   oc_read_matrices(&child, arguments[1], "child", false);
    PyArrayObject *array = is_read ? product(&parent, &child) : NULL;
    Py_XDECREF((PyObject *)parent.array);
    Py_XDECREF((PyObject *)child.array);
    return read_only(array);
}

static PyObject *placed_points(const oc_input *points, size_t count, const oc_matrices *m) {
    if (m->is_stack) {
        oc_raise(PyExc_ValueError, "vertices are placed by one matrix, not by a stack");
        return NULL;
    }
    PyObject *array = PyArray_SimpleNew(2, ((npy_intp[]){(npy_intp)count, 3}), NPY_DOUBLE);
    oc_matrix matrix = oc_matrix_read(m->numbers);
    for (size_t i = 0; array && i < count; i++) {
        ((oc_vec *)PyArray_DATA((PyArrayObject *)array))[i] =
            oc_place(&matrix, oc_point_at(points, i));
        if (!oc_python_pass(i)) Py_CLEAR(array);
    }
    return array;
}

static PyObject *place(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    oc_input points = {0};
    oc_matrices m = {0};
    oc_batch_size size = {NULL, 1};
    bool is_read = oc_expect_arguments(count, 2) &&
                   oc_read_input(&points, arguments[0], "vertices", OC_POINTS, &size) &&
                   oc_read_matrices(&m, arguments[1], "matrix", false);
    PyObject *array = is_read ? placed_points(&points, size.count, &m) : NULL;
    Py_XDECREF((PyObject *)points.array);
    Py_XDECREF((PyObject *)m.array);
    return array;
}

PyMethodDef oc_matrix_functions[] = {
    OC_FAST_FUNCTION("checked_matrix", checked_matrix),
    OC_FAST_FUNCTION("compose", compose),
    OC_FAST_FUNCTION("place", place),
    {NULL, NULL, 0, NULL},
};
