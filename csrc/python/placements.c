#include "python/placements.h"

#include <string.h>
#include <structmember.h>

#include "python/arguments.h"
#include "python/call.h"
#include "python/mesh_type.h"
#include "query/collides.h"

typedef struct {
    PyObject ob_base;
    PyObject *owner;          /* a body's Mesh */
    PyObject *array, *target; /* which a body makes on first need */
    PyObject *core;           /* the _core.Mesh, or NULL if there is no single pose */
    double numbers[16];

    /* __init__ has run again. The pose no longer counts, but stays for any thread that uses it. */
    bool is_outdated;
} placement;

static PyTypeObject *placement_type;

static bool is_plain_matrix(PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    return PyArray_CheckExact(value) && PyArray_TYPE(array) == NPY_DOUBLE &&
           PyArray_ISCARRAY_RO(array) && PyArray_NDIM(array) == 2 && PyArray_DIM(array, 0) == 4 &&
           PyArray_DIM(array, 1) == 4;
}

static bool places_well(const double numbers[16], const oc_mesh *mesh) {
    bool is_in_range = true;
    for (int i = 0; i < 12; i++)
        is_in_range &= fabs(numbers[i]) <= OC_COORDINATE_LIMIT;
    static const double last_row[4] = {0, 0, 0, 1};
    oc_matrix m = oc_matrix_read(numbers);
    return is_in_range && memcmp(numbers + 12, last_row, sizeof last_row) == 0 &&
           !oc_is_singular(&m.linear) && mesh->vertex_count &&
           oc_placed_magnitude(&m, mesh->vertex_bounds) <= OC_COORDINATE_LIMIT;
}

/* Leaves alone a matrix that needs converting, mending or an error message. */
static void set_pose(placement *self, PyObject *core, PyObject *matrix) {
    self->is_outdated = self->core != NULL;
    if (self->is_outdated || !is_plain_matrix(matrix)) return;
    memcpy(self->numbers, PyArray_DATA((PyArrayObject *)matrix), sizeof self->numbers);
    if (places_well(self->numbers, oc_mesh_from_python(core))) self->core = Py_NewRef(core);
}

static PyObject *try_pose(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (!oc_expect_arguments(count, 2) || !oc_mesh_from_python(arguments[0])) return NULL;
    set_pose((placement *)self, arguments[0], arguments[1]);
    Py_RETURN_NONE;
}

static PyObject *pose(PyObject *self, PyObject *none) {
    (void)none;
    PyObject *array = PyArray_SimpleNew(2, ((npy_intp[]){4, 4}), NPY_DOUBLE);
    if (!array) return NULL;
    memcpy(PyArray_DATA((PyArrayObject *)array), ((placement *)self)->numbers, sizeof(double[16]));
    PyArray_CLEARFLAGS((PyArrayObject *)array, NPY_ARRAY_WRITEABLE);
    return array;
}

/* A subclass of Mesh may keep a body of itself. Py_VISIT needs these names. */
static int traverse(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT((PyObject *)Py_TYPE(object));
    Py_VISIT(((placement *)object)->owner);
    return 0;
}

static void destroy(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    placement *self = (placement *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->owner);
    Py_XDECREF(self->array);
    Py_XDECREF(self->target);
    Py_XDECREF(self->core);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF((PyObject *)type);
}

bool oc_add_placement_type(PyObject *module) {
    static PyMethodDef methods[] = {OC_FAST_FUNCTION("_try_pose", try_pose),
                                    {"_pose", pose, METH_NOARGS, NULL},
                                    {NULL, NULL, 0, NULL}};
    static PyMemberDef members[] = {{"_mesh", T_OBJECT_EX, offsetof(placement, owner), 0, NULL},
                                    {"_array", T_OBJECT, offsetof(placement, array), 0, NULL},
                                    {"_target", T_OBJECT, offsetof(placement, target), 0, NULL},
                                    {0}};
    PyType_Slot slots[] = {{Py_tp_dealloc, (void *)destroy},
                           {Py_tp_traverse, (void *)traverse},
                           {Py_tp_methods, methods},
                           {Py_tp_members, members},
                           {0}};
    PyObject *type = PyType_FromSpec(
        &(PyType_Spec){"octcollide._core.Placement", sizeof(placement), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots});
    placement_type = (PyTypeObject *)type;
    return type && PyModule_AddObjectRef(module, "Placement", type) == 0;
}

/* NULL for anything that is not one mesh at one pose. */
static const placement *posed(PyObject *value) {
    if (!PyObject_TypeCheck(value, placement_type)) return NULL;
    const placement *self = (placement *)value;
    return self->core && !self->is_outdated ? self : NULL;
}

/* Takes the class to make, a Mesh and a matrix. Gives None where set_pose would do nothing. */
static PyObject *placed(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (!oc_expect_arguments(count, 3)) return NULL;
    const placement *mesh = posed(arguments[1]);
    PyTypeObject *type = (PyTypeObject *)arguments[0];
    if (!mesh || !PyType_Check(arguments[0]) || !PyType_IsSubtype(type, placement_type))
        Py_RETURN_NONE;
    placement *made = (placement *)PyType_GenericAlloc(type, 0);
    if (!made) return NULL;
    made->owner = Py_NewRef(arguments[1]);
    set_pose(made, mesh->core, arguments[2]);
    if (made->core) return (PyObject *)made;
    Py_DECREF((PyObject *)made);
    Py_RETURN_NONE;
}

/* Gives None unless both are one mesh at one pose. */
static PyObject *placements_collide(PyObject *module, PyObject *const *arguments,
                                    Py_ssize_t count) {
    (void)module;
    if (!oc_expect_arguments(count, 3)) return NULL;
    const placement *a = posed(arguments[0]), *b = posed(arguments[1]);
    if (!a || !b) Py_RETURN_NONE;
    double margin;
    if (!oc_read_length(&margin, arguments[2], "margin", OC_LENGTHS)) return NULL;
    const oc_mesh *meshes[2] = {oc_mesh_from_python(a->core), oc_mesh_from_python(b->core)};
    oc_matrix matrices[2] = {oc_matrix_read(a->numbers), oc_matrix_read(b->numbers)};
    /* Twice the margin is safe from any rounding of the gap. */
    oc_aabb first = oc_place_aabb(&matrices[0], meshes[0]->vertex_bounds),
            second = oc_place_aabb(&matrices[1], meshes[1]->vertex_bounds);
    if (!oc_aabbs_overlap(oc_aabb_grown(first, 2 * margin), second)) Py_RETURN_FALSE;

    oc_body bodies[2];
    for (int i = 0; i < 2; i++)
        oc_body_place(&bodies[i], meshes[i], &matrices[i], 0);
    oc_call call;
    bool is_hit = oc_bodies_collide(&bodies[0], &bodies[1], margin, oc_call_begin(&call));
    return oc_call_end(&call) ? PyBool_FromLong(is_hit) : NULL;
}

PyMethodDef oc_placement_functions[] = {
    OC_FAST_FUNCTION("placed", placed),
    OC_FAST_FUNCTION("placements_collide", placements_collide),
    {NULL, NULL, 0, NULL},
};
