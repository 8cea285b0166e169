#include "motion/swept_pairs.h"

#include "base/sort.h"
#include "traversal/one_tree.h"

/* Carrying this many pairs through the search costs more than listing them again for half the span.
 */
#define FEW_PAIRS 256
#define FEW_PAIRS_PER_PART 16
#define SHORTEST_SPAN 0x1p-16

/* What a chain of rotations that were rounded to float32 can reach. */
#define RIGID_DISTORTION (1 + 1e-4)

typedef struct {
    oc_visitor base;
    const oc_sweep_query *query;
    oc_step *step;
    double half_span;
    bool with_riders;
    oc_list *pairs;
    size_t most;    /* of the pairs that were found by their bounds */
    int32_t part;   /* whose partners are being visited */
    oc_aabb bounds; /* swept by that part */
    int64_t first_object;
} listing;

static double travel_of(const listing *l, int32_t part) {
    return l->half_span * oc_speed_bound(l->step, part, -1) + oc_placing_error(l->step, part);
}

static oc_aabb swept_bounds(const listing *l, int32_t part) {
    return oc_aabb_grown(oc_step_part_now(l->step, part)->bounds, travel_of(l, part));
}

/* In float64, so that the same pairs are listed on every instruction set. */
static bool are_near(oc_aabb a, oc_aabb b, double margin) {
    return oc_aabb_gap(a, b) <= margin * (1 + 0x1p-40);
}

static bool list_pair(listing *l, int32_t part, int32_t other_part, const oc_body *obstacle,
                      int64_t other) {
    int64_t own = l->step->tree->parts[part].object;
    if (!oc_is_pair_tested(&l->query->pairs, own, other)) return true;
    oc_swept_pair *pair = OC_APPEND(l->base.worker, l->pairs, oc_swept_pair);
    if (pair)
        *pair = (oc_swept_pair){own < other ? own : other,
                                own < other ? other : own,
                                part,
                                other_part,
                                obstacle,
                                obstacle ? l->query->margin : l->query->self_margin,
                                SIZE_MAX,
                                false};
    return pair && l->pairs->count <= l->most;
}

static bool visit_obstacle(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)slot;
    listing *l = (listing *)self;
    if (!body->mesh->face_count || !are_near(l->bounds, body->bounds, l->query->margin))
        return true;
    return list_pair(l, l->part, -1, body, l->first_object + body->object);
}

static bool pair_with_obstacles(listing *l, const oc_obstacles *obstacles) {
    l->base.visit = visit_obstacle;
    l->base.limit = 2 * l->query->margin;
    l->first_object = obstacles->first_object;
    for (l->part = 0; obstacles->group && (size_t)l->part < l->step->tree->part_count; l->part++) {
        if (!l->with_riders && oc_speed_bound(l->step, l->part, -1) == 0) continue;
        l->bounds = swept_bounds(l, l->part);
        if (!oc_worker_step(l->base.worker, 4) ||
            !oc_walk_bodies_near(obstacles->group, l->bounds, &l->base))
            return false;
    }
    return true;
}

/* Parts that ride together are as near now as they ever get, but for the distortion of what carries
 * them. */
static bool list_own_pair(listing *l, int32_t a, int32_t b) {
    double margin = l->query->self_margin;
    if (oc_ride_together(l->step, a, b)) {
        double distortion =
            margin > 0 ? oc_common_reference(l->step, a, b, INFINITY).distortion : 1;
        if (!l->with_riders && distortion <= RIGID_DISTORTION) return true;
        margin *= distortion;
        margin += oc_placing_error(l->step, a) + oc_placing_error(l->step, b);
        if (!are_near(oc_step_part_now(l->step, a)->bounds, oc_step_part_now(l->step, b)->bounds,
                      margin))
            return true;
    } else if (!are_near(swept_bounds(l, a), swept_bounds(l, b), margin)) {
        return true;
    }
    l->most += l->most < SIZE_MAX && (l->step->tree->pairs || oc_ride_together(l->step, a, b));
    return list_pair(l, a, b, NULL, l->step->tree->parts[b].object);
}

static bool visit_own_part(oc_visitor *self, const oc_body *stand_in, uint32_t slot) {
    (void)slot;
    listing *l = (listing *)self;
    return stand_in->object <= l->part || list_own_pair(l, l->part, (int32_t)stand_in->object);
}

/* The top-level tree is built over bodies that have only their swept bounds and a number. */
static bool pair_all_parts(listing *l) {
    const oc_kinematic_tree *tree = l->step->tree;
    oc_worker *worker = l->base.worker;
    oc_body *stand_ins = OC_NEW_ARRAY(worker, tree->part_count, oc_body);
    for (size_t i = 0; i < tree->part_count && oc_worker_step(worker, 4); i++)
        stand_ins[i] = (oc_body){.mesh = tree->parts[i].mesh,
                                 .bounds = swept_bounds(l, (int32_t)i),
                                 .object = (int64_t)i};
    oc_group group = {0};
    bool is_complete =
        worker->status == OC_OK && oc_group_build(&group, stand_ins, tree->part_count, worker);
    l->base.visit = visit_own_part;
    l->base.limit = 2 * l->query->self_margin;
    for (l->part = 0; is_complete && (size_t)l->part < tree->part_count; l->part++)
        is_complete = oc_worker_step(worker, 4) &&
                      oc_walk_bodies_near(&group, stand_ins[l->part].bounds, &l->base);
    oc_group_free(&group);
    oc_free(stand_ins);
    return is_complete;
}

static bool pair_own_parts(listing *l) {
    const oc_kinematic_tree *tree = l->step->tree;
    if (!l->query->pairs.has_own_pairs || tree->part_count < 2) return true;
    if (!tree->pairs) return pair_all_parts(l);
    for (size_t i = 0; i < tree->pair_count; i++)
        if (!oc_worker_step(l->base.worker, 1) ||
            !list_own_pair(l, tree->pairs[i].a, tree->pairs[i].b))
            return false;
    return true;
}

static bool outruns_a_part(const listing *l) {
    for (int32_t part = 0;
         (size_t)part < l->step->tree->part_count && oc_worker_step(l->base.worker, 4); part++)
        if (l->half_span * oc_speed_bound(l->step, part, -1) >
            oc_aabb_diagonal(oc_step_part_now(l->step, part)->bounds) + l->query->margin)
            return true;
    return false;
}

static int compare_pairs(const void *first, const void *second) {
    const oc_swept_pair *p = first, *q = second;
    return p->lower != q->lower ? OC_COMPARE(p->lower, q->lower) : OC_COMPARE(p->higher, q->higher);
}

bool oc_list_swept_pairs(const oc_sweep_query *query, oc_step *step, oc_time_span span,
                         bool with_riders, oc_list *pairs, oc_worker *worker) {
    oc_step_set_time(step, oc_middle_of(span));
    listing l = {.base.worker = worker,
                 .query = query,
                 .step = step,
                 .half_span = (span.end - span.start) / 2,
                 .with_riders = with_riders,
                 .pairs = pairs,
                 .most = SIZE_MAX};
    if (l.half_span > SHORTEST_SPAN && outruns_a_part(&l))
        l.most = FEW_PAIRS + FEW_PAIRS_PER_PART * step->tree->part_count;
    pairs->count = 0;
    return pair_with_obstacles(&l, &query->pairs.obstacles[0]) &&
           pair_with_obstacles(&l, &query->pairs.obstacles[1]) && pair_own_parts(&l) &&
           oc_list_sort(pairs, 0, sizeof(oc_swept_pair), compare_pairs, worker);
}
