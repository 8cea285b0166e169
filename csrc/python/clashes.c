#include "python/queries.h"

#include "clash/near_pairs.h"
#include "depth/penetration.h"

typedef struct {
    const oc_target *a, *b;
} pair;

static void answer_penetration(const void *context, const oc_job *job) {
    const pair *p = context;
    *(oc_penetration *)job->record = oc_targets_penetration(p->a, p->b, job->index, job->worker);
}

static PyObject *penetration(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_penetration),
                                      {{"depth", OC_NUMBER, offsetof(oc_penetration, depth)},
                                       {"point", OC_VECTOR, offsetof(oc_penetration, point)},
                                       {"converged", OC_FLAG, offsetof(oc_penetration, converged)},
                                       {"object_a", OC_INDEX, offsetof(oc_penetration, object_a)},
                                       {"object_b", OC_INDEX, offsetof(oc_penetration, object_b)}}};
    static const oc_query query = {answer_penetration, &records, .grain = 1};
    pair p;
    oc_batch_size poses;
    bool is_read =
        oc_expect_arguments(count, 2) && oc_read_target_pair(&p.a, &p.b, arguments, &poses);
    return is_read ? oc_run_batch(&query, &p, poses) : NULL;
}

typedef struct {
    oc_near_pair_query query;
    int64_t pose_count, first_pose;
    PyArrayObject *columns[3];       /* pose, a, b */
    oc_input tolerances, clearances; /* by row; without tolerances, rounding is forgiven */
} check;

/* (a, b or None) */
static bool read_check(check *c, PyObject *const *targets) {
    oc_near_pair_query *q = &c->query;
    q->is_one_set = targets[1] == Py_None;
    q->rules.tolerance = -1;
    PyObject *both[] = {targets[0], targets[!q->is_one_set]};
    oc_batch_size poses;
    if (!oc_read_target_pair(&q->a, &q->b, both, &poses)) return false;
    c->pose_count = poses.set_by ? (int64_t)poses.count : 0;
    return true;
}

static void answer_near_pairs(const void *context, const oc_job *job) {
    const check *c = context;
    oc_list_near_pairs(&c->query, c->first_pose + (int64_t)job->index, job->rows, job->worker);
}

static PyObject *near_pairs(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout rows = {sizeof(oc_near_pair),
                                   {{"pose", OC_INDEX, offsetof(oc_near_pair, pose)},
                                    {"a", OC_INDEX, offsetof(oc_near_pair, a)},
                                    {"b", OC_INDEX, offsetof(oc_near_pair, b)}}};
    static const oc_query query = {answer_near_pairs, .rows = &rows, .grain = 1,
                                   .if_too_many_rows =
                                       "pass a smaller clearance, or fewer parts or poses"};
    check c = {0};
    oc_check_rules *rules = &c.query.rules;
    if (!oc_expect_arguments(count, 6) || !read_check(&c, arguments) ||
        (arguments[4] != Py_None &&
         !oc_read_length(&rules->tolerance, arguments[4], "tolerance", OC_LENGTHS)) ||
        !oc_read_length(&rules->clearance, arguments[5], "clearance", OC_LENGTHS))
        return NULL;
    c.first_pose = PyLong_AsLongLong(arguments[2]);
    int64_t end_pose = PyErr_Occurred() ? 0 : PyLong_AsLongLong(arguments[3]);
    if (PyErr_Occurred()) return NULL;
    if (c.first_pose < -1 || end_pose < c.first_pose || end_pose > c.pose_count)
        return PyErr_Format(PyExc_ValueError, "the poses must run from -1 to at most %lld",
                            (long long)c.pose_count);
    oc_near_pairs_prepare(&c.query);
    return oc_run_batch(&query, &c, (oc_batch_size){"poses", (size_t)(end_pose - c.first_pose)});
}

static int64_t cell_of(const check *c, int column, size_t row) {
    return ((const int64_t *)PyArray_DATA(c->columns[column]))[row];
}

