#include "python/pushes.h"

#include "character/controller.h"
#include "python/call.h"
#include "query/push_out.h"
#include "query/sweeps.h"

/* Fewer shapes than this do not repay a trial. A trial takes one in so many of the rest. */
#define FEWEST_TO_GATHER 8
#define SHAPES_PER_SAMPLE 32

typedef struct {
    const oc_group *group;
    oc_input starts, ends, radii, moves;
    int toward;
    bool gathers;
} capsules;

OC_INLINE oc_capsule capsule_at(const capsules *c, size_t i) {
    const oc_input *ends = c->ends.array ? &c->ends : &c->starts;
    return (oc_capsule){{oc_point_at(&c->starts, i), oc_point_at(ends, i)},
                        oc_length_at(&c->radii, i)};
}

/* (target, (centers,) or (starts, ends), radii) */
static bool read_capsules(capsules *c, PyObject *const *arguments, oc_batch_size *size) {
    PyObject *starts, *ends = NULL;
    return (c->group = oc_read_still_target(arguments[0])) &&
           PyArg_UnpackTuple(arguments[1], "axes", 1, 2, &starts, &ends) &&
           oc_read_input(&c->starts, starts, ends ? "starts" : "centers", OC_POINTS, size) &&
           (!ends || oc_read_input(&c->ends, ends, "ends", OC_POINTS, size)) &&
           oc_read_input(&c->radii, arguments[2], "radii", OC_LENGTHS, size);
}

static PyObject *release(capsules *c, PyObject *result) {
    Py_XDECREF((PyObject *)c->starts.array);
    Py_XDECREF((PyObject *)c->ends.array);
    Py_XDECREF((PyObject *)c->radii.array);
    Py_XDECREF((PyObject *)c->moves.array);
    return result;
}

static void answer_push(const void *context, const oc_job *job) {
    const capsules *c = context;
    oc_capsule shapes[OC_STREAM_SIZE];
    for (size_t i = 0; i < job->count; i++)
        shapes[i] = capsule_at(c, job->index + i);
    oc_contact_scope scope = {c->group, c->toward == 0, job->scratch, job->worker};
    if (job->count) oc_push_out(&scope, shapes, job->count, c->gathers, job->record);
}

/* Tries a sample that is spread over the batch. Returns false with an exception set. */
static bool choose_path(capsules *c, oc_batch_size size) {
    if (!size.set_by || size.count < FEWEST_TO_GATHER) return true;
    size_t count = (size.count + SHAPES_PER_SAMPLE - 1) / SHAPES_PER_SAMPLE;
    if (count > OC_STREAM_SIZE) count = OC_STREAM_SIZE;
    size_t step = size.count / count;
    oc_capsule sample[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++)
        sample[i] = capsule_at(c, i * step);
    oc_call call;
    c->gathers = oc_gathering_pays(c->group, sample, count, step, oc_call_begin(&call));
    return oc_call_end(&call);
}

static PyObject *push_out(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_push, &oc_push_layout, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    capsules c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 4) && read_capsules(&c, arguments, &size) &&
                   oc_read_choice(&c.toward, arguments[3], "toward", oc_toward_names) &&
                   choose_path(&c, size);
    return release(&c, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

static void answer_contacts(const void *context, const oc_job *job) {
    const capsules *c = context;
    oc_capsule shape = capsule_at(c, job->index);
    oc_list_contacts(c->group, &shape, (int64_t)job->index, job->rows, job->worker);
}

static PyObject *contacts(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_contacts, .rows = &oc_contact_layout, .grain = 16,
                                   .if_too_many_rows = "pass fewer shapes at once"};
    capsules c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 3) && read_capsules(&c, arguments, &size);
    return release(&c, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

static void answer_sweep(const void *context, const oc_job *job) {
    const capsules *c = context;
    oc_capsule shape = capsule_at(c, job->index);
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
    capsules c = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 4) && read_capsules(&c, arguments, &size) &&
                   oc_read_input(&c.moves, arguments[3], "moves", OC_POINTS, &size);
    return release(&c, is_read ? oc_run_batch(&query, &c, size) : NULL);
}

typedef struct {
    capsules shapes;
    oc_input ups, slope_cosines, step_heights, snaps;
} characters;

static void answer_move(const void *context, const oc_job *job) {
    const characters *c = context;
    size_t i = job->index;
    oc_character character = {.shape = capsule_at(&c->shapes, i),
                              .move = oc_point_at(&c->shapes.moves, i),
                              .up = oc_direction_at(&c->ups, i),
                              .max_slope_cosine = oc_min(oc_length_at(&c->slope_cosines, i), 1),
                              .step_height = oc_length_at(&c->step_heights, i),
                              .snap = oc_length_at(&c->snaps, i)};
    *(oc_character_move *)job->record =
        oc_move_character(c->shapes.group, &character, job->scratch, job->worker);
}

/* (target, axes, radii, moves, up, cosines of the steepest slopes, step heights, snaps) */
static PyObject *move_capsules(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {
        sizeof(oc_character_move),
        {{"move", OC_VECTOR, offsetof(oc_character_move, move)},
         {"hit", OC_FLAG, offsetof(oc_character_move, hit)},
         {"resolved", OC_FLAG, offsetof(oc_character_move, resolved)},
         {"grounded", OC_FLAG, offsetof(oc_character_move, grounded)},
         {"ground_normal", OC_VECTOR, offsetof(oc_character_move, ground_normal)},
         {"ground_object", OC_INDEX, offsetof(oc_character_move, ground_object)}}};
    static const oc_query query = {answer_move, &records, .grain = 16};
    characters c = {0};
    oc_batch_size size = {0};
    bool is_read =
        oc_expect_arguments(count, 8) && read_capsules(&c.shapes, arguments, &size) &&
        oc_read_input(&c.shapes.moves, arguments[3], "moves", OC_POINTS, &size) &&
        oc_read_input(&c.ups, arguments[4], "up", OC_DIRECTIONS, &size) &&
        oc_read_input(&c.slope_cosines, arguments[5], "max_slope_degrees", OC_LENGTHS, &size) &&
        oc_read_input(&c.step_heights, arguments[6], "step_height", OC_LENGTHS, &size) &&
        oc_read_input(&c.snaps, arguments[7], "snap", OC_LENGTHS, &size);
    PyObject *result = is_read ? oc_run_batch(&query, &c, size) : NULL;
    Py_XDECREF((PyObject *)c.ups.array);
    Py_XDECREF((PyObject *)c.slope_cosines.array);
    Py_XDECREF((PyObject *)c.step_heights.array);
    Py_XDECREF((PyObject *)c.snaps.array);
    return release(&c.shapes, result);
}

PyMethodDef oc_capsule_functions[] = {
    OC_FAST_FUNCTION("push_out", push_out),
    OC_FAST_FUNCTION("contacts", contacts),
    OC_FAST_FUNCTION("sweep", sweep),
    OC_FAST_FUNCTION("move_capsules", move_capsules),
    {NULL, NULL, 0, NULL},
};
