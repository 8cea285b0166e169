/* Questions about a robot. Each takes (tree, q, base, obstacles, filter), and then its own
 * arguments. */
#include "python/queries.h"

#include "motion/first_contact.h"
#include "motion/robot_queries.h"
#include "python/call.h"
#include "python/configurations.h"
#include "python/pair_filter_type.h"
#include "python/sweeps.h"

typedef struct {
    const oc_kinematics *kinematics;
    oc_input q, end;
    oc_matrices base;
    const oc_target *obstacles; /* may be NULL */
    oc_sweep_query query;
    double max_distance;
    const oc_closest_pair *fixed; /* NULL unless the batch shares its nearest fixed pair */
    oc_batch_size size;
} request;

/* The caller ends the request, also after a failure. */
static bool read_configurations(request *r, PyObject *const *arguments, const char *name) {
    r->size = (oc_batch_size){NULL, 1};
    if (!(r->kinematics = oc_kinematics_from_python(arguments[0]))) return false;
    r->query.pairs = (oc_pair_set){.tree = &r->kinematics->tree, .has_own_pairs = true};
    return (r->kinematics->pose_count == SIZE_MAX ||
            oc_raise(PyExc_ValueError, "the tree of a robot has no stacks")) &&
           oc_read_positions(&r->q, r->kinematics, arguments[1], name, &r->size) &&
           oc_read_base(&r->base, arguments[2], &r->size);
}

static bool read_request(request *r, PyObject *const *arguments, const char *name) {
    oc_pair_set *pairs = &r->query.pairs;
    if (!read_configurations(r, arguments, name) ||
        !oc_read_optional_target(&r->obstacles, arguments[3], "obstacles", &r->size) ||
        !oc_read_pair_filter(&pairs->filter, arguments[4]))
        return false;
    size_t count = pairs->tree->part_count;
    int64_t first = count ? pairs->tree->parts[count - 1].object + 1 : 0;
    pairs->obstacles[0] = (oc_obstacles){r->obstacles ? &r->obstacles->still : NULL, first};
    pairs->obstacles[1] = (oc_obstacles){NULL, first};
    return true;
}

static bool read_margins(request *r, PyObject *const *arguments) {
    return oc_read_length(&r->query.margin, arguments[5], "margin", OC_LENGTHS) &&
           oc_read_length(&r->query.self_margin, arguments[6], "self_margin", OC_LENGTHS);
}

static PyObject *end_request(request *r, PyObject *result) {
    Py_XDECREF((PyObject *)r->q.array);
    Py_XDECREF((PyObject *)r->end.array);
    Py_XDECREF((PyObject *)r->base.array);
    return result;
}

typedef void question(const request *r, const oc_robot_query *query, const oc_job *job);

static void ask(const request *r, const oc_job *job, question *answer) {
    oc_configuration at = oc_configuration_at(&r->q, &r->base, job->index);
    oc_robot_query query = {r->query.pairs, &at, job->scratch, job->worker};
    if (!r->obstacles || !r->obstacles->mover_count) {
        answer(r, &query, job);
        return;
    }
    oc_posed_target posed;
    query.pairs.obstacles[1].group = &posed.moving;
    if (oc_pose_target(&posed, r->obstacles, job->index, job->worker)) answer(r, &query, job);
    oc_posed_target_free(&posed);
}

static void test_collision(const request *r, const oc_robot_query *query, const oc_job *job) {
    *(bool *)job->record = oc_robot_collides(query, r->query.margin, r->query.self_margin);
}

static void answer_collides(const void *context, const oc_job *job) {
    ask(context, job, test_collision);
}

/* (..., margin, self_margin) */
static PyObject *robot_collides(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_collides, &oc_flag_layout, .grain = 1};
    request r = {0};
    bool is_read = oc_expect_arguments(count, 7) && read_request(&r, arguments, "q") &&
                   read_margins(&r, arguments);
    return end_request(&r, is_read ? oc_run_batch(&query, &r, r.size) : NULL);
}

typedef struct {
    int64_t pose;
    oc_closest_pair closest;
    double gradient[];
} gap_record;

static size_t gap_record_size(const request *r) {
    return sizeof(gap_record) + r->kinematics->tree.column_count * sizeof(double);
}

