#include "python/target_type.h"

#include "base/memory.h"
#include "python/call.h"
#include "python/matrices.h"
#include "python/mesh_type.h"

/* Placing fewer objects than this takes less time than handing over the GIL. */
#define MANY_OBJECTS 64

typedef struct {
    PyObject ob_base;
    PyObject *owners;  /* a tuple of each object's mesh and matrix array */
    PyObject *earlier; /* the target that this one revises, or NULL */
    int64_t *numbers;  /* of its objects, if it revises one */
    oc_object *objects;
    oc_target target;
    Py_ssize_t first_mover; /* -1 if there is no stack */
    size_t pose_count;
} target_object;

static PyObject *target_type;

/* How an error calls one of the matrices of an object. `names` may be None. */
static PyObject *describe_matrix(PyObject *names, Py_ssize_t object, npy_intp pose) {
    oc_text matrix = oc_describe_row(names == Py_None ? "matrix" : "world_matrix", pose);
    if (names == Py_None) return PyUnicode_FromString(matrix.text);
    PyObject *name = PySequence_GetItem(names, object);
    PyObject *text = name ? PyUnicode_FromFormat("%s of %R", matrix.text, name) : NULL;
    Py_XDECREF(name);
    return text;
}

/* A product of good matrices can still be a bad one. */
static bool check_poses(const oc_object *object, size_t count, PyObject *names, Py_ssize_t number) {
    for (size_t pose = 0; object->mesh->vertex_count && pose < count; pose++) {
        if (!oc_python_pass(pose)) return false;
        oc_matrix m = oc_object_matrix(object, pose);
        bool is_near = oc_placed_magnitude(&m, object->mesh->vertex_bounds) <= OC_COORDINATE_LIMIT;
        if (is_near && !oc_is_singular(&m.linear)) continue;
        PyObject *what = describe_matrix(names, number, object->moves ? (npy_intp)pose : -1);
        if (what)
            PyErr_Format(PyExc_ValueError, "%U %s", what,
                         is_near ? "is singular, but must be invertible"
                                 : "places the mesh beyond the limit of 1e40 in magnitude");
        Py_XDECREF(what);
        return false;
    }
    return true;
}

static bool join_stack(target_object *self, size_t count, PyObject *names, Py_ssize_t number) {
    if (self->first_mover < 0) {
        self->first_mover = number;
        self->pose_count = count;
    }
    if (count == self->pose_count) return true;
    PyObject *first = describe_matrix(names, self->first_mover, -1);
    PyObject *second = first ? describe_matrix(names, number, -1) : NULL;
    if (second)
        PyErr_Format(PyExc_ValueError,
                     "%U has %zu poses but %U has %zu: stacks must be of equal length", first,
                     self->pose_count, second, count);
    Py_XDECREF(first);
    Py_XDECREF(second);
    return false;
}

static bool read_object(target_object *self, Py_ssize_t number, PyObject *meshes,
                        PyObject *matrices, PyObject *names) {
    PyObject *owner = PySequence_GetItem(meshes, number);
    if (!owner || PyTuple_SetItem(self->owners, 2 * number, owner) < 0) return false;
    const oc_mesh *mesh = oc_mesh_from_python(owner);
    PyObject *matrix = mesh ? PySequence_GetItem(matrices, number) : NULL;
    oc_matrices m = {0};
    bool is_read = matrix && oc_read_matrices(&m, matrix, "matrix", false);
    Py_XDECREF(matrix);
    if (m.array) PyTuple_SetItem(self->owners, 2 * number + 1, (PyObject *)m.array);
    if (!is_read) return false;
    self->objects[number] = (oc_object){mesh, m.numbers, m.is_stack};
    return (!m.is_stack || join_stack(self, m.count, names, number)) &&
           check_poses(&self->objects[number], m.count, names, number);
}

static bool build_with(target_object *self, size_t count, oc_worker *worker) {
    if (!self->earlier) return oc_target_build(&self->target, self->objects, count, worker);
    return oc_target_revise(&self->target, &((target_object *)self->earlier)->target,
                            (oc_numbers){self->numbers, count}, self->objects, worker);
}

static bool build(target_object *self, size_t count) {
    if (count < MANY_OBJECTS) {
        oc_worker worker = oc_worker_start(1, NULL, NULL);
        return build_with(self, count, &worker) || PyErr_NoMemory();
    }
    oc_call call;
    build_with(self, count, oc_call_begin(&call));
    return oc_call_end(&call);
}

