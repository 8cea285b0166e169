#include "motion/swept_pairs.h"

#include "base/sort.h"
#include "traversal/one_tree.h"

/* Carrying this many pairs through the search costs more than listing them again for half the span.
 */
#define FEW_PAIRS 256
#define FEW_PAIRS_PER_PART 16
#define SHORTEST_SPAN 0x1p-16

/* More riders than this on one carrier get a tree of their own. */
#define FEW_RIDERS 32

/* What a chain of rotations that were rounded to float32 can reach. */
#define FLOAT32_DISTORTION (1 + 1e-4)

typedef struct {
    oc_visitor base;
    const oc_sweep_query *query;
    oc_step *step;
    double half_span;
    oc_resting_pairs resting;
    oc_list *pairs;
    size_t most;    /* the count of pairs over which the span is to be halved */
    int32_t part;   /* whose partners are being visited */
    oc_aabb bounds; /* swept by that part */
    int64_t first_object;
    bool is_within_run; /* so that each pair is met from both ends */
} listing;

static double travel_of(const listing *l, int32_t part) {
    return oc_travel_bound(l->step, part, -1, l->half_span) + oc_placing_error(l->step, part);
}

static oc_aabb resting_bounds(const listing *l, int32_t part) {
    return oc_aabb_grown(oc_step_part_now(l->step, part)->bounds, oc_placing_error(l->step, part));
}

static oc_aabb swept_bounds(const listing *l, int32_t part) {
    return oc_aabb_grown(oc_step_part_now(l->step, part)->bounds, travel_of(l, part));
}

/* In float64, so that the same pairs are listed on every instruction set. */
static bool are_near(oc_aabb a, oc_aabb b, double margin) {
    return oc_aabb_gap(a, b) <= margin * (1 + 0x1p-40);
}

/* `widest` is the query's margin for such a pair. */
static double margin_of(const listing *l, int32_t part, int64_t other, double widest) {
    const oc_sweep_query *q = l->query;
    if (!q->margin_by_rank) return widest;
    return q
        ->margin_by_rank[oc_pair_rank(q->margin_rules, l->step->tree->parts[part].object, other)];
}

static bool list_pair(listing *l, int32_t part, int32_t other_part, const oc_body *obstacle,
                      int64_t other, double margin) {
    int64_t own = l->step->tree->parts[part].object;
    if (!oc_is_pair_tested(&l->query->pairs, own, other)) return true;
    oc_swept_pair *pair = OC_APPEND(l->base.worker, l->pairs, oc_swept_pair);
    if (pair)
        *pair = (oc_swept_pair){own < other ? own : other,
                                own < other ? other : own,
                                part,
                                other_part,
                                obstacle,
                                margin,
                                SIZE_MAX,
                                false,
                                0};
    return pair && l->pairs->count <= l->most;
}

static bool visit_obstacle(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)slot;
    listing *l = (listing *)self;
    int64_t other = l->first_object + body->object;
    double margin = margin_of(l, l->part, other, l->query->margin);
    if (!body->mesh->face_count || !are_near(l->bounds, body->bounds, margin)) return true;
    return list_pair(l, l->part, -1, body, other, margin);
}

static bool pair_with_obstacles(listing *l, const oc_obstacles *obstacles) {
    l->base.visit = visit_obstacle;
    l->base.limit = 2 * l->query->margin;
    l->first_object = obstacles->first_object;
    for (l->part = 0; obstacles->group && (size_t)l->part < l->step->tree->part_count; l->part++) {
        if (l->resting != OC_LIST_RESTING && oc_carrier_of(l->step, l->part).frame < 0) continue;
        l->bounds = swept_bounds(l, l->part);
        if (!oc_worker_step(l->base.worker, 4) ||
            !oc_walk_bodies_near(obstacles->group, l->bounds, &l->base))
            return false;
    }
    return true;
}

/* Parts that ride together are as near now as they ever get, but for their carrier's distortion. */
static bool may_riders_meet(const listing *l, int32_t a, int32_t b, double margin) {
    double distortion = margin > 0 ? oc_carrier_of(l->step, a).distortion : 1;
    if (l->resting != OC_LIST_RESTING &&
        distortion <= (l->resting == OC_SKIP_RESTING ? FLOAT32_DISTORTION : OC_NO_DISTORTION))
        return false;
    return are_near(resting_bounds(l, a), resting_bounds(l, b), margin * distortion);
}

static bool list_own_pair(listing *l, int32_t a, int32_t b) {
    bool are_riders = oc_carrier_of(l->step, a).frame == oc_carrier_of(l->step, b).frame;
    int64_t other = l->step->tree->parts[b].object;
    double margin = margin_of(l, a, other, l->query->self_margin);
    if (are_riders ? !may_riders_meet(l, a, b, margin)
                   : !are_near(swept_bounds(l, a), swept_bounds(l, b), margin))
        return true;
    /* A shorter span would spare nothing for riders, and little for a tree's own list of pairs. */
    if (l->most < SIZE_MAX && (are_riders || l->step->tree->pairs)) l->most++;
    return list_pair(l, a, b, NULL, other, margin);
}

/* Parts are sorted into crowds, within which swept bounds would find very many pairs in vain: the
 * two sides, whose own pairs are not tested, or else the many riders of each carrier. */
enum { NO_CROWD = -2 };

typedef struct {
    int32_t crowd, part;
} member;

typedef struct {
    size_t first, end;
} member_run;