#define GAP_FIELDS                                                                                 \
    {"distance", OC_NUMBER, offsetof(gap_record, closest.distance)},                               \
        {"point_a", OC_VECTOR, offsetof(gap_record, closest.point_a)},                             \
        {"point_b", OC_VECTOR, offsetof(gap_record, closest.point_b)},                             \
        {"object_a", OC_INDEX, offsetof(gap_record, closest.a.object)},                            \
        {"object_b", OC_INDEX, offsetof(gap_record, closest.b.object)}, {                          \
        "gradient", OC_TAIL, offsetof(gap_record, gradient)                                        \
    }

/* (..., max_distance, self_pairs) */
static bool read_gap_request(request *r, PyObject *const *arguments, Py_ssize_t count) {
    if (!oc_expect_arguments(count, 7) || !read_request(r, arguments, "q")) return false;
    r->query.pairs.has_own_pairs = arguments[6] == Py_True;
    return oc_read_length(&r->max_distance, arguments[5], "max_distance", OC_LIMITS);
}

static void measure_least_gap(const request *r, const oc_robot_query *query, const oc_job *job) {
    gap_record *record = job->record;
    record->closest = r->fixed ? oc_robot_distance_given(query, r->max_distance, r->fixed)
                               : oc_robot_distance(query, r->max_distance);
    if (job->worker->status == OC_OK)
        oc_distance_gradient(query, &record->closest, record->gradient);
}

static void answer_distance(const void *context, const oc_job *job) {
    ask(context, job, measure_least_gap);
}

static bool share_fixed_pair(request *r, oc_closest_pair *fixed) {
    if (!r->obstacles || r->base.is_stack || r->size.count < 2) return true;
    oc_configuration at = oc_configuration_at(&r->q, &r->base, 0);
    oc_list scratch = {0};
    oc_call call;
    oc_robot_query query = {r->query.pairs, &at, &scratch, oc_call_begin(&call)};
    *fixed = oc_nearest_fixed_pair(&query, r->max_distance);
    r->fixed = fixed;
    oc_list_free(&scratch);
    return oc_call_end(&call);
}

static PyObject *robot_distance(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    request r = {0};
    oc_closest_pair fixed;
    if (!read_gap_request(&r, arguments, count) || !share_fixed_pair(&r, &fixed))
        return end_request(&r, NULL);
    oc_layout records = {gap_record_size(&r), {GAP_FIELDS}};
    return end_request(
        &r, oc_run_batch(&(oc_query){answer_distance, &records, .grain = 1}, &r, r.size));
}

static void list_gaps(const request *r, const oc_robot_query *query, const oc_job *job) {
    oc_list pairs = {0};
    oc_list_robot_pairs(query, r->max_distance, &pairs);
    for (size_t i = 0; i < pairs.count && oc_worker_step(job->worker, 4); i++) {
        gap_record *row =
            oc_worker_needs(job->worker, oc_list_append(job->rows, gap_record_size(r)));
        if (!row) break;
        row->pose = (int64_t)job->index;
        row->closest = ((oc_closest_pair *)pairs.items)[i];
        oc_distance_gradient(query, &row->closest, row->gradient);
    }
    oc_list_free(&pairs);
}

static void answer_near_pairs(const void *context, const oc_job *job) {
    ask(context, job, list_gaps);
}

static PyObject *robot_near_pairs(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    request r = {0};
    if (!read_gap_request(&r, arguments, count)) return end_request(&r, NULL);
    oc_layout rows = {gap_record_size(&r),
                      {{"pose", OC_INDEX, offsetof(gap_record, pose)}, GAP_FIELDS}};
    oc_query query = {answer_near_pairs, .rows = &rows, .grain = 1,
                      .if_too_many_rows = "pass a smaller max_distance, or fewer configurations"};
    return end_request(&r, oc_run_batch(&query, &r, r.size));
}

static void answer_sweep(const void *context, const oc_job *job) {
    const request *r = context;
    oc_configuration start = oc_configuration_at(&r->q, &r->base, job->index);
    oc_configuration end = oc_configuration_at(&r->end, &r->base, job->index);
    *(oc_first_contact *)job->record =
        oc_find_first_contact(&r->query, &start, &end, job->scratch, job->worker);
}