/* Gives a target that has its objects, and is yet to be built. */
static target_object *read_objects(PyTypeObject *type, Py_ssize_t count, PyObject *meshes,
                                   PyObject *matrices, PyObject *names) {
    target_object *self = count < 0 ? NULL : (target_object *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->first_mover = -1;
    self->owners = PyTuple_New(2 * count);
    self->objects = oc_allocate((size_t)count, sizeof(oc_object));
    bool is_read = self->owners && (self->objects || PyErr_NoMemory());
    for (Py_ssize_t i = 0; is_read && i < count; i++)
        is_read = (i % MANY_OBJECTS != MANY_OBJECTS - 1 || PyErr_CheckSignals() == 0) &&
                  read_object(self, i, meshes, matrices, names);
    if (!is_read) Py_CLEAR(self);
    return self;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *meshes, *matrices, *names = Py_None;
    if (!PyArg_UnpackTuple(arguments, "Target", 2, 3, &meshes, &matrices, &names)) return NULL;
    Py_ssize_t count = PySequence_Size(meshes);
    target_object *self = read_objects(type, count, meshes, matrices, names);
    if (self && !build(self, (size_t)count)) Py_CLEAR(self);
    return (PyObject *)self;
}

static bool read_numbers(target_object *self, Py_ssize_t count, PyObject *numbers,
                         const oc_target *earlier) {
    self->numbers = oc_allocate((size_t)count, sizeof(int64_t));
    if (!self->numbers) return PyErr_NoMemory();
    int64_t least = 0, end = (int64_t)earlier->object_count;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = oc_python_pass((size_t)i) ? PySequence_GetItem(numbers, i) : NULL;
        int64_t number = item ? PyLong_AsLongLong(item) : -1;
        Py_XDECREF(item);
        if (PyErr_Occurred()) return false;
        if (number < least || (number > end && number > least))
            return oc_raise(PyExc_ValueError, "numbers must rise, with no gap past the end");
        if (self->objects[i].moves ||
            (number < end && oc_target_object(earlier, (size_t)number)->moves))
            return oc_raise(PyExc_ValueError, "an object with a stack of poses cannot be revised");
        self->numbers[i] = number;
        least = number + 1;
    }
    return true;
}

/* (numbers, meshes, matrices, names) */
static PyObject *revised(PyObject *object, PyObject *arguments) {
    const target_object *earlier = (const target_object *)object;
    PyObject *numbers, *meshes, *matrices, *names;
    if (!PyArg_UnpackTuple(arguments, "revised", 4, 4, &numbers, &meshes, &matrices, &names))
        return NULL;
    if (oc_layer_count(&earlier->target.still) == OC_MAX_LAYERS) {
        oc_raise(PyExc_ValueError, "the target has too many layers to be revised again");
        return NULL;
    }
    Py_ssize_t count = PySequence_Size(numbers);
    target_object *self = read_objects(Py_TYPE(object), count, meshes, matrices, names);
    if (!self) return NULL;
    self->earlier = Py_NewRef(object);
    self->first_mover = earlier->first_mover;
    self->pose_count = earlier->pose_count;
    if (!read_numbers(self, count, numbers, &earlier->target) || !build(self, (size_t)count))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void destroy(PyObject *object) {
    target_object *self = (target_object *)object;
    PyObject *type = (PyObject *)Py_TYPE(object);
    oc_target_free(&self->target);
    oc_free(self->objects);
    oc_free(self->numbers);
    Py_XDECREF(self->owners);
    Py_XDECREF(self->earlier);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *pose_count(PyObject *object, void *closure) {
    (void)closure;
    const target_object *self = (const target_object *)object;
    return self->first_mover < 0 ? Py_NewRef(Py_None) : PyLong_FromSize_t(self->pose_count);
}

bool oc_add_target_type(PyObject *module) {
    static PyGetSetDef attributes[] = {{"pose_count", pose_count, NULL, NULL, NULL}, {0}};
    static PyMethodDef methods[] = {{"revised", revised, METH_VARARGS, NULL}, {0}};
    PyType_Slot slots[] = {{Py_tp_new, (void *)create},
                           {Py_tp_dealloc, (void *)destroy},
                           {Py_tp_getset, attributes},
                           {Py_tp_methods, methods},
                           {0}};
    target_type = PyType_FromSpec(&(PyType_Spec){"octcollide._core.Target", sizeof(target_object),
                                                 0, Py_TPFLAGS_DEFAULT, slots});
    return target_type && PyModule_AddObjectRef(module, "Target", target_type) == 0;
}

static const target_object *target_from_python(PyObject *object) {
    if (Py_IS_TYPE(object, (PyTypeObject *)target_type)) return (const target_object *)object;
    oc_raise(PyExc_TypeError, "expected a _core.Target");
    return NULL;
}

const oc_group *oc_read_still_target(PyObject *object) {
    const target_object *self = target_from_python(object);
    if (!self) return NULL;
    if (self->first_mover < 0) return &self->target.still;
    oc_raise(PyExc_ValueError,
             "target has a stack of %lld poses, but this query takes one: pass "
             "scene.at_pose(i) or mesh.at(matrices[i])",
             (long long)self->pose_count);
    return NULL;
}

bool oc_read_optional_target(const oc_target **target, PyObject *object, const char *name,
                             oc_batch_size *poses) {
    *target = NULL;
    if (object == Py_None) return true;
    const target_object *self = target_from_python(object);
    if (!self) return false;
    *target = &self->target;
    return self->first_mover < 0 || oc_join_batch(poses, name, self->pose_count);
}

bool oc_read_target_pair(const oc_target **a, const oc_target **b, PyObject *const *arguments,
                         oc_batch_size *poses) {
    const target_object *first = target_from_python(arguments[0]);
    const target_object *second = first ? target_from_python(arguments[1]) : NULL;
    if (!second) return false;
    *a = &first->target;
    *b = &second->target;
    *poses = first->first_mover >= 0    ? (oc_batch_size){"a", first->pose_count}
             : second->first_mover >= 0 ? (oc_batch_size){"b", second->pose_count}
                                        : (oc_batch_size){NULL, 1};
    return second->first_mover < 0 || second->pose_count == poses->count ||
           oc_raise(PyExc_ValueError,
                    "a has %lld poses but b has %lld: stacks must be of equal length",
                    (long long)first->pose_count, (long long)second->pose_count);
}
