#include "python/queries.h"

#include "python/call.h"
#include "query/vertex_rays.h"

typedef struct {
    oc_vertex_ray_query query;
    size_t limit;
} vertex_rays;

/* One pose takes less time than handing over the GIL. A stack may take long enough for Ctrl-C. */
static bool prepare(oc_vertex_ray_query *query, size_t pose_count) {
    if (pose_count <= 1) {
        oc_worker worker = oc_worker_start(1, NULL, NULL);
        oc_vertex_rays_prepare(query, pose_count, &worker);
        return true;
    }
    oc_call call;
    oc_vertex_rays_prepare(query, pose_count, oc_call_begin(&call));
    return oc_call_end(&call);
}

/* (a, b, center, stride, overshoot, side) */
static bool read_query(oc_vertex_ray_query *query, PyObject *const *arguments,
                       oc_batch_size *poses) {
    static const char *const center_names[] = {"mean", "origin", NULL};
    int center, side;
    if (!oc_read_target_pair(&query->a, &query->b, arguments, poses) ||
        !oc_read_choice(&center, arguments[2], "center", center_names) ||
        !oc_read_count(&query->stride, arguments[3], "stride", 1) ||
        !oc_read_number(&query->overshoot, arguments[4], "overshoot") ||
        !oc_read_choice(&side, arguments[5], "side", oc_side_names))
        return false;
    query->ends_at_origin = center == 1;
    query->side = (oc_side)side;
    return prepare(query, poses->count);
}

static void answer_collides(const void *context, const oc_job *job) {
    *(bool *)job->record = oc_vertex_rays_collide(context, job->index, job->worker);
}

static PyObject *vertex_ray_collides(PyObject *module, PyObject *const *arguments,
                                     Py_ssize_t count) {
    (void)module;
    oc_vertex_ray_query query;
    oc_batch_size poses;
    if (!oc_expect_arguments(count, 6) || !read_query(&query, arguments, &poses)) return NULL;
    return oc_run_batch(&(oc_query){answer_collides, &oc_flag_layout, .grain = 1}, &query, poses);
}

static void answer_hits(const void *context, const oc_job *job) {
    const vertex_rays *v = context;
    *(int64_t *)job->record =
        oc_vertex_ray_hits(&v->query, job->index, v->limit, job->rows, job->worker);
}

static PyObject *vertex_ray_hits(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(int64_t), {{"count", OC_INDEX, 0}}};
    static const oc_layout rows = {
        sizeof(oc_vertex_ray_hit),
        {{"pose", OC_INDEX, offsetof(oc_vertex_ray_hit, pose)},
         {"source", OC_INDEX, offsetof(oc_vertex_ray_hit, source)},
         {"vertex", OC_INDEX, offsetof(oc_vertex_ray_hit, vertex)},
         {"origin", OC_VECTOR, offsetof(oc_vertex_ray_hit, origin)},
         {"direction", OC_VECTOR, offsetof(oc_vertex_ray_hit, direction)},
         {"distance", OC_NUMBER, offsetof(oc_vertex_ray_hit, distance)},
         {"point", OC_VECTOR, offsetof(oc_vertex_ray_hit, point)},
         {"face", OC_INDEX, offsetof(oc_vertex_ray_hit, face)},
         {"object_a", OC_INDEX, offsetof(oc_vertex_ray_hit, object_a)},
         {"object_b", OC_INDEX, offsetof(oc_vertex_ray_hit, object_b)}}};
    static const oc_query query = {answer_hits, &records, &rows, .grain = 1,
                                   .if_too_many_rows = "pass a `limit`, or fewer poses"};
    vertex_rays v;
    oc_batch_size poses;
    bool is_read = oc_expect_arguments(count, 7) && read_query(&v.query, arguments, &poses) &&
                   oc_read_row_limit(&v.limit, arguments[6]);
    return is_read ? oc_run_batch(&query, &v, poses) : NULL;
}

PyMethodDef oc_vertex_ray_functions[] = {
    OC_FAST_FUNCTION("vertex_ray_collides", vertex_ray_collides),
    OC_FAST_FUNCTION("vertex_ray_hits", vertex_ray_hits),
    {NULL, NULL, 0, NULL},
};
