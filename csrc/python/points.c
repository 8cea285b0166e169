#include "python/queries.h"

#include "python/call.h"
#include "query/points.h"

typedef struct {
    const oc_group *group;
    oc_input points, max_distance;
} points;

static void find_closest(const points *p, const oc_job *job, oc_closest *closest) {
    oc_point_query queries[OC_STREAM_SIZE];
    for (size_t i = 0; i < job->count; i++) {
        queries[i].point = oc_point_at(&p->points, job->index + i);
        queries[i].max_distance =
            p->max_distance.array ? oc_limit_at(&p->max_distance, job->index + i) : INFINITY;
    }
    if (job->count) oc_closest_points(p->group, queries, job->count, closest, job->worker);
}

static void answer_closest(const void *context, const oc_job *job) {
    find_closest(context, job, job->record);
}

static PyObject *closest_points(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_closest),
                                      {{"distance", OC_NUMBER, offsetof(oc_closest, distance)},
                                       {"point", OC_VECTOR, offsetof(oc_closest, point)},
                                       OC_FACE_FIELDS(oc_closest, id)}};
    static const oc_query query = {answer_closest, &records, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    points p = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 3) &&
                   (p.group = oc_read_still_target(arguments[0])) &&
                   oc_read_input(&p.points, arguments[1], "points", OC_POINTS, &size) &&
                   oc_read_input(&p.max_distance, arguments[2], "max_distance", OC_LIMITS, &size);
    PyObject *result = is_read ? oc_run_batch(&query, &p, size) : NULL;
    Py_XDECREF((PyObject *)p.points.array);
    Py_XDECREF((PyObject *)p.max_distance.array);
    return result;
}

static bool require_solid(const oc_group *group) {
    oc_call call;
    bool has_solid = oc_group_has_solid(group, oc_call_begin(&call));
    return oc_call_end(&call) &&
           (has_solid ||
            oc_raise(
                PyExc_ValueError,
                "target has nothing solid in it, so it has no inside: its meshes are open, "
                "empty, point clouds or marked solid=False. To give an open mesh an inside, pass "
                "solid=True to Mesh, load_mesh or load_scene."));
}

/* (target, points) */
static PyObject *ask_of_solids(const oc_query *query, PyObject *const *arguments,
                               Py_ssize_t count) {
    points p = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 2) &&
                   (p.group = oc_read_still_target(arguments[0])) &&
                   oc_read_input(&p.points, arguments[1], "points", OC_POINTS, &size) &&
                   require_solid(p.group);
    PyObject *result = is_read ? oc_run_batch(query, &p, size) : NULL;
    Py_XDECREF((PyObject *)p.points.array);
    return result;
}

static void answer_contains(const void *context, const oc_job *job) {
    const points *p = context;
    *(bool *)job->record =
        oc_group_contains(p->group, oc_point_at(&p->points, job->index), job->worker);
}

static PyObject *contains(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_contains, &oc_flag_layout, .grain = 32};
    return ask_of_solids(&query, arguments, count);
}

static void answer_signed_distance(const void *context, const oc_job *job) {
    const points *p = context;
    oc_closest closest[OC_STREAM_SIZE];
    find_closest(p, job, closest);
    for (size_t i = 0; i < job->count; i++) {
        bool is_inside =
            oc_group_contains(p->group, oc_point_at(&p->points, job->index + i), job->worker);
        ((double *)job->record)[i] = is_inside ? 0 - closest[i].distance : closest[i].distance;
    }
}

static PyObject *signed_distance(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(double), {{"distance", OC_NUMBER, 0}}};
    static const oc_query query = {answer_signed_distance, &records, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    return ask_of_solids(&query, arguments, count);
}

PyMethodDef oc_point_functions[] = {
    OC_FAST_FUNCTION("closest_points", closest_points),
    OC_FAST_FUNCTION("contains", contains),
    OC_FAST_FUNCTION("signed_distance", signed_distance),
    {NULL, NULL, 0, NULL},
};
