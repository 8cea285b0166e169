/* AABBs come first, since the groups have trees of them already. Where they give many more pairs
 * than there are bodies, those are dropped and oriented boxes take over. The count is of pairs that
 * pass a float64 test, so the choice is the same on every instruction set. */
#include "clash/near_pairs.h"

#include "base/sort.h"
#include "depth/tolerance.h"
#include "query/obb_tree.h"
#include "traversal/one_tree.h"

/* Judging this many pairs costs more than a tree of oriented boxes does. */
#define FEW_PAIRS 256
#define FEW_PAIRS_PER_BODY 4

/* The bodies of a target that stand still, or those that move. */
typedef struct {
    const oc_group *group;
    const oc_target *still_in; /* NULL if they move */
    oc_obb_tree *moving_tree;  /* built on first need */
} body_set;

typedef struct {
    const oc_near_pair_query *query;
    int64_t pose;
    double rounding; /* the most of any body */
    oc_list *rows;
    oc_worker *worker;
    bool body_is_of_a;
} listing;

static double max_distance_for(const listing *l, double diagonal) {
    const oc_check_rules *rules = &l->query->rules;
    return oc_max(rules->clearance, rules->tolerance < 0
                                        ? oc_most_rounding_tolerance(diagonal, l->rounding)
                                        : rules->tolerance);
}

static double max_distance_between(const listing *l, const oc_body *a, const oc_body *b) {
    const oc_check_rules *rules = &l->query->rules;
    return oc_max(rules->clearance, oc_pair_tolerance(rules, a, b));
}

/* Returns false if it fails the worker. */
static bool list_if_near(const listing *l, const oc_body *body, const oc_body *partner) {
    double max_distance = max_distance_between(l, body, partner);
    if (oc_aabb_gap(body->bounds, partner->bounds) > max_distance * (1 + 0x1p-40)) return true;
    int64_t own = body->object, other = partner->object;
    bool is_first = l->query->is_one_set ? own < other : l->body_is_of_a;
    oc_near_pair *row = OC_APPEND(l->worker, l->rows, oc_near_pair);
    if (row) *row = (oc_near_pair){l->pose, is_first ? own : other, is_first ? other : own};
    return row;
}

typedef struct {
    oc_visitor base;
    const listing *listing;
    const oc_body *body;
    bool is_among_its_own;
    size_t most_rows;
} aabb_search;

static bool visit_partner(oc_visitor *self, const oc_body *partner, uint32_t slot) {
    (void)slot;
    const aabb_search *s = (aabb_search *)self;
    if (!partner->mesh->face_count || (s->is_among_its_own && partner->object <= s->body->object))
        return true;
    return list_if_near(s->listing, s->body, partner) && s->listing->rows->count <= s->most_rows;
}

/* Returns false, and lists none, if there are more than `most`. */
static bool pair_up_by_aabbs(const listing *l, const oc_group *bodies, const oc_group *partners,
                             bool is_one_group, size_t most) {
    size_t first = l->rows->count;
    aabb_search s = {{visit_partner, 0, l->worker}, l, NULL, is_one_group, first + most};
    oc_body_cursor cursor = {0};
    while ((s.body = oc_next_body(bodies, &cursor)) && oc_worker_step(l->worker, 4)) {
        s.base.limit = max_distance_for(l, oc_body_diagonal(s.body));
        if (s.body->mesh->face_count && !oc_walk_bodies_near(partners, s.body->bounds, &s.base)) {
            l->rows->count = first;
            return false;
        }
    }
    return true;
}

typedef struct {
    oc_proxy_visitor base;
    const listing *listing;
} obb_search;

static double max_proxy_distance(const oc_proxy_visitor *self, double diagonal) {
    return max_distance_for(((const obb_search *)self)->listing, diagonal);
}

static bool visit_proxies(oc_proxy_visitor *self, const oc_proxy *a, const oc_proxy *b) {
    const listing *l = ((obb_search *)self)->listing;
    if (l->query->is_one_set && a->body == b->body) return true;
    return oc_obbs_are_apart(&a->box, &b->box, max_distance_between(l, a->body, b->body)) ||
           list_if_near(l, a->body, b->body);
}

/* Returns NULL when it fails the worker. */
static const oc_obb_tree *obb_tree_of(body_set *set, oc_worker *worker) {
    if (set->still_in) return oc_still_obb_tree(set->still_in, worker);
    if (!set->moving_tree) set->moving_tree = oc_obb_tree_create(set->group, worker);
    return set->moving_tree;
}

