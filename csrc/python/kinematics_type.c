#include "python/kinematics_type.h"

#include "base/memory.h"
#include "motion/step.h"
#include "python/matrices.h"
#include "python/mesh_type.h"

/* The bound on a speed's rounding holds up to this depth. */
#define MAX_DEPTH (1 << 18)
#define MAX_MIMIC_TERM 1e6

typedef struct {
    PyObject ob_base;
    PyObject *owners; /* a list of the stacks and meshes */
    oc_joint *joints;
    oc_part *parts;
    oc_part_pair *pairs;
    oc_kinematics kinematics;
} kinematics_object;

static PyObject *kinematics_type;

static bool check_steps(const oc_matrices *poses, PyObject *name) {
    static const char *const causes[] = {
        [OC_CHANGES_SHAPE] = "changes its scale or shear from pose %zu to %zu, but can only move "
                             "and turn within a step",
        [OC_CHANGES_HAND] = "is mirrored at only one of poses %zu and %zu, but can only move and "
                            "turn within a step",
        [OC_HALF_TURN] = "makes half a turn from pose %zu to %zu, which could be either way round: "
                         "add a pose between them"};
    for (size_t i = 0; i + 1 < poses->count; i++) {
        if (!oc_python_pass(i)) return false;
        oc_matrix start = oc_matrix_read(poses->numbers + 16 * i),
                  end = oc_matrix_read(poses->numbers + 16 * (i + 1));
        oc_step_fault fault = oc_motion_between(&start, &end, &(oc_frame_motion){0});
        if (fault == OC_GOOD_STEP) continue;
        PyObject *cause = PyUnicode_FromFormat(causes[fault], i, i + 1);
        if (cause) PyErr_Format(PyExc_ValueError, "%R %U.", name, cause);
        Py_XDECREF(cause);
        return false;
    }
    return true;
}

static bool read_placement(kinematics_object *self, oc_joint *joint, PyObject *matrix,
                           PyObject *name) {
    oc_matrices m = {0};
    bool is_read = oc_read_matrices(&m, matrix, "matrix", false) &&
                   (!m.is_stack || PyList_Append(self->owners, (PyObject *)m.array) == 0);
    if (is_read && !m.is_stack) joint->origin = oc_matrix_read(m.numbers);
    Py_XDECREF((PyObject *)m.array);
    if (!is_read || !m.is_stack) return is_read;
    joint->kind = OC_POSED;
    joint->poses = m.numbers;
    size_t *count = &self->kinematics.pose_count;
    if (*count == SIZE_MAX) *count = m.count;
    return (*count == m.count || oc_raise(PyExc_ValueError, "stacks must be of equal length")) &&
           check_steps(&m, name);
}

/* (name, parent, matrix, kind, axis, column, multiplier, offset) */
static bool read_frame(kinematics_object *self, size_t number, PyObject *frame) {
    static const char *const kinds[] = {[OC_FIXED] = "fixed",
                                        [OC_REVOLUTE] = "revolute",
                                        [OC_PRISMATIC] = "prismatic",
                                        [OC_BASE] = "base",
                                        NULL};
    oc_joint *j = &self->joints[number];
    PyObject *name, *matrix, *kind_name;
    int kind;
    if (!PyArg_Parse(frame, "(OiOO(ddd)idd)", &name, &j->parent, &matrix, &kind_name, &j->axis.x,
                     &j->axis.y, &j->axis.z, &j->column, &j->multiplier, &j->offset) ||
        !oc_read_choice(&kind, kind_name, "kind", kinds))
        return false;
    j->kind = (oc_joint_kind)kind;
    bool has_column = kind == OC_REVOLUTE || kind == OC_PRISMATIC;
    if (j->parent < -1 || j->parent >= (int64_t)number ||
        !(fabs(oc_length(j->axis) - 1) < 0x1p-48) ||
        (has_column && (size_t)j->column >= self->kinematics.tree.column_count))
        return oc_raise(PyExc_ValueError, "frame %lld has a bad parent, axis or column",
                        (long long)number);
    if (!(fabs(j->multiplier) <= MAX_MIMIC_TERM && fabs(j->offset) <= MAX_MIMIC_TERM)) {
        PyErr_Format(PyExc_ValueError, "%R has a multiplier or an offset beyond the limit of 1e6",
                     name);
        return false;
    }
    j->depth = j->parent < 0 ? 1 : self->joints[j->parent].depth + 1;
    return (j->depth <= MAX_DEPTH ||
            oc_raise(PyExc_ValueError, "the hierarchy is deeper than the limit of %d",
                     MAX_DEPTH)) &&
           read_placement(self, j, matrix, name);
}