static int compare_members(const void *first, const void *second) {
    const member *p = first, *q = second;
    return p->crowd != q->crowd ? OC_COMPARE(p->crowd, q->crowd) : OC_COMPARE(p->part, q->part);
}

static bool sort_into_crowds(const listing *l, oc_list *members) {
    const oc_kinematic_tree *tree = l->step->tree;
    int64_t second_side = l->query->pairs.second_side;
    oc_worker *worker = l->base.worker;
    size_t *riders = OC_NEW_ARRAY(worker, tree->frame_count + 1, size_t); /* the world's first */
    for (int32_t part = 0; (size_t)part < tree->part_count && oc_worker_step(worker, 1); part++)
        riders[oc_carrier_of(l->step, part).frame + 1]++;
    for (int32_t part = 0; (size_t)part < tree->part_count && oc_worker_step(worker, 1); part++) {
        oc_reference carrier = oc_carrier_of(l->step, part);
        /* The limit of the walks, twice the margin, allows for this much distortion. */
        bool is_crowded = riders[carrier.frame + 1] > FEW_RIDERS &&
                          (l->query->self_margin == 0 || carrier.distortion <= 1.5);
        int32_t crowd = second_side  ? tree->parts[part].object >= second_side
                        : is_crowded ? carrier.frame
                                     : NO_CROWD;
        member *added = OC_APPEND(worker, members, member);
        if (added) *added = (member){crowd, part};
    }
    oc_free(riders);
    return worker->status == OC_OK &&
           oc_list_sort(members, 0, sizeof(member), compare_members, worker);
}

static bool visit_own_part(oc_visitor *self, const oc_body *stand_in, uint32_t slot) {
    (void)slot;
    listing *l = (listing *)self;
    return (l->is_within_run && stand_in->object <= l->part) ||
           list_own_pair(l, l->part, (int32_t)stand_in->object);
}

/* The runs are the same, or share no member. A top-level tree is built over bodies that stand in
 * for the partners, and have only bounds and a number. */
static bool pair_runs(listing *l, const member *members, member_run seekers, member_run partners,
                      oc_aabb bounds_of(const listing *, int32_t)) {
    oc_worker *worker = l->base.worker;
    size_t count = partners.end - partners.first;
    oc_body *stand_ins = OC_NEW_ARRAY(worker, count, oc_body);
    for (size_t i = 0; i < count && oc_worker_step(worker, 4); i++) {
        int32_t part = members[partners.first + i].part;
        stand_ins[i] = (oc_body){
            .mesh = l->step->tree->parts[part].mesh, .bounds = bounds_of(l, part), .object = part};
    }
    oc_group group = {0};
    bool is_complete = worker->status == OC_OK && oc_group_build(&group, stand_ins, count, worker);
    l->base.visit = visit_own_part;
    l->base.limit = 2 * l->query->self_margin;
    l->is_within_run = seekers.first == partners.first;
    for (size_t i = seekers.first; is_complete && i < seekers.end; i++) {
        l->part = members[i].part;
        is_complete = oc_worker_step(worker, 4) &&
                      oc_walk_bodies_near(&group, bounds_of(l, l->part), &l->base);
    }
    oc_group_free(&group);
    oc_free(stand_ins);
    return is_complete;
}

/* The run is of whole crowds. It is split at the change of crowd that is nearest to its middle, so
 * the recursion is as deep as the logarithm of its length. */
static bool pair_crowds(listing *l, const member *members, member_run run) {
    int32_t crowd = members[run.first].crowd;
    if (crowd == members[run.end - 1].crowd)
        return l->query->pairs.second_side ||
               pair_runs(l, members, run, run, crowd == NO_CROWD ? swept_bounds : resting_bounds);
    size_t low = (run.first + run.end) / 2, high = (run.first + run.end + 1) / 2;
    while (members[low - 1].crowd == members[low].crowd &&
           members[high - 1].crowd == members[high].crowd)
        low--, high++;
    size_t split = members[low - 1].crowd != members[low].crowd ? low : high;
    member_run before = {run.first, split}, after = {split, run.end};
    return pair_runs(l, members, before, after, swept_bounds) && pair_crowds(l, members, before) &&
           pair_crowds(l, members, after);
}

static bool pair_all_parts(listing *l) {
    oc_list members = {0};
    bool is_complete = sort_into_crowds(l, &members) &&
                       pair_crowds(l, members.items, (member_run){0, members.count});
    oc_list_free(&members);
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

/* Whether some part may move by more than its own size. */
static bool has_fast_part(const listing *l) {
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
                         oc_resting_pairs resting, oc_list *pairs, oc_worker *worker) {
    oc_step_set_time(step, oc_middle_of(span));
    listing l = {.base.worker = worker,
                 .query = query,
                 .step = step,
                 .half_span = (span.end - span.start) / 2,
                 .resting = resting,
                 .pairs = pairs,
                 .most = SIZE_MAX};
    if (l.half_span > SHORTEST_SPAN && has_fast_part(&l))
        l.most = FEW_PAIRS + FEW_PAIRS_PER_PART * step->tree->part_count;
    pairs->count = 0;
    return pair_with_obstacles(&l, &query->pairs.obstacles[0]) &&
           pair_with_obstacles(&l, &query->pairs.obstacles[1]) && pair_own_parts(&l) &&
           oc_list_sort(pairs, 0, sizeof(oc_swept_pair), compare_pairs, worker);
}
