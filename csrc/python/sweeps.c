/* The motion of scenes between poses, and the steps of a continuous check. */
#include "python/sweeps.h"

#include "motion/first_contact.h"
#include "motion/step.h"
#include "python/call.h"
#include "python/configurations.h"
#include "python/pair_filter_type.h"
#include "python/queries.h"

#define CONTACT_FIELDS                                                                             \
    {"hit", OC_FLAG, offsetof(oc_first_contact, is_hit)},                                          \
        {"time", OC_NUMBER, offsetof(oc_first_contact, time)},                                     \
        {"point_a", OC_VECTOR, offsetof(oc_first_contact, point_a)},                               \
        {"point_b", OC_VECTOR, offsetof(oc_first_contact, point_b)},                               \
        {"object_a", OC_INDEX, offsetof(oc_first_contact, object_a)}, {                            \
        "object_b", OC_INDEX, offsetof(oc_first_contact, object_b)                                 \
    }

const oc_layout oc_sweep_layout = {sizeof(oc_first_contact), {CONTACT_FIELDS}};

bool oc_read_resolution(double *resolution, PyObject *value) {
    *resolution = 0;
    if (value == Py_None) return true;
    return oc_read_number(resolution, value, "resolution") &&
           (*resolution > 0 || oc_raise(PyExc_ValueError, "resolution is %s, but must be over 0",
                                        oc_describe_numbers(resolution, 1).text));
}

typedef struct {
    oc_sweep_query query;
    oc_input path;
    size_t step_count;
    oc_first_contact still_contact;
    PyArrayObject *steps, *clearances;
} motion;

/* A tree without stacks has as many poses as its path. The caller releases `m->path.array`. */
static bool read_motion(motion *m, PyObject *tree, PyObject *path) {
    const oc_kinematics *kinematics = oc_kinematics_from_python(tree);
    oc_batch_size poses = {NULL, 1};
    if (!kinematics || !oc_read_positions(&m->path, kinematics, path, "path", &poses) ||
        (kinematics->pose_count != SIZE_MAX &&
         !oc_join_batch(&poses, "the tree", kinematics->pose_count)))
        return false;
    m->query.pairs.tree = &kinematics->tree;
    m->step_count = poses.count ? poses.count - 1 : 0;
    return true;
}

static oc_configuration configuration_at(const motion *m, size_t pose) {
    return oc_configuration_at(&m->path, &(oc_matrices){0}, pose);
}

static void answer_sweep(const void *context, const oc_job *job) {
    const motion *m = context;
    oc_first_contact *found = job->record;
    *found = m->still_contact;
    if (found->is_hit) return;
    oc_configuration start = configuration_at(m, job->index),
                     end = configuration_at(m, job->index + 1);
    *found = oc_find_first_contact(&m->query, &start, &end, job->scratch, job->worker);
    if (found->is_hit) found->object_b -= m->query.pairs.second_side;
}

/* (tree, path, a, b or None, filter or None, margin, resolution) */
static PyObject *sweep_targets(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_sweep, &oc_sweep_layout, .grain = 1};
    motion m = {0};
    oc_target_pairs pairs;
    bool is_read = oc_expect_arguments(count, 7) && read_motion(&m, arguments[0], arguments[1]) &&
                   oc_read_target_pairs(&pairs, arguments + 2, &(oc_batch_size){0}) &&
                   oc_read_length(&m.query.margin, arguments[5], "margin", OC_LENGTHS) &&
                   oc_read_resolution(&m.query.resolution, arguments[6]);
    if (is_read) {
        m.query.pairs = oc_pairs_in_motion(m.query.pairs.tree, &pairs);
        m.query.self_margin = m.query.margin;
        oc_call call;
        m.still_contact = oc_find_still_contact(&pairs, m.query.margin, oc_call_begin(&call));
        is_read = oc_call_end(&call);
    }
    PyObject *result =
        is_read ? oc_run_batch(&query, &m, (oc_batch_size){"steps", m.step_count}) : NULL;
    Py_XDECREF((PyObject *)m.path.array);
    return result;
}

static bool read_steps(motion *m, PyObject *steps) {
    if (!(m->steps = oc_integer_array(steps))) return false;
    for (npy_intp i = 0; i < PyArray_SIZE(m->steps); i++)
        if (((const uint64_t *)PyArray_DATA(m->steps))[i] >= m->step_count)
            return oc_raise(PyExc_ValueError, "row %lld has a step that is out of range",
                            (long long)i);
    return true;
}

