#include "python/pushes.h"

#include "query/box_contacts.h"
#include "query/box_push_out.h"

typedef struct {
    const oc_group *group;
    oc_input centers, half_sizes, matrices;
    int toward;
} boxes;

/* As oc_point_at, for the upper left of a 4x4 matrix. */
static oc_linear rotation_at(const oc_input *matrices, size_t item) {
    if (!matrices->array) return OC_IDENTITY.linear;
    oc_input rows = {NULL, matrices->numbers + item * matrices->stride, 4};
    oc_linear m = {{oc_point_at(&rows, 0), oc_point_at(&rows, 1), oc_point_at(&rows, 2)}};
    bool is_valid =
        oc_magnitude(oc_apply_to_size(&m, oc_splat(1))) < 2 && fabs(oc_determinant(&m)) > 0.5;
    return is_valid ? m : OC_IDENTITY.linear;
}

static void box_at(oc_turned_box *box, const boxes *b, size_t i) {
    oc_linear rotation = rotation_at(&b->matrices, i);
    oc_turned_box_set(box, oc_point_at(&b->centers, i), oc_abs(oc_point_at(&b->half_sizes, i)),
                      &rotation);
}

/* None, or (the name of the caller's argument, the matrices that `transform` has made of it). */
static bool read_rotations(oc_input *input, PyObject *value, oc_batch_size *size) {
    if (value == Py_None) return true;
    const char *name;
    PyObject *matrices;
    if (!PyArg_ParseTuple(value, "sO", &name, &matrices)) return false;
    PyArrayObject *array = input->array = oc_float_array(matrices, name, false);
    if (!array) return false;
    int last = PyArray_NDIM(array) - 1;
    if (last < 1 || last > 2 || PyArray_DIM(array, last) != 4 || PyArray_DIM(array, last - 1) != 4)
        return oc_raise(PyExc_ValueError,
                        "%s must have shape (4, 4) or (N, 4, 4), but has shape %s", name,
                        oc_describe_shape(array).text);
    input->numbers = PyArray_DATA(array);
    input->stride = last == 2 ? 16 : 0;
    return last == 1 || oc_join_rows(size, name, PyArray_DIM(array, 0));
}

/* (target, centers, half_sizes, rotations) */
static bool read_boxes(boxes *b, PyObject *const *arguments, oc_batch_size *size) {
    return (b->group = oc_read_still_target(arguments[0])) &&
           oc_read_input(&b->centers, arguments[1], "centers", OC_POINTS, size) &&
           oc_read_input(&b->half_sizes, arguments[2], "half_sizes", OC_SIZES, size) &&
           read_rotations(&b->matrices, arguments[3], size);
}

static PyObject *release(boxes *b, PyObject *result) {
    Py_XDECREF((PyObject *)b->centers.array);
    Py_XDECREF((PyObject *)b->half_sizes.array);
    Py_XDECREF((PyObject *)b->matrices.array);
    return result;
}

static void answer_push(const void *context, const oc_job *job) {
    const boxes *b = context;
    oc_contact_scope scope = {b->group, b->toward == 0, job->scratch, job->worker};
    oc_box_memory memory = {0};
    oc_turned_box box;
    bool are_alike = !b->half_sizes.stride && !b->matrices.stride;
    for (size_t i = 0; i < job->count && oc_worker_step(job->worker, 4); i++) {
        if (i > 0 && are_alike) {
            oc_turned_box_move_to(&box, oc_point_at(&b->centers, job->index + i));
        } else {
            box_at(&box, b, job->index + i);
            memory.in_frame.frame = NULL;
        }
        ((oc_push *)job->record)[i] = oc_push_out_box(&scope, &box, &memory);
    }
    oc_free_box_memory(&memory);
}

static PyObject *push_out_boxes(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_push, &oc_push_layout, .grain = 32, .takes_grains = true};
    boxes b = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 5) && read_boxes(&b, arguments, &size) &&
                   oc_read_choice(&b.toward, arguments[4], "toward", oc_toward_names);
    return release(&b, is_read ? oc_run_batch(&query, &b, size) : NULL);
}

static void answer_contacts(const void *context, const oc_job *job) {
    const boxes *b = context;
    oc_turned_box box;
    box_at(&box, b, job->index);
    oc_list_box_contacts(b->group, &box, (int64_t)job->index, job->rows, job->worker);
}

static PyObject *box_contacts(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_contacts, .rows = &oc_contact_layout, .grain = 16,
                                   .if_too_many_rows = "pass fewer boxes at once"};
    boxes b = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 4) && read_boxes(&b, arguments, &size);
    return release(&b, is_read ? oc_run_batch(&query, &b, size) : NULL);
}

PyMethodDef oc_box_functions[] = {
    OC_FAST_FUNCTION("push_out_boxes", push_out_boxes),
    OC_FAST_FUNCTION("box_contacts", box_contacts),
    {NULL, NULL, 0, NULL},
};
