#include "python/capsules.h"

#include "python/call.h"
#include "python/pushes.h"
#include "query/push_out.h"
#include "query/sweeps.h"

/* Fewer shapes than this do not repay a trial. A trial takes one in so many of the rest. */
#define FEWEST_TO_GATHER 8
#define SHAPES_PER_SAMPLE 32

bool oc_read_capsules(oc_capsule_inputs *c, PyObject *const *arguments, oc_batch_size *size) {
    PyObject *starts, *ends = NULL;
    return (c->group = oc_read_still_target(arguments[0])) &&
           PyArg_UnpackTuple(arguments[1], "axes", 1, 2, &starts, &ends) &&
           oc_read_input(&c->starts, starts, ends ? "starts" : "centers", OC_POINTS, size) &&
           (!ends || oc_read_input(&c->ends, ends, "ends", OC_POINTS, size)) &&
           oc_read_input(&c->radii, arguments[2], "radii", OC_LENGTHS, size);
}

PyObject *oc_release_capsules(oc_capsule_inputs *c, PyObject *result) {
    Py_XDECREF((PyObject *)c->starts.array);
    Py_XDECREF((PyObject *)c->ends.array);
    Py_XDECREF((PyObject *)c->radii.array);
    Py_XDECREF((PyObject *)c->moves.array);
    return result;
}

typedef struct {
    oc_capsule_inputs shapes;
    int toward;
    bool gathers;
} pushes;

static void answer_push(const void *context, const oc_job *job) {
    const pushes *c = context;
    oc_capsule shapes[OC_STREAM_SIZE];
    for (size_t i = 0; i < job->count; i++)
        shapes[i] = oc_capsule_at(&c->shapes, job->index + i);
    oc_contact_scope scope = {c->shapes.group, c->toward == 0, job->scratch, job->worker};
    if (job->count) oc_push_out(&scope, shapes, job->count, c->gathers, job->record);
}

/* Tries a sample that is spread over the batch. Returns false with an exception set. */
static bool choose_path(pushes *c, oc_batch_size size) {
    if (!size.set_by || size.count < FEWEST_TO_GATHER) return true;
    size_t count = (size.count + SHAPES_PER_SAMPLE - 1) / SHAPES_PER_SAMPLE;
    if (count > OC_STREAM_SIZE) count = OC_STREAM_SIZE;
    size_t step = size.count / count;
    oc_capsule sample[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++)
        sample[i] = oc_capsule_at(&c->shapes, i * step);
    oc_call call;
    c->gathers = oc_gathering_pays(c->shapes.group, sample, count, step, oc_call_begin(&call));
    return oc_call_end(&call);
}

static PyObject *push_out(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_push, &oc_push_layout, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    pushes c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 4) && oc_read_capsules(&c.shapes, arguments, &size) &&
                   oc_read_choice(&c.toward, arguments[3], "toward", oc_toward_names) &&
                   choose_path(&c, size);
    return oc_release_capsules(&c.shapes, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

static void answer_contacts(const void *context, const oc_job *job) {
    const oc_capsule_inputs *c = context;
    oc_capsule shape = oc_capsule_at(c, job->index);
    oc_list_contacts(c->group, &shape, (int64_t)job->index, job->rows, job->worker);
}

static PyObject *contacts(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_contacts, .rows = &oc_contact_layout, .grain = 16,
                                   .if_too_many_rows = "pass fewer shapes at once"};
    oc_capsule_inputs c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 3) && oc_read_capsules(&c, arguments, &size);
    return oc_release_capsules(&c, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

static void answer_sweep(const void *context, const oc_job *job) {
    const oc_capsule_inputs *c = context;
    oc_capsule shape = oc_capsule_at(c, job->index);
    oc_vec move = oc_point_at(&c->moves, job->index);
    *(oc_sweep_hit *)job->record =
        oc_sweep_capsule(c->group, &shape, move, job->scratch, job->worker);
}

static PyObject *sweep(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_sweep_hit),
                                      {{"hit", OC_FLAG, offsetof(oc_sweep_hit, hit)},
                                       {"time", OC_NUMBER, offsetof(oc_sweep_hit, impact.time)},
                                       {"point", OC_VECTOR, offsetof(oc_sweep_hit, impact.point)},
                                       {"normal", OC_VECTOR, offsetof(oc_sweep_hit, impact.normal)},
                                       OC_FACE_FIELDS(oc_sweep_hit, id)}};
    static const oc_query query = {answer_sweep, &records, .grain = 16};
    oc_capsule_inputs c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 4) && oc_read_capsules(&c, arguments, &size) &&
                   oc_read_input(&c.moves, arguments[3], "moves", OC_POINTS, &size);
    return oc_release_capsules(&c, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

PyMethodDef oc_capsule_functions[] = {
    OC_FAST_FUNCTION("push_out", push_out),
    OC_FAST_FUNCTION("contacts", contacts),
    OC_FAST_FUNCTION("sweep", sweep),
    {NULL, NULL, 0, NULL},
};
