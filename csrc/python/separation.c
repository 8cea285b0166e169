#include "python/queries.h"

#include "depth/tolerance.h"
#include "separation/hulls.h"
#include "separation/separation.h"
#include "solid/convexity.h"

typedef struct {
    const oc_target *a, *b;
    oc_input directions; /* has no array if any direction will do */
} separation_query;

static void answer_separation(const void *context, const oc_job *job) {
    const separation_query *q = context;
    oc_vec direction =
        q->directions.array ? oc_direction_at(&q->directions, job->index) : oc_splat(0);
    *(oc_separation *)job->record =
        oc_separate_targets(q->a, q->b, job->index, direction, job->worker);
}

/* (a, b, direction or None) */
static PyObject *separation(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_separation),
                                      {{"move", OC_VECTOR, offsetof(oc_separation, move)},
                                       {"distance", OC_NUMBER, offsetof(oc_separation, distance)}}};
    static const oc_query query = {answer_separation, &records, .grain = 1};
    separation_query q = {0};
    oc_batch_size size;
    bool is_read = oc_expect_arguments(count, 3) &&
                   oc_read_target_pair(&q.a, &q.b, arguments, &size) &&
                   (arguments[2] == Py_None ||
                    oc_read_input(&q.directions, arguments[2], "direction", OC_DIRECTIONS, &size));
    PyObject *result = is_read ? oc_run_batch(&query, &q, size) : NULL;
    Py_XDECREF((PyObject *)q.directions.array);
    return result;
}

static bool is_one_convex_solid(const oc_target *target, oc_worker *worker) {
    return target->object_count == 1 &&
           oc_is_convex_solid(oc_target_object(target, 0)->mesh, worker);
}

static void answer_convex_separation(const void *context, const oc_job *job) {
    const separation_query *q = context;
    oc_hull_separation *found = job->record;
    *found = (oc_hull_separation){oc_splat(NAN), NAN, oc_splat(NAN), oc_splat(NAN)};
    if (!is_one_convex_solid(q->a, job->worker) || !is_one_convex_solid(q->b, job->worker)) return;
    oc_body a, b;
    oc_target_place(&a, q->a, 0, job->index);
    oc_target_place(&b, q->b, 0, job->index);
    *found = oc_separate_hulls(&a, &b, job->worker);
    if (found->distance <= oc_arithmetic_noise(&a, &b)) found->distance = 0;
}

/* (a, b). The distance is NaN unless each is one convex solid, and 0 unless they overlap. */
static PyObject *convex_separation(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {
        sizeof(oc_hull_separation),
        {{"direction", OC_VECTOR, offsetof(oc_hull_separation, direction)},
         {"distance", OC_NUMBER, offsetof(oc_hull_separation, distance)},
         {"point_a", OC_VECTOR, offsetof(oc_hull_separation, point_a)},
         {"point_b", OC_VECTOR, offsetof(oc_hull_separation, point_b)}}};
    static const oc_query query = {answer_convex_separation, &records, .grain = 1};
    separation_query q = {0};
    oc_batch_size poses;
    bool is_read =
        oc_expect_arguments(count, 2) && oc_read_target_pair(&q.a, &q.b, arguments, &poses);
    return is_read ? oc_run_batch(&query, &q, poses) : NULL;
}

PyMethodDef oc_separation_functions[] = {
    OC_FAST_FUNCTION("separation", separation),
    OC_FAST_FUNCTION("convex_separation", convex_separation),
    {NULL, NULL, 0, NULL},
};
