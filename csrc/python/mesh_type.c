#include "python/mesh_type.h"

#include "mesh/bounds.h"
#include "mesh/face_frames.h"
#include "mesh/validate.h"
#include "python/arguments.h"
#include "python/call.h"
#include "python/matrices.h"
#include "python/mesh_arrays.h"
#include "solid/bodies.h"
#include "solid/shells.h"
#include "solid/welded_faces.h"

typedef struct {
    PyObject ob_base;
    oc_mesh *mesh;
} mesh_object;

static PyObject *mesh_type;

static const oc_mesh *mesh_of(PyObject *self) {
    return ((mesh_object *)self)->mesh;
}

const oc_mesh *oc_mesh_from_python(PyObject *object) {
    if (Py_IS_TYPE(object, (PyTypeObject *)mesh_type)) return mesh_of(object);
    oc_raise(PyExc_TypeError, "expected a _core.Mesh");
    return NULL;
}

/* Lengths and areas of anything smaller would underflow. */
static bool check_size(const oc_mesh *mesh) {
    double size = mesh->face_count ? oc_magnitude(oc_sub(mesh->bounds.high, mesh->bounds.low)) : 0;
    return size == 0 || size >= 1e-70 ||
           oc_raise(PyExc_ValueError,
                    "the mesh is only %s across, but the limit is 1e-70: scale it up",
                    oc_describe_numbers(&size, 1).text);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    static const char *const split_names[] = {"adaptive", "regular", NULL};
    PyObject *vertices, *faces, *solid, *split_name;
    int split;
    int is_float32 = false;
    double deflection = 0;
    oc_mesh_arrays arrays;
    if (!PyArg_ParseTuple(arguments, "OOOO|pd", &vertices, &faces, &solid, &split_name, &is_float32,
                          &deflection) ||
        !oc_read_choice(&split, split_name, "split", split_names) ||
        !oc_read_mesh_arrays(&arrays, vertices, faces))
        return NULL;
    oc_solidity solidity = solid == Py_None   ? OC_SOLID_IF_CLOSED
                           : solid == Py_True ? OC_ALWAYS_SOLID
                                              : OC_NEVER_SOLID;
    oc_call call;
    oc_mesh *mesh = oc_mesh_create(arrays, (oc_split)split, solidity, oc_call_begin(&call));
    if (mesh) {
        mesh->is_float32 = is_float32;
        mesh->deflection = deflection;
    }
    PyObject *self = oc_call_end(&call) && check_size(mesh) ? PyType_GenericAlloc(type, 0) : NULL;
    if (self)
        ((mesh_object *)self)->mesh = mesh;
    else
        oc_mesh_free(mesh);
    return self;
}

static void destroy(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    oc_mesh_free(((mesh_object *)self)->mesh);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* A view that cannot be made writable, since its base offers no buffer. */
static PyObject *vertices(PyObject *self, PyObject *none) {
    (void)none;
    npy_intp shape[] = {(npy_intp)mesh_of(self)->vertex_count, 3};
    PyObject *array = PyArray_New(&PyArray_Type, 2, shape, NPY_DOUBLE, NULL,
                                  mesh_of(self)->vertices, 0, NPY_ARRAY_CARRAY_RO, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(self)) < 0)
        Py_CLEAR(array);
    return array;
}

static PyObject *faces(PyObject *self, PyObject *none) {
    (void)none;
    const oc_mesh *mesh = mesh_of(self);
    PyObject *array =
        PyArray_SimpleNew(2, ((npy_intp[]){(npy_intp)mesh->face_count, 3}), NPY_INT64);
    if (!array) return NULL;
    int64_t (*rows)[3] = PyArray_DATA((PyArrayObject *)array);
    for (uint32_t slot = 0; array && slot < mesh->face_count; slot++) {
        for (int corner = 0; corner < 3; corner++)
            rows[oc_face_number(mesh, slot)][corner] = mesh->faces[slot].vertex[corner];
        if (!oc_python_pass(slot)) Py_CLEAR(array);
    }
    return array;
}

static PyObject *sizes(PyObject *self, PyObject *none) {
    (void)none;
    const oc_mesh *mesh = mesh_of(self);
    size_t bytes = oc_tree_bytes(&mesh->tree) + mesh->face_count * sizeof(oc_face);
    return Py_BuildValue("{snsnsisnsnsn}", "vertices", (Py_ssize_t)mesh->vertex_count, "faces",
                         (Py_ssize_t)mesh->face_count, "depth", mesh->tree.depth, "nodes",
                         (Py_ssize_t)oc_node_count(&mesh->tree), "bytes", (Py_ssize_t)bytes,
                         "push_out_bytes", (Py_ssize_t)oc_face_frame_bytes(mesh));
}

static PyObject *is_cloud(PyObject *self, PyObject *none) {
    (void)none;
    return PyBool_FromLong(mesh_of(self)->is_cloud);
}

static PyObject *closed_and_solid(PyObject *self, PyObject *none) {
    (void)none;
    oc_call call;
    const oc_shells *shells = oc_shells_of(mesh_of(self), oc_call_begin(&call));
    if (!oc_call_end(&call)) return NULL;
    return PyTuple_Pack(3, shells->is_closed ? Py_True : Py_False,
                        shells->is_solid ? Py_True : Py_False,
                        shells->is_sealed ? Py_True : Py_False);
}