/* There is one clearance for each rank of the rules, from 0. */
static bool read_clearances(motion *m, PyObject *rules, PyObject *clearances) {
    oc_sweep_query *q = &m->query;
    if (!oc_read_pair_filter(&q->margin_rules, rules) ||
        !(m->clearances = oc_float_array(clearances, "clearances", true)))
        return false;
    npy_intp count = PyArray_SIZE(m->clearances);
    q->margin_by_rank = PyArray_DATA(m->clearances);
    bool is_valid = count > 0;
    for (npy_intp i = 0; i < count; i++) {
        is_valid &= q->margin_by_rank[i] >= 0 && q->margin_by_rank[i] <= OC_COORDINATE_LIMIT;
        q->margin = q->self_margin = oc_max(q->margin, q->margin_by_rank[i]);
    }
    for (size_t i = 0; q->margin_rules && i < q->margin_rules->partner_count; i++)
        is_valid &= q->margin_rules->ranks[i] < count;
    return is_valid || oc_raise(PyExc_ValueError, "each rank must have a length as its clearance");
}

static void answer_approaches(const void *context, const oc_job *job) {
    const motion *m = context;
    int64_t step = ((const int64_t *)PyArray_DATA(m->steps))[job->index];
    oc_configuration start = configuration_at(m, (size_t)step),
                     end = configuration_at(m, (size_t)step + 1);
    oc_list_approaches(&m->query, &start, &end, step, job->rows, job->scratch, job->worker);
}

/* (tree, path, a, b or None, filter or None, rules or None, clearances, steps) */
static PyObject *approaches(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout rows = {sizeof(oc_first_contact),
                                   {CONTACT_FIELDS,
                                    {"step", OC_INDEX, offsetof(oc_first_contact, step)},
                                    {"distance", OC_NUMBER, offsetof(oc_first_contact, distance)}}};
    static const oc_query query = {answer_approaches, .rows = &rows, .grain = 1,
                                   .if_too_many_rows =
                                       "pass a smaller clearance, or fewer parts or poses"};
    motion m = {0};
    oc_target_pairs pairs;
    PyObject *result = NULL;
    if (oc_expect_arguments(count, 8) && read_motion(&m, arguments[0], arguments[1]) &&
        oc_read_target_pairs(&pairs, arguments + 2, &(oc_batch_size){0}) &&
        read_clearances(&m, arguments[5], arguments[6]) && read_steps(&m, arguments[7])) {
        m.query.pairs = oc_pairs_in_motion(m.query.pairs.tree, &pairs);
        result = oc_run_batch(&query, &m, (oc_batch_size){"steps", (size_t)PyArray_SIZE(m.steps)});
    }
    Py_XDECREF((PyObject *)m.path.array);
    Py_XDECREF((PyObject *)m.steps);
    Py_XDECREF((PyObject *)m.clearances);
    return result;
}

static bool place_parts(const motion *m, size_t number, double time, double *matrices) {
    const oc_kinematic_tree *tree = m->query.pairs.tree;
    oc_configuration start = configuration_at(m, number), end = configuration_at(m, number + 1);
    oc_list scratch = {0};
    oc_step step;
    oc_call call;
    oc_worker *worker = oc_call_begin(&call);
    if (oc_step_start(&step, tree, &start, &end, &scratch, worker)) oc_step_set_time(&step, time);
    for (size_t i = 0; i < tree->part_count && oc_worker_step(worker, 4); i++)
        oc_matrix_write(oc_step_part_now(&step, (int32_t)i)->matrix, matrices + 16 * i);
    oc_list_free(&scratch);
    return oc_call_end(&call);
}

/* (tree, path, time), which counts poses. Gives the world matrix of each of the tree's parts. */
static PyObject *matrices_in_motion(PyObject *module, PyObject *const *arguments,
                                    Py_ssize_t count) {
    (void)module;
    motion m = {0};
    double time;
    PyObject *array = NULL;
    if (oc_expect_arguments(count, 3) && read_motion(&m, arguments[0], arguments[1]) &&
        oc_read_number(&time, arguments[2], "time") &&
        ((time >= 0 && time < (double)m.step_count) ||
         oc_raise(PyExc_ValueError, "time is within no step")))
        array = PyArray_SimpleNew(3, ((npy_intp[]){(npy_intp)m.query.pairs.tree->part_count, 4, 4}),
                                  NPY_DOUBLE);
    if (array &&
        !place_parts(&m, (size_t)time, time - floor(time), PyArray_DATA((PyArrayObject *)array)))
        Py_CLEAR(array);
    Py_XDECREF((PyObject *)m.path.array);
    return array;
}

PyMethodDef oc_sweep_functions[] = {
    OC_FAST_FUNCTION("sweep_targets", sweep_targets),
    OC_FAST_FUNCTION("approaches", approaches),
    OC_FAST_FUNCTION("matrices_in_motion", matrices_in_motion),
    {NULL, NULL, 0, NULL},
};