/* (mesh, frame, object) */
static bool read_part(kinematics_object *self, size_t number, PyObject *item) {
    oc_part *part = &self->parts[number];
    PyObject *mesh;
    int object;
    if (!PyArg_Parse(item, "(Oii)", &mesh, &part->frame, &object) ||
        !(part->mesh = oc_mesh_from_python(mesh)) || PyList_Append(self->owners, mesh) < 0)
        return false;
    part->object = object;
    return (part->mesh->face_count && (size_t)part->frame < self->kinematics.tree.frame_count &&
            object > (number ? part[-1].object : -1)) ||
           oc_raise(PyExc_ValueError, "part %lld has no face, or a bad frame or object",
                    (long long)number);
}

static bool read_each(kinematics_object *self, PyObject *tuple,
                      bool read(kinematics_object *, size_t, PyObject *)) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        if (!(PyTuple_Check(item) || oc_raise(PyExc_TypeError, "expected a tuple")) ||
            !oc_python_pass((size_t)i) || !read(self, (size_t)i, item))
            return false;
    }
    return true;
}

/* Two numbers of parts for each pair, one after another. */
static bool read_pairs(kinematics_object *self, PyObject *pairs) {
    oc_kinematic_tree *tree = &self->kinematics.tree;
    PyArrayObject *array = oc_integer_array(pairs);
    if (!array) return false;
    const int64_t *ends = PyArray_DATA(array);
    tree->pair_count = (size_t)PyArray_SIZE(array) / 2;
    tree->pairs = self->pairs = oc_allocate(tree->pair_count + 1, sizeof(oc_part_pair));
    bool is_read = self->pairs || PyErr_NoMemory();
    for (size_t i = 0; is_read && i < tree->pair_count; i++, ends += 2) {
        is_read = (0 <= ends[0] && ends[0] < ends[1] && ends[1] < (int64_t)tree->part_count) ||
                  oc_raise(PyExc_ValueError, "pair %lld is out of range", (long long)i);
        self->pairs[i] = (oc_part_pair){(int32_t)ends[0], (int32_t)ends[1]};
    }
    Py_DECREF(array);
    return is_read;
}

/* (joint names, frames, parts, pairs or None), of which the first three are tuples. */
static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *names, *frames, *parts, *pairs;
    if (!PyArg_ParseTuple(arguments, "O!O!O!O", &PyTuple_Type, &names, &PyTuple_Type, &frames,
                          &PyTuple_Type, &parts, &pairs))
        return NULL;
    if (PyTuple_Size(names) > OC_MAX_JOINTS)
        return PyErr_Format(PyExc_ValueError,
                            "the robot has %zd joints that move, and the limit is %d",
                            PyTuple_Size(names), OC_MAX_JOINTS);
    kinematics_object *self = (kinematics_object *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    size_t frame_count = (size_t)PyTuple_Size(frames), part_count = (size_t)PyTuple_Size(parts);
    self->owners = PyList_New(0);
    self->joints = oc_allocate_zeroed(frame_count + 1, sizeof(oc_joint));
    self->parts = oc_allocate(part_count + 1, sizeof(oc_part));
    self->kinematics = (oc_kinematics){
        {self->joints, frame_count, (size_t)PyTuple_Size(names), self->parts, part_count, NULL, 0},
        SIZE_MAX,
        Py_NewRef(names)};
    bool is_read = self->owners && ((self->joints && self->parts) || PyErr_NoMemory()) &&
                   read_each(self, frames, read_frame) && read_each(self, parts, read_part) &&
                   (pairs == Py_None || read_pairs(self, pairs));
    if (!is_read) Py_CLEAR(self);
    return (PyObject *)self;
}

static void destroy(PyObject *object) {
    kinematics_object *self = (kinematics_object *)object;
    PyObject *type = (PyObject *)Py_TYPE(object);
    oc_free(self->joints);
    oc_free(self->parts);
    oc_free(self->pairs);
    Py_XDECREF(self->owners);
    Py_XDECREF(self->kinematics.joint_names);
    PyObject_Free(self);
    Py_DECREF(type);
}

bool oc_add_kinematics_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_new, (void *)create}, {Py_tp_dealloc, (void *)destroy}, {0}};
    kinematics_type = PyType_FromSpec(&(PyType_Spec){
        "octcollide._core.Kinematics", sizeof(kinematics_object), 0, Py_TPFLAGS_DEFAULT, slots});
    return kinematics_type && PyModule_AddObjectRef(module, "Kinematics", kinematics_type) == 0;
}

const oc_kinematics *oc_kinematics_from_python(PyObject *object) {
    if (Py_IS_TYPE(object, (PyTypeObject *)kinematics_type))
        return &((kinematics_object *)object)->kinematics;
    oc_raise(PyExc_TypeError, "expected a _core.Kinematics");
    return NULL;
}
