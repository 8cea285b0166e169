#include "python/pair_filter_type.h"

#include "python/batch.h"
#include "python/target_type.h"

typedef struct {
    PyObject ob_base;
    PyArrayObject *starts, *anchors, *partners, *ranks;
    oc_pair_filter filter;
} filter_object;

static PyObject *filter_type;

static bool is_within(const int64_t *numbers, npy_intp count, int64_t end) {
    for (npy_intp i = 0; i < count; i++)
        if (numbers[i] < 0 || numbers[i] >= end) return false;
    return true;
}

static bool set_filter(filter_object *self) {
    npy_intp count = PyArray_SIZE(self->starts) - 1, anchor_count = PyArray_SIZE(self->anchors);
    oc_pair_filter *f = &self->filter;
    *f = (oc_pair_filter){count,
                          PyArray_DATA(self->starts),
                          PyArray_DATA(self->anchors),
                          PyArray_DATA(self->partners),
                          PyArray_DATA(self->ranks),
                          (size_t)PyArray_SIZE(self->partners)};
    return (count >= 0 && PyArray_SIZE(self->ranks) == PyArray_SIZE(self->partners) &&
            is_within(f->starts, count + 1, anchor_count + 1) &&
            is_within(f->anchors, anchor_count, INT64_MAX / (count + 1))) ||
           oc_raise(PyExc_ValueError, "the starts, the anchors or the ranks are out of range");
}

/* (starts, anchors, partners, ranks) */
static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *starts, *anchors, *partners, *ranks;
    if (!PyArg_UnpackTuple(arguments, "PairFilter", 4, 4, &starts, &anchors, &partners, &ranks))
        return NULL;
    filter_object *self = (filter_object *)PyType_GenericAlloc(type, 0);
    if (self && !((self->starts = oc_integer_array(starts)) &&
                  (self->anchors = oc_integer_array(anchors)) &&
                  (self->partners = oc_integer_array(partners)) &&
                  (self->ranks = oc_integer_array(ranks)) && set_filter(self)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void destroy(PyObject *object) {
    filter_object *self = (filter_object *)object;
    PyObject *type = (PyObject *)Py_TYPE(object);
    Py_XDECREF((PyObject *)self->starts);
    Py_XDECREF((PyObject *)self->anchors);
    Py_XDECREF((PyObject *)self->partners);
    Py_XDECREF((PyObject *)self->ranks);
    PyObject_Free(self);
    Py_DECREF(type);
}

typedef struct {
    const oc_pair_filter *filter;
    const int64_t *a, *b;
} listed_pairs;

static void answer_ranks(const void *context, const oc_job *job) {
    const listed_pairs *p = context;
    for (size_t i = 0; i < job->count; i++)
        ((int64_t *)job->record)[i] =
            oc_pair_rank(p->filter, p->a[job->index + i], p->b[job->index + i]);
}

/* (a, b) */
static PyObject *ranks_of(PyObject *object, PyObject *const *arguments, Py_ssize_t count) {
    static const oc_layout records = {sizeof(int64_t), {{"rank", OC_INDEX, 0}}};
    static const oc_query query = {answer_ranks, &records, .grain = 1024, .takes_grains = true};
    PyArrayObject *a = oc_expect_arguments(count, 2) ? oc_integer_array(arguments[0]) : NULL;
    PyArrayObject *b = a ? oc_integer_array(arguments[1]) : NULL;
    PyObject *result = NULL;
    if (b && (PyArray_SIZE(a) == PyArray_SIZE(b) ||
              oc_raise(PyExc_ValueError, "the columns must be of equal length"))) {
        listed_pairs pairs = {&((filter_object *)object)->filter, PyArray_DATA(a), PyArray_DATA(b)};
        result = oc_run_batch(&query, &pairs, (oc_batch_size){"pairs", (size_t)PyArray_SIZE(a)});
    }
    Py_XDECREF((PyObject *)a);
    Py_XDECREF((PyObject *)b);
    return result;
}

bool oc_add_pair_filter_type(PyObject *module) {
    static PyMethodDef methods[] = {OC_FAST_FUNCTION("ranks_of", ranks_of), {0}};
    PyType_Slot slots[] = {{Py_tp_new, (void *)create},
                           {Py_tp_dealloc, (void *)destroy},
                           {Py_tp_methods, methods},
                           {0}};
    filter_type = PyType_FromSpec(&(PyType_Spec){
        "octcollide._core.PairFilter", sizeof(filter_object), 0, Py_TPFLAGS_DEFAULT, slots});
    return filter_type && PyModule_AddObjectRef(module, "PairFilter", filter_type) == 0;
}

bool oc_read_pair_filter(const oc_pair_filter **filter, PyObject *object) {
    *filter =
        Py_IS_TYPE(object, (PyTypeObject *)filter_type) ? &((filter_object *)object)->filter : NULL;
    return *filter || object == Py_None ||
           oc_raise(PyExc_TypeError, "expected a _core.PairFilter or None");
}

bool oc_read_target_pairs(oc_target_pairs *pairs, PyObject *const *arguments,
                          oc_batch_size *poses) {
    bool is_one_set = arguments[1] == Py_None;
    PyObject *both[] = {arguments[0], arguments[!is_one_set]};
    if (!oc_read_target_pair(&pairs->a, &pairs->b, both, poses)) return false;
    if (is_one_set) pairs->b = NULL;
    return oc_read_pair_filter(&pairs->filter, arguments[2]);
}
