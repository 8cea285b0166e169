/* A bundle method. The sum of the distances to the nearest faces in hand is a model that is never
 * below the true depth. So the model is climbed, which is cheap, and the trees are asked only where
 * it promises a record. If it was wrong there, the faces that they name join the bundles.
 *
 * A step takes each distance as linear, which is never above the model, and finds by bisection the
 * highest level that those planes allow within the step's length. Ridges and plateaus, which stall
 * a climb along the gradient, cost nothing extra. */
#include "depth/ascent.h"

#include "depth/skin.h"
#include "geometry/halfspaces.h"
#include "geometry/nearest.h"
#include "solid/shells.h"

#define MAX_HALFSPACES 24

/* A step keeps this part of the distance to each skin, where the distance has no gradient. */
#define KEPT_DISTANCE 0.125

/* As parts of the depth to beat: the level that a start must be able to reach, the depth from which
 * it is climbed in earnest, and how near to the best point it counts as being on the same top. */
#define SCREENING_LEVEL 0.9
#define PROMISING 0.85
#define SAME_TOP 0.15
#define SCREENING_STEPS 6

/* A climb ends when this many more steps like its last would not set a record. */
#define HOPED_STEPS 4

typedef struct {
    int steps, bisections;
    double least_gain; /* as a part of the depth */
} effort;

static const effort searching = {100, 5, 1e-3}, polishing = {4, 44, 0x1p-40};

/* The distance to a face, as value + slope . step. */
typedef struct {
    double value;
    oc_vec slope;
} linear;

typedef struct {
    int body_count, count[2];
    linear terms[2][OC_BUNDLE_SIZE];
    int nearest[2], farthest[2];
    double depth;
} model;

static void linearise(const oc_ascent *a, oc_vec p, model *m) {
    m->body_count = a->body_count;
    m->depth = 0;
    for (int side = 0; side < a->body_count; side++) {
        const oc_bundle *bundle = &a->bundles[side];
        linear *terms = m->terms[side];
        m->count[side] = bundle->count;
        m->nearest[side] = m->farthest[side] = 0;
        terms[0].value = INFINITY;
        for (int i = 0; i < bundle->count; i++) {
            oc_nearest nearest =
                oc_nearest_to_point(&bundle->face[i].triangle, bundle->face[i].normal, p);
            terms[i] = (linear){nearest.distance,
                                oc_scale(nearest.offset, 1 / oc_max(nearest.distance, 0x1p-500))};
            if (terms[i].value < terms[m->nearest[side]].value) m->nearest[side] = i;
            if (terms[i].value > terms[m->farthest[side]].value) m->farthest[side] = i;
        }
        m->depth += terms[m->nearest[side]].value;
    }
}

static double value_at(linear term, oc_vec step) {
    return term.value + oc_dot(term.slope, step);
}

/* What a step falls short of most, as a function that must not be negative: staying off each skin,
 * and then the level. */
static linear worst_shortfall(const model *m, double level, oc_vec step, double slack) {
    linear sum = {-level, oc_splat(0)};
    for (int side = 0; side < m->body_count; side++) {
        const linear *terms = m->terms[side];
        int least = 0;
        double least_value = INFINITY;
        for (int i = 0; i < m->count[side]; i++) {
            double value = value_at(terms[i], step);
            least = value < least_value ? i : least;
            least_value = oc_min(value, least_value);
        }
        double kept = KEPT_DISTANCE * terms[m->nearest[side]].value;
        if (least_value < kept - slack)
            return (linear){terms[least].value - kept, terms[least].slope};
        sum = (linear){sum.value + terms[least].value, oc_add(sum.slope, terms[least].slope)};
    }
    return sum;
}

/* Finds the shortest step that takes the planes to `level`, if it is no longer than `length`. */
static bool step_to_level(const model *m, double level, double length, oc_vec *step) {
    oc_halfspace halfspaces[MAX_HALFSPACES];
    double slack = 0x1p-46 * (level + length);
    *step = oc_splat(0);
    for (int count = 0; count < MAX_HALFSPACES; count++) {
        linear need = worst_shortfall(m, level, *step, 4 * slack);
        if (value_at(need, *step) >= -4 * slack) return true;
        double rate = oc_length(need.slope);
        if (!(rate * length >= -need.value && rate > 0)) return false;
        halfspaces[count] = (oc_halfspace){oc_divide(need.slope, rate), -need.value / rate};
        if (!oc_shortest_within(halfspaces, count + 1, slack, step) || oc_length(*step) > length)
            return false;
    }
    return false;
}

/* Returns false if no step gains enough. The depth rises by at most the step's length for each
 * body. */
