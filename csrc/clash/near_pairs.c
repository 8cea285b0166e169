#include "clash/near_pairs.h"

#include "base/sort.h"
#include "depth/tolerance.h"
#include "traversal/one_tree.h"

typedef struct {
    oc_visitor base;
    const oc_near_pair_query *query;
    int64_t pose;
    double rounding; /* the most of any body */
    oc_list *rows;
    const oc_body *body;
    bool body_is_of_a, is_among_its_own;
} listing;

static bool list_if_near(oc_visitor *self, const oc_body *partner, uint32_t slot) {
    (void)slot;
    const listing *l = (listing *)self;
    if (!partner->mesh->face_count || (l->is_among_its_own && partner->object <= l->body->object))
        return true;
    const oc_check_rules *rules = &l->query->rules;
    double max_distance = oc_max(rules->clearance, oc_pair_tolerance(rules, l->body, partner));
    if (oc_aabb_gap(l->body->bounds, partner->bounds) > max_distance * (1 + 0x1p-40)) return true;
    int64_t own = l->body->object, other = partner->object;
    bool is_first = l->query->is_one_set ? own < other : l->body_is_of_a;
    oc_near_pair *row = OC_APPEND(self->worker, l->rows, oc_near_pair);
    if (row) *row = (oc_near_pair){l->pose, is_first ? own : other, is_first ? other : own};
    return row;
}

static void pair_up(listing *l, const oc_group *bodies, const oc_group *partners,
                    bool body_is_of_a) {
    const oc_check_rules *rules = &l->query->rules;
    l->body_is_of_a = body_is_of_a;
    l->is_among_its_own = l->query->is_one_set && bodies == partners;
    for (size_t i = 0; i < bodies->count && oc_worker_step(l->base.worker, 4); i++) {
        l->body = &bodies->bodies[i];
        double tolerance = rules->tolerance < 0 ? oc_max(oc_size_tolerance(l->body), l->rounding)
                                                : rules->tolerance;
        l->base.limit = oc_max(rules->clearance, tolerance);
        if (l->body->mesh->face_count) oc_walk_bodies_near(partners, l->body->bounds, &l->base);
    }
}

static double most_rounding(const oc_group *first, const oc_group *second) {
    double most = 0;
    for (size_t i = 0; i < first->count + second->count; i++)
        most =
            oc_max(most, oc_storage_rounding(i < first->count ? &first->bodies[i]
                                                              : &second->bodies[i - first->count]));
    return most;
}

void oc_near_pairs_prepare(oc_near_pair_query *query) {
    query->still_rounding = most_rounding(&query->a->still, &query->b->still);
}

static void pair_up_movers(listing *l) {
    const oc_near_pair_query *q = l->query;
    oc_posed_target a, own_b, *b = q->is_one_set ? &a : &own_b;
    bool is_a_set = oc_pose_target(&a, q->a, (size_t)l->pose, l->base.worker);
    bool is_b_set = q->is_one_set || oc_pose_target(b, q->b, (size_t)l->pose, l->base.worker);
    if (is_a_set && is_b_set) {
        l->rounding = oc_max(l->rounding, most_rounding(&a.moving, &b->moving));
        pair_up(l, &a.moving, b->still, true);
        pair_up(l, &a.moving, &b->moving, true);
        if (!q->is_one_set) pair_up(l, &b->moving, a.still, false);
    }
    oc_posed_target_free(&a);
    if (!q->is_one_set) oc_posed_target_free(b);
}

static int compare_pairs(const void *first, const void *second) {
    const oc_near_pair *p = first, *q = second;
    return p->a != q->a ? OC_COMPARE(p->a, q->a) : OC_COMPARE(p->b, q->b);
}

void oc_list_near_pairs(const oc_near_pair_query *query, int64_t pose, oc_list *rows,
                        oc_worker *worker) {
    size_t first = rows->count;
    listing l = {.base = {list_if_near, 0, worker},
                 .query = query,
                 .pose = pose,
                 .rounding = query->still_rounding,
                 .rows = rows};
    if (pose < 0)
        pair_up(&l, &query->a->still, &query->b->still, true);
    else
        pair_up_movers(&l);
    oc_list_sort(rows, first, sizeof(oc_near_pair), compare_pairs, worker);
}
