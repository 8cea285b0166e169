#include "python/queries.h"

#include "python/call.h"
#include "python/mesh_type.h"
#include "python/pair_filter_type.h"
#include "query/collides.h"
#include "query/distance.h"
#include "query/intersections.h"
#include "query/self_intersections.h"

/* Within one target, the pairs that stand still are settled once for all poses. */
typedef struct {
    oc_target_pairs pairs;
    double length;
    bool still_pairs_collide;
    oc_closest_pair nearest_still_pair;
} pair_query;

static void answer_collides(const void *context, const oc_job *job) {
    const pair_query *q = context;
    *(bool *)job->record =
        q->still_pairs_collide || oc_targets_collide(&q->pairs, job->index, q->length, job->worker);
}

/* (a, b or None, filter or None, margin) */
static PyObject *collides(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_query query = {answer_collides, &oc_flag_layout, .grain = 1};
    pair_query q;
    q.still_pairs_collide = false;
    oc_batch_size poses;
    if (!oc_expect_arguments(count, 4) || !oc_read_target_pairs(&q.pairs, arguments, &poses) ||
        !oc_read_length(&q.length, arguments[3], "margin", OC_LENGTHS))
        return NULL;
    if (!q.pairs.b) {
        oc_call call;
        q.still_pairs_collide =
            oc_targets_collide(&q.pairs, OC_STILL_PAIRS, q.length, oc_call_begin(&call));
        if (!oc_call_end(&call)) return NULL;
    }
    return oc_run_batch(&query, &q, poses);
}

static void answer_distance(const void *context, const oc_job *job) {
    const pair_query *q = context;
    *(oc_closest_pair *)job->record =
        oc_targets_distance(&q->pairs, job->index, q->length, &q->nearest_still_pair, job->worker);
}

#define FACE_PAIR_FIELDS(type)                                                                     \
    {"face_a", OC_INDEX, offsetof(type, a.face)}, {"face_b", OC_INDEX, offsetof(type, b.face)},    \
        {"object_a", OC_INDEX, offsetof(type, a.object)}, {                                        \
        "object_b", OC_INDEX, offsetof(type, b.object)                                             \
    }

/* (a, b or None, filter or None, max_distance) */
static PyObject *distance(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_closest_pair),
                                      {{"distance", OC_NUMBER, offsetof(oc_closest_pair, distance)},
                                       {"point_a", OC_VECTOR, offsetof(oc_closest_pair, point_a)},
                                       {"point_b", OC_VECTOR, offsetof(oc_closest_pair, point_b)},
                                       FACE_PAIR_FIELDS(oc_closest_pair)}};
    static const oc_query query = {answer_distance, &records, .grain = 1};
    pair_query q = {.nearest_still_pair = oc_out_of_range};
    oc_batch_size poses;
    if (!oc_expect_arguments(count, 4) || !oc_read_target_pairs(&q.pairs, arguments, &poses) ||
        !oc_read_length(&q.length, arguments[3], "max_distance", OC_LIMITS))
        return NULL;
    if (!q.pairs.b) {
        oc_call call;
        q.nearest_still_pair = oc_targets_distance(&q.pairs, OC_STILL_PAIRS, q.length,
                                                   &oc_out_of_range, oc_call_begin(&call));
        if (!oc_call_end(&call)) return NULL;
    }
    return oc_run_batch(&query, &q, poses);
}

typedef struct {
    const oc_target *a, *b;
    size_t limit;
} pair;

static void answer_intersections(const void *context, const oc_job *job) {
    const pair *p = context;
    oc_list_intersections(p->a, p->b, job->index, p->limit, job->rows, job->worker);
}

static PyObject *intersections(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout rows = {
        sizeof(oc_intersection),
        {{"pose", OC_INDEX, offsetof(oc_intersection, pose)},
         FACE_PAIR_FIELDS(oc_intersection),
         {"coplanar", OC_FLAG, offsetof(oc_intersection, intersection.is_coplanar)},
         {"segment", OC_SEGMENT, offsetof(oc_intersection, intersection.chord)}}};
    static const oc_query query = {answer_intersections, .rows = &rows, .grain = 1,
                                   .if_too_many_rows = "pass a `limit`, or fewer poses"};
    pair p;
    oc_batch_size poses;
    bool is_read = oc_expect_arguments(count, 3) &&
                   oc_read_target_pair(&p.a, &p.b, arguments, &poses) &&
                   oc_read_row_limit(&p.limit, arguments[2]);
    return is_read ? oc_run_batch(&query, &p, poses) : NULL;
}

static void answer_self_intersections(const void *mesh, const oc_job *job) {
    oc_list_self_intersections(mesh, job->rows, job->worker);
}

static PyObject *self_intersections(PyObject *module, PyObject *object) {
    (void)module;
    static const oc_layout rows = {sizeof(oc_face_pair),
                                   {{"low", OC_INDEX, offsetof(oc_face_pair, low)},
                                    {"high", OC_INDEX, offsetof(oc_face_pair, high)}}};
    static const oc_query query = {answer_self_intersections, .rows = &rows, .grain = 1,
                                   .if_too_many_rows = "remove the mesh's repeated faces"};
    const oc_mesh *mesh = oc_mesh_from_python(object);
    return mesh ? oc_run_batch(&query, mesh, (oc_batch_size){NULL, 1}) : NULL;
}

PyMethodDef oc_pair_functions[] = {
    OC_FAST_FUNCTION("collides", collides),
    OC_FAST_FUNCTION("distance", distance),
    OC_FAST_FUNCTION("intersections", intersections),
    {"self_intersections", self_intersections, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