static bool find_step(const model *m, double length, const effort *e, oc_vec *step) {
    double low = e->least_gain * m->depth, high = m->body_count * length;
    if (!(low < high) || !step_to_level(m, m->depth + low, length, step)) return false;
    for (int i = 0; i < e->bisections; i++) {
        double middle = high > 4 * low ? sqrt(low) * sqrt(high) : (low + high) / 2;
        oc_vec tried;
        if (step_to_level(m, m->depth + middle, length, &tried)) {
            low = middle;
            *step = tried;
        } else {
            high = middle;
        }
    }
    return true;
}

static void add_face(oc_bundle *bundle, uint32_t slot, int spare) {
    for (int i = 0; i < bundle->count; i++)
        if (bundle->face[i].slot == slot) return;
    int place = bundle->count < OC_BUNDLE_SIZE ? bundle->count++ : spare;
    bundle->face[place].slot = slot;
    bundle->face[place].triangle = oc_body_triangle(bundle->body, slot);
    bundle->face[place].normal = oc_triangle_normal(&bundle->face[place].triangle);
}

/* The true depth at `p`, which the model is for. */
static oc_inner_point measure(oc_ascent *a, oc_vec p, const model *m) {
    oc_inner_point at = {p, 0};
    for (int side = 0; side < a->body_count && at.depth >= 0; side++) {
        oc_bundle *bundle = &a->bundles[side];
        oc_closest nearest =
            oc_closest_on_skin(bundle->body, p, m->terms[side][m->nearest[side]].value, a->worker);
        a->queries += 2;
        if (nearest.distance == INFINITY) return (oc_inner_point){p, -1};
        add_face(bundle, nearest.slot, m->farthest[side]);
        at.depth = oc_body_contains(bundle->body, p, a->worker) ? at.depth + nearest.distance : -1;
    }
    if (at.depth > a->best.depth) a->best = at;
    return at;
}

static void climb(oc_ascent *a, oc_inner_point from, double floor, double range, bool may_roam,
                  const effort *e) {
    oc_inner_point top = from;
    oc_vec p = from.point, step;
    double length = range, last_depth = from.depth;
    bool is_measured = true;
    model m;
    for (int i = 0; i < e->steps && oc_worker_step(a->worker, 32); i++) {
        bool is_free = may_roam && top.depth == a->best.depth;
        if (!is_free && oc_length(oc_sub(p, from.point)) > range) return;
        linearise(a, p, &m);
        double goal = oc_max(floor, a->best.depth);
        if (!is_measured && !is_free && m.depth + HOPED_STEPS * (m.depth - last_depth) < goal)
            return;
        last_depth = m.depth;
        if (!is_measured && m.depth > goal) {
            oc_inner_point at = measure(a, p, &m);
            double travelled = oc_length(oc_sub(p, top.point));
            length = at.depth > top.depth ? oc_max(length, 2 * travelled)
                                          : oc_min(length, travelled * 0.75);
            if (at.depth > top.depth) top = at;
            p = top.point;
            is_measured = true;
        } else {
            if (!find_step(&m, is_free ? length : oc_min(length, 0.99 * range), e, &step)) return;
            p = oc_add(p, step);
            is_measured = false;
        }
    }
}

/* Most starts lead nowhere, or to a top that is known. This tells so in a few steps that each go
 * straight for a level near the goal. The planes are below the true distances, hence the lower
 * level. */
static bool reaches_new_slope(oc_ascent *a, oc_inner_point *from, double goal, double range) {
    oc_vec start = from->point, step;
    model m;
    for (int i = 0; i < SCREENING_STEPS; i++) {
        if (from->depth == a->best.depth) return true;
        if (oc_length(oc_sub(from->point, a->best.point)) < SAME_TOP * a->best.depth) return false;
        if (from->depth >= PROMISING * goal) return true;
        linearise(a, from->point, &m);
        double left = range - oc_length(oc_sub(from->point, start));
        if (!step_to_level(&m, SCREENING_LEVEL * goal, left, &step)) return false;
        oc_vec p = oc_add(from->point, step);
        linearise(a, p, &m);
        oc_inner_point at = measure(a, p, &m);
        if (at.depth > from->depth) *from = at;
    }
    return true;
}

void oc_ascent_start(oc_ascent *a, const oc_body *first, const oc_body *second, oc_worker *worker) {
    a->bundles[0].body = first;
    a->bundles[1].body = second;
    a->bundles[0].count = a->bundles[1].count = 0;
    a->body_count = second ? 2 : 1;
    a->best = (oc_inner_point){oc_splat(NAN), -1};
    a->queries = 0;
    a->worker = worker;
}

bool oc_ascend(oc_ascent *a, oc_vec start, double floor, double range, bool may_roam) {
    model m;
    linearise(a, start, &m);
    oc_inner_point from = measure(a, start, &m);
    if (from.depth > 0 && reaches_new_slope(a, &from, oc_max(floor, a->best.depth), range))
        climb(a, from, floor, range, may_roam, &searching);
    return from.depth >= 0;
}

void oc_polish_ascent(oc_ascent *a) {
    if (a->best.depth > 0) climb(a, a->best, 0, a->best.depth, true, &polishing);
}