static bool read_rows(check *c, PyObject *const *columns) {
    for (int i = 0; i < 3; i++) {
        c->columns[i] = oc_integer_array(columns[i]);
        if (!c->columns[i]) return false;
        if (PyArray_SIZE(c->columns[i]) != PyArray_SIZE(c->columns[0]))
            return oc_raise(PyExc_ValueError, "the columns must be of equal length");
    }
    const oc_target *a = c->query.a, *b = c->query.b;
    for (size_t row = 0; row < (size_t)PyArray_SIZE(c->columns[0]); row++) {
        uint64_t pose = (uint64_t)cell_of(c, 0, row), i = (uint64_t)cell_of(c, 1, row),
                 j = (uint64_t)cell_of(c, 2, row);
        if (i >= a->object_count || j >= b->object_count ||
            (pose >= (uint64_t)c->pose_count &&
             (oc_target_object(a, i)->moves || oc_target_object(b, j)->moves)))
            return oc_raise(PyExc_ValueError,
                            "row %lld has an object or a pose that is out of range",
                            (long long)row);
    }
    return true;
}

static void answer_finding(const void *context, const oc_job *job) {
    const check *c = context;
    size_t pose = (size_t)cell_of(c, 0, job->index);
    size_t first = (size_t)cell_of(c, 1, job->index), second = (size_t)cell_of(c, 2, job->index);
    *(oc_finding *)job->record = oc_no_finding;
    if (!oc_target_object(c->query.a, first)->mesh->face_count ||
        !oc_target_object(c->query.b, second)->mesh->face_count)
        return;
    oc_body a, b;
    oc_target_place(&a, c->query.a, first, pose);
    oc_target_place(&b, c->query.b, second, pose);
    oc_check_rules rules = c->query.rules;
    if (c->tolerances.array) rules.tolerance = oc_length_at(&c->tolerances, job->index);
    rules.clearance = oc_length_at(&c->clearances, job->index);
    *(oc_finding *)job->record = oc_judge_pair(&rules, &a, &b, job->worker);
}

/* (a, b or None, poses, objects of a, objects of b, tolerances or None, auto, clearances) */
static PyObject *findings(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    static const oc_layout records = {sizeof(oc_finding),
                                      {{"kind", OC_INDEX, offsetof(oc_finding, kind)},
                                       {"depth", OC_NUMBER, offsetof(oc_finding, depth)},
                                       {"distance", OC_NUMBER, offsetof(oc_finding, distance)},
                                       {"point", OC_VECTOR, offsetof(oc_finding, point)},
                                       {"faceting", OC_NUMBER, offsetof(oc_finding, faceting)},
                                       {"tolerance", OC_NUMBER, offsetof(oc_finding, tolerance)},
                                       {"converged", OC_FLAG, offsetof(oc_finding, converged)},
                                       {"forgivable", OC_FLAG, offsetof(oc_finding, forgivable)},
                                       {"inner", OC_INDEX, offsetof(oc_finding, inner)}}};
    static const oc_query query = {answer_finding, &records, .grain = 1};
    check c = {0};
    PyObject *result = NULL;
    if (oc_expect_arguments(count, 8) && read_check(&c, arguments) &&
        read_rows(&c, arguments + 2)) {
        c.query.rules.forgives_faceting = arguments[6] == Py_True;
        oc_batch_size rows = {"rows", (size_t)PyArray_SIZE(c.columns[0])};
        if ((arguments[5] == Py_None ||
             oc_read_input(&c.tolerances, arguments[5], "tolerances", OC_LENGTHS, &rows)) &&
            oc_read_input(&c.clearances, arguments[7], "clearances", OC_LENGTHS, &rows))
            result = oc_run_batch(&query, &c, rows);
    }
    Py_XDECREF((PyObject *)c.tolerances.array);
    Py_XDECREF((PyObject *)c.clearances.array);
    for (int i = 0; i < 3; i++)
        Py_XDECREF((PyObject *)c.columns[i]);
    return result;
}

PyMethodDef oc_clash_functions[] = {
    OC_FAST_FUNCTION("penetration", penetration),
    OC_FAST_FUNCTION("near_pairs", near_pairs),
    OC_FAST_FUNCTION("findings", findings),
    {NULL, NULL, 0, NULL},
};