static bool require_still(const request *r) {
    if (!r->base.is_stack && !(r->obstacles && r->obstacles->mover_count)) return true;
    return oc_raise(PyExc_ValueError,
                    "%s has a stack of poses, but sweep takes one. robot.check follows a path "
                    "along which it moves",
                    r->base.is_stack ? "base" : "obstacles");
}

/* (..., margin, self_margin, end, resolution), with the start as q. */
static PyObject *robot_sweep(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_sweep, &oc_sweep_layout, .grain = 1};
    request r = {0};
    bool is_read = oc_expect_arguments(count, 9) && read_request(&r, arguments, "start") &&
                   require_still(&r) && read_margins(&r, arguments) &&
                   oc_read_positions(&r.end, r.kinematics, arguments[7], "end", &r.size) &&
                   oc_read_resolution(&r.query.resolution, arguments[8]);
    return end_request(&r, is_read ? oc_run_batch(&query, &r, r.size) : NULL);
}

typedef struct {
    const request *request;
    bool are_local;
    const int64_t *frames;
    size_t frame_count;
    double *matrices;
} placing;

static void place_frames(const void *context, oc_chunk chunk, oc_worker *worker) {
    const placing *p = context;
    const oc_kinematic_tree *tree = p->request->query.pairs.tree;
    oc_matrix *placed = OC_NEW_ARRAY(worker, tree->frame_count + 1, oc_matrix);
    for (size_t item = chunk.begin;
         item < chunk.end && oc_worker_step(worker, 1 + (int64_t)tree->frame_count); item++) {
        oc_configuration at = oc_configuration_at(&p->request->q, &p->request->base, item);
        if (!p->are_local) oc_world_matrices(tree, &at, placed);
        for (size_t i = 0; i < p->frame_count; i++) {
            oc_matrix m = p->are_local ? oc_local_matrix(&tree->joints[p->frames[i]], &at)
                                       : placed[p->frames[i]];
            oc_matrix_write(&m, p->matrices + 16 * (item * p->frame_count + i));
        }
    }
    oc_free(placed);
}

static PyObject *placed_frames(const request *r, PyArrayObject *frames, bool are_local) {
    placing p = {r, are_local, PyArray_DATA(frames), (size_t)PyArray_SIZE(frames), NULL};
    for (size_t i = 0; i < p.frame_count; i++)
        if ((uint64_t)p.frames[i] >= r->kinematics->tree.frame_count)
            return PyErr_Format(PyExc_ValueError, "frames[%zu] is out of range", i);
    npy_intp shape[] = {(npy_intp)r->size.count, (npy_intp)p.frame_count, 4, 4};
    PyObject *array =
        PyArray_SimpleNew(r->size.set_by ? 4 : 3, shape + !r->size.set_by, NPY_DOUBLE);
    if (!array) return NULL;
    p.matrices = PyArray_DATA((PyArrayObject *)array);
    oc_call call;
    oc_parallel_for(oc_call_begin(&call), r->size.count, 64, place_frames, &p, NULL);
    if (!oc_call_end(&call)) Py_CLEAR(array);
    return array;
}

/* (tree, q, base, the name of q, frames, whether each is within its parent and not in the world) */
static PyObject *robot_matrices(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    request r = {0};
    const char *name =
        oc_expect_arguments(count, 6) ? PyUnicode_AsUTF8AndSize(arguments[3], NULL) : NULL;
    PyArrayObject *frames =
        name && read_configurations(&r, arguments, name) ? oc_integer_array(arguments[4]) : NULL;
    PyObject *result = frames ? placed_frames(&r, frames, arguments[5] == Py_True) : NULL;
    Py_XDECREF((PyObject *)frames);
    return end_request(&r, result);
}

PyMethodDef oc_robot_functions[] = {
    OC_FAST_FUNCTION("robot_collides", robot_collides),
    OC_FAST_FUNCTION("robot_distance", robot_distance),
    OC_FAST_FUNCTION("robot_near_pairs", robot_near_pairs),
    OC_FAST_FUNCTION("robot_sweep", robot_sweep),
    OC_FAST_FUNCTION("robot_matrices", robot_matrices),
    {NULL, NULL, 0, NULL},
};