/* A pair may be listed more than once. */
static void pair_up(listing *l, body_set *bodies, body_set *partners, bool body_is_of_a) {
    l->body_is_of_a = body_is_of_a;
    bool is_one_group = l->query->is_one_set && bodies->group == partners->group;

    /* Still partners serve every pose with one tree, so they do not count against movers. */
    size_t count = bodies->group->count;
    if (!is_one_group && (bodies->still_in || !partners->still_in)) count += partners->group->count;
    size_t most = FEW_PAIRS + FEW_PAIRS_PER_BODY * count;
    if (pair_up_by_aabbs(l, bodies->group, partners->group, is_one_group, most)) return;

    const oc_obb_tree *own = obb_tree_of(bodies, l->worker);
    const oc_obb_tree *other = obb_tree_of(partners, l->worker);
    if (l->worker->status != OC_OK) return;
    obb_search s = {{max_proxy_distance, visit_proxies, l->worker}, l};
    if (is_one_group)
        oc_walk_obb_tree(own, &s.base);
    else
        oc_walk_obb_trees(own, other, &s.base);
}

static double most_rounding_in(const oc_group *group) {
    double most = 0;
    oc_body_cursor cursor = {0};
    for (const oc_body *body; (body = oc_next_body(group, &cursor));)
        most = oc_max(most, oc_storage_rounding(body));
    return most;
}

static double most_rounding(const oc_group *first, const oc_group *second) {
    return oc_max(most_rounding_in(first), most_rounding_in(second));
}

void oc_near_pairs_prepare(oc_near_pair_query *query) {
    bool is_needed = query->rules.tolerance < 0;
    query->still_rounding = !is_needed ? 0 : most_rounding(&query->a->still, &query->b->still);
}

static body_set still_set(const oc_target *target) {
    return (body_set){&target->still, target, NULL};
}

static void pair_up_movers(listing *l, body_set *still_a, body_set *still_b) {
    const oc_near_pair_query *q = l->query;
    oc_posed_target a, own_b, *b = q->is_one_set ? &a : &own_b;
    bool is_a_set = oc_pose_target(&a, q->a, (size_t)l->pose, l->worker);
    bool is_b_set = q->is_one_set || oc_pose_target(b, q->b, (size_t)l->pose, l->worker);
    body_set moving_a = {.group = &a.moving}, moving_b = {.group = &b->moving};
    if (is_a_set && is_b_set) {
        l->rounding = oc_max(l->rounding, most_rounding(&a.moving, &b->moving));
        pair_up(l, &moving_a, still_b, true);
        pair_up(l, &moving_a, q->is_one_set ? &moving_a : &moving_b, true);
        if (!q->is_one_set) pair_up(l, &moving_b, still_a, false);
    }
    oc_obb_tree_free(moving_a.moving_tree);
    oc_obb_tree_free(moving_b.moving_tree);
    oc_posed_target_free(&a);
    if (!q->is_one_set) oc_posed_target_free(b);
}

static int compare_pairs(const void *first, const void *second) {
    const oc_near_pair *p = first, *q = second;
    return p->a != q->a ? OC_COMPARE(p->a, q->a) : OC_COMPARE(p->b, q->b);
}

/* Of the sorted rows from `first` on. */
static void drop_repeats(oc_list *rows, size_t first, oc_worker *worker) {
    oc_near_pair *pairs = rows->items;
    size_t kept = first;
    for (size_t i = first; i < rows->count && oc_worker_pass(worker, i); i++)
        if (kept == first || compare_pairs(&pairs[kept - 1], &pairs[i])) pairs[kept++] = pairs[i];
    rows->count = kept;
}

void oc_list_near_pairs(const oc_near_pair_query *query, int64_t pose, oc_list *rows,
                        oc_worker *worker) {
    size_t first = rows->count;
    listing l = {query, pose, query->still_rounding, rows, worker, true};
    body_set still_a = still_set(query->a), still_b = still_set(query->b);
    if (pose < 0)
        pair_up(&l, &still_a, &still_b, true);
    else
        pair_up_movers(&l, &still_a, &still_b);
    if (oc_list_sort(rows, first, sizeof(oc_near_pair), compare_pairs, worker))
        drop_repeats(rows, first, worker);
}
