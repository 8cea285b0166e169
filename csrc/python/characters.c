#include "python/capsules.h"

#include "character/controller.h"

typedef struct {
    oc_capsule_inputs shapes;
    oc_input ups, slope_cosines, step_heights, snaps;
} characters;

static void answer_move(const void *context, const oc_job *job) {
    const characters *c = context;
    size_t i = job->index;
    oc_character character = {.shape = oc_capsule_at(&c->shapes, i),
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
        oc_expect_arguments(count, 8) && oc_read_capsules(&c.shapes, arguments, &size) &&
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
    return oc_release_capsules(&c.shapes, result);
}

PyMethodDef oc_character_functions[] = {
    OC_FAST_FUNCTION("move_capsules", move_capsules),
    {NULL, NULL, 0, NULL},
};
