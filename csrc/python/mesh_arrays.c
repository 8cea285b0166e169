#include "python/mesh_arrays.h"

#include "base/memory.h"
#include "python/arguments.h"

/* Counts the rows of three, in an array that is flat or has such rows, before any is copied. */
static bool count_triples(size_t *count, PyArrayObject *array, const char *name, bool may_be_soup) {
    int dimensions = PyArray_NDIM(array);
    bool fits = dimensions == 1   ? PyArray_SIZE(array) % 3 == 0
                : dimensions == 2 ? PyArray_DIM(array, 1) == 3
                                  : may_be_soup && dimensions == 3 && PyArray_DIM(array, 1) == 3 &&
                                        PyArray_DIM(array, 2) == 3;
    if (!fits)
        return oc_raise(
            PyExc_ValueError,
            "%s must have shape (N, 3), or be flat with a multiple of 3 numbers, but has shape %s",
            name, oc_describe_shape(array).text);
    *count = (size_t)PyArray_SIZE(array) / 3;
    return *count <= OC_MAX_ITEMS ||
           oc_raise(PyExc_ValueError,
                    "the mesh has %lld %s, but the limit is 2147483647 (2^31 - 1)",
                    (long long)*count, name);
}

static void *allocate(size_t count, size_t item_size) {
    void *block = oc_allocate(count, item_size);
    if (!block) PyErr_NoMemory();
    return block;
}

/* NumPy does not look for Ctrl-C while it copies, so it is given a slice at a time. */
static bool copy_array(PyArrayObject *to, PyArrayObject *from) {
    const npy_intp step = 1 << 18, length = PyArray_DIM(to, 0);
    if (length <= step) return PyArray_CopyInto(to, from) == 0;
    bool is_copied = true;
    for (npy_intp first = 0; is_copied && first < length; first += step) {
        PyObject *into = PySequence_GetSlice((PyObject *)to, first, first + step);
        PyObject *part = into ? PySequence_GetSlice((PyObject *)from, first, first + step) : NULL;
        is_copied = part && PyArray_CopyInto((PyArrayObject *)into, (PyArrayObject *)part) == 0 &&
                    PyErr_CheckSignals() == 0;
        Py_XDECREF(into);
        Py_XDECREF(part);
    }
    return is_copied;
}

static bool copy_vertices(oc_mesh_arrays *arrays, PyArrayObject *given) {
    arrays->vertices = allocate(arrays->vertex_count, sizeof(oc_vec));
    if (!arrays->vertices) return false;
    PyObject *copy = PyArray_SimpleNewFromData(PyArray_NDIM(given), PyArray_DIMS(given), NPY_DOUBLE,
                                               arrays->vertices);
    bool is_copied = copy && copy_array((PyArrayObject *)copy, given);
    Py_XDECREF(copy);
    return is_copied && oc_check_coordinates((double *)arrays->vertices,
                                             (npy_intp)arrays->vertex_count, 3, "vertices");
}

static bool number_in_order(oc_mesh_arrays *arrays) {
    if (arrays->vertex_count % 3)
        return oc_raise(PyExc_ValueError,
                        "vertices has %lld rows, but without faces it needs 3 for "
                        "each triangle. For a point cloud use Mesh.from_points",
                        (long long)arrays->vertex_count);
    arrays->face_count = arrays->vertex_count / 3;
    arrays->faces = allocate(arrays->face_count, sizeof(oc_face));
    for (size_t i = 0; arrays->faces && i < arrays->vertex_count; i++) {
        if (!oc_python_pass(i)) return false;
        arrays->faces[i / 3].vertex[i % 3] = (int32_t)i;
    }
    return arrays->faces;
}

/* Each index is read once, since another thread may be writing to the caller's array. */
static bool copy_indices(oc_mesh_arrays *arrays, const int64_t *indices, bool is_signed) {
    for (size_t face = 0; face < arrays->face_count; face++) {
        if (!oc_python_pass(face)) return false;
        for (int corner = 0; corner < 3; corner++) {
            int64_t index = ((const volatile int64_t *)indices)[3 * face + (size_t)corner];
            bool is_negative = is_signed && index < 0;
            if ((uint64_t)index >= arrays->vertex_count)
                return oc_raise(
                    PyExc_ValueError,
                    "faces[%lld] has index %s%llu, which is out of range for %lld vertices "
                    "(indices count from 0)",
                    (long long)face, is_negative ? "-" : "",
                    is_negative ? 0 - (unsigned long long)index : (unsigned long long)index,
                    (long long)arrays->vertex_count);
            arrays->faces[face].vertex[corner] = (int32_t)index;
        }
    }
    return true;
}

static bool copy_faces(oc_mesh_arrays *arrays, PyArrayObject *given) {
    if (arrays->face_count && !PyArray_ISINTEGER(given)) {
        PyErr_Format(PyExc_TypeError, "faces must be integers, not of dtype %S",
                     (PyObject *)PyArray_DESCR(given));
        return false;
    }
    PyObject *indices = PyArray_FromArray(given, PyArray_DescrFromType(NPY_INT64),
                                          NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST);
    if (!indices) return false;
    arrays->faces = allocate(arrays->face_count, sizeof(oc_face));
    bool is_copied = arrays->faces && copy_indices(arrays, PyArray_DATA((PyArrayObject *)indices),
                                                   PyArray_ISSIGNED(given));
    Py_DECREF(indices);
    return is_copied;
}

bool oc_read_mesh_arrays(oc_mesh_arrays *arrays, PyObject *vertices, PyObject *faces) {
    *arrays = (oc_mesh_arrays){0};
    bool is_soup = faces == Py_None;
    PyArrayObject *points = oc_real_array(vertices, "vertices");
    PyArrayObject *indices = points && !is_soup ? oc_real_array(faces, "faces") : NULL;
    bool is_read = points && (is_soup || indices) &&
                   count_triples(&arrays->vertex_count, points, "vertices", is_soup) &&
                   (is_soup || count_triples(&arrays->face_count, indices, "faces", false)) &&
                   copy_vertices(arrays, points) &&
                   (is_soup ? number_in_order(arrays) : copy_faces(arrays, indices));
    Py_XDECREF((PyObject *)points);
    Py_XDECREF((PyObject *)indices);
    if (!is_read) {
        oc_free(arrays->vertices);
        oc_free(arrays->faces);
    }
    return is_read;
}