static PyObject *bodies(PyObject *self, PyObject *none) {
    (void)none;
    npy_intp count = (npy_intp)mesh_of(self)->face_count;
    PyObject *numbers = PyArray_SimpleNew(1, &count, NPY_INT64);
    PyObject *doubts = numbers ? PyArray_SimpleNew(1, &count, NPY_BOOL) : NULL;
    PyObject *result = NULL;
    if (doubts) {
        int64_t *body_of = PyArray_DATA((PyArrayObject *)numbers);
        uint8_t *is_doubtful = PyArray_DATA((PyArrayObject *)doubts);
        oc_call call;
        oc_find_bodies(mesh_of(self), body_of, is_doubtful, oc_call_begin(&call));
        if (oc_call_end(&call)) result = PyTuple_Pack(2, numbers, doubts);
    }
    Py_XDECREF(numbers);
    Py_XDECREF(doubts);
    return result;
}

static PyObject *welded_faces(PyObject *self, PyObject *none) {
    (void)none;
    npy_intp shape[] = {(npy_intp)mesh_of(self)->face_count, 3};
    PyObject *corners = PyArray_SimpleNew(2, shape, NPY_INT64);
    PyObject *weights = corners ? PyArray_SimpleNew(1, shape, NPY_INT8) : NULL;
    PyObject *result = NULL;
    if (weights) {
        void *corner_rows = PyArray_DATA((PyArrayObject *)corners);
        int8_t *weight_of = PyArray_DATA((PyArrayObject *)weights);
        oc_call call;
        oc_welded_faces(mesh_of(self), corner_rows, weight_of, oc_call_begin(&call));
        if (oc_call_end(&call)) result = PyTuple_Pack(2, corners, weights);
    }
    Py_XDECREF(corners);
    Py_XDECREF(weights);
    return result;
}

static PyObject *placed_bounds(PyObject *self, PyObject *matrix) {
    const oc_mesh *mesh = mesh_of(self);
    oc_matrices m = {0};
    oc_aabb bounds = oc_aabb_empty();
    bool is_found = oc_read_matrices(&m, matrix, "matrix", false);
    if (is_found && mesh->face_count) {
        oc_call call;
        oc_worker *worker = oc_call_begin(&call);
        for (size_t i = 0; i < m.count && oc_worker_step(worker, 256); i++) {
            oc_matrix pose = oc_matrix_read(m.numbers + 16 * i);
            oc_widen_bounds(mesh, &mesh->tree.nodes[0], 0, &pose, &bounds);
        }
        is_found = oc_call_end(&call);
    }
    Py_XDECREF((PyObject *)m.array);
    if (bounds.low.x > bounds.high.x) bounds.low = bounds.high = oc_splat(NAN);
    PyObject *array = is_found ? PyArray_SimpleNew(2, ((npy_intp[]){2, 3}), NPY_DOUBLE) : NULL;
    if (array) *(oc_aabb *)PyArray_DATA((PyArrayObject *)array) = bounds;
    return array;
}

static PyObject *boxes(PyObject *self, PyObject *depth) {
    const oc_mesh *mesh = mesh_of(self);
    size_t level, count = 0;
    if (!oc_read_count(&level, depth, "level", 0)) return NULL;
    bool has_level = level <= (size_t)mesh->tree.depth;
    uint32_t first = has_level ? mesh->tree.level_start[level] : 0;
    uint32_t end = has_level ? mesh->tree.level_start[level + 1] : 0;
    for (uint32_t i = first; i < end; i++)
        for (unsigned lane = 0; oc_has_child(&mesh->tree.nodes[i], lane); lane++)
            count++;
    PyObject *array = PyArray_SimpleNew(3, ((npy_intp[]){(npy_intp)count, 2, 3}), NPY_DOUBLE);
    if (!array) return NULL;

    oc_aabb *box = PyArray_DATA((PyArrayObject *)array);
    oc_call call;
    oc_worker *worker = oc_call_begin(&call);
    for (uint32_t i = first; i < end && oc_worker_step(worker, 64); i++) {
        for (unsigned lane = 0; oc_has_child(&mesh->tree.nodes[i], lane); lane++, box++) {
            *box = oc_aabb_empty();
            oc_widen_bounds(mesh, &mesh->tree.nodes[i], lane, &OC_IDENTITY, box);
        }
    }
    if (!oc_call_end(&call)) Py_CLEAR(array);
    return array;
}

static PyObject *validate(PyObject *self, PyObject *none) {
    (void)none;
    oc_call call;
    const char *fault = oc_mesh_fault(mesh_of(self), oc_call_begin(&call));
    if (!oc_call_end(&call)) return NULL;
    if (fault) return PyErr_Format(PyExc_RuntimeError, "the octree is unsound: %s", fault);
    Py_RETURN_NONE;
}

bool oc_add_mesh_type(PyObject *module) {
    static PyMethodDef methods[] = {
        {"vertices", vertices, METH_NOARGS, NULL},
        {"faces", faces, METH_NOARGS, NULL},
        {"sizes", sizes, METH_NOARGS, NULL},
        {"is_cloud", is_cloud, METH_NOARGS, NULL},
        {"closed_and_solid", closed_and_solid, METH_NOARGS, NULL},
        {"bodies", bodies, METH_NOARGS, NULL},
        {"welded_faces", welded_faces, METH_NOARGS, NULL},
        {"placed_bounds", placed_bounds, METH_O, NULL},
        {"boxes", boxes, METH_O, NULL},
        {"validate", validate, METH_NOARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    PyType_Slot slots[] = {{Py_tp_new, (void *)create},
                           {Py_tp_dealloc, (void *)destroy},
                           {Py_tp_methods, methods},
                           {0}};
    mesh_type = PyType_FromSpec(
        &(PyType_Spec){"octcollide._core.Mesh", sizeof(mesh_object), 0, Py_TPFLAGS_DEFAULT, slots});
    return mesh_type && PyModule_AddObjectRef(module, "Mesh", mesh_type) == 0;
}
