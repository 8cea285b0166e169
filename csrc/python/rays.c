#include "python/queries.h"

#include "query/rays.h"

typedef struct {
    const oc_group *group;
    oc_input origins, directions, near, far;
    int side;
} rays;

OC_INLINE const oc_ray_query *rays_of(const rays *r, const oc_job *job, oc_ray_query *queries) {
    for (size_t i = job->index; i < job->index + job->count; i++)
        queries[i - job->index] =
            (oc_ray_query){oc_point_at(&r->origins, i), oc_direction_at(&r->directions, i),
                           oc_length_at(&r->near, i), oc_limit_at(&r->far, i), (oc_side)r->side};
    return queries;
}

/* (target, origins, directions, near, far, side) */
static PyObject *cast_rays(const oc_query *query, PyObject *const *arguments, Py_ssize_t count) {
    rays r = {0};
    oc_batch_size size = {0};
    bool is_read = oc_expect_arguments(count, 6) &&
                   (r.group = oc_read_still_target(arguments[0])) &&
                   oc_read_input(&r.origins, arguments[1], "origins", OC_POINTS, &size) &&
                   oc_read_input(&r.directions, arguments[2], "directions", OC_DIRECTIONS, &size) &&
                   oc_read_input(&r.near, arguments[3], "near", OC_LENGTHS, &size) &&
                   oc_read_input(&r.far, arguments[4], "far", OC_LIMITS, &size) &&
                   oc_read_choice(&r.side, arguments[5], "side", oc_side_names);
    PyObject *result = is_read ? oc_run_batch(query, &r, size) : NULL;
    Py_XDECREF((PyObject *)r.origins.array);
    Py_XDECREF((PyObject *)r.directions.array);
    Py_XDECREF((PyObject *)r.near.array);
    Py_XDECREF((PyObject *)r.far.array);
    return result;
}

#define HIT_FIELDS                                                                                 \
    {"distance", OC_NUMBER, offsetof(oc_ray_hit, distance)},                                       \
        {"point", OC_VECTOR, offsetof(oc_ray_hit, point)},                                         \
        {"normal", OC_VECTOR, offsetof(oc_ray_hit, normal)}, OC_FACE_FIELDS(oc_ray_hit, id)

static void answer_first(const void *context, const oc_job *job) {
    const rays *r = context;
    oc_ray_query queries[OC_STREAM_SIZE];
    oc_raycast(r->group, rays_of(r, job, queries), job->count, job->record, job->worker);
}

static PyObject *raycast(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_ray_hit),
                                      {{"hit", OC_FLAG, offsetof(oc_ray_hit, hit)}, HIT_FIELDS}};
    static const oc_query query = {answer_first, &records, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    return cast_rays(&query, arguments, count);
}

static void answer_any(const void *context, const oc_job *job) {
    const rays *r = context;
    oc_ray_query queries[OC_STREAM_SIZE];
    oc_raycast_any(r->group, rays_of(r, job, queries), job->count, job->record, job->worker);
}

static PyObject *raycast_any(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_any, &oc_flag_layout, .grain = OC_STREAM_SIZE,
                                   .takes_grains = true};
    return cast_rays(&query, arguments, count);
}

static void answer_all(const void *context, const oc_job *job) {
    const rays *r = context;
    oc_ray_query query;
    oc_raycast_all(r->group, rays_of(r, job, &query), (int64_t)job->index, job->rows, job->scratch,
                   job->worker);
}

static PyObject *raycast_all(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout rows = {sizeof(oc_ray_hit),
                                   {{"ray", OC_INDEX, offsetof(oc_ray_hit, ray)}, HIT_FIELDS}};
    static const oc_query query = {answer_all, .rows = &rows, .grain = 64,
                                   .if_too_many_rows =
                                       "cast fewer rays at once, or limit them with `far`"};
    return cast_rays(&query, arguments, count);
}

PyMethodDef oc_ray_functions[] = {
    OC_FAST_FUNCTION("raycast", raycast),
    OC_FAST_FUNCTION("raycast_any", raycast_any),
    OC_FAST_FUNCTION("raycast_all", raycast_all),
    {NULL, NULL, 0, NULL},
};
