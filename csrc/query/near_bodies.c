#include "query/near_bodies.h"

#include "query/obb_tree.h"

/* Ruling out this many pairs one by one costs more than a tree of oriented boxes does. */
#define FEW_PAIRS 256
#define FEW_PAIRS_PER_BODY 16

/* Bodies with several proxies meet many times in close succession. So many pairs are remembered. */
#define RECENT_PAIRS 256

typedef struct {
    oc_body_pair_visitor base;
    oc_body_pair_visitor *visitor;
    size_t pairs_left;
    bool has_run_out;
} aabb_search;

static bool visit_while_few(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    aabb_search *s = (aabb_search *)self;
    s->has_run_out = s->pairs_left-- == 0;
    bool goes_on = !s->has_run_out && s->visitor->visit(s->visitor, a, b);
    self->limit = s->visitor->limit;
    return goes_on;
}

typedef struct {
    oc_proxy_visitor base;
    oc_body_pair_visitor *visitor;
    bool is_within_one;
    const oc_body *recent[RECENT_PAIRS][2];
} obb_search;

static double current_limit(const oc_proxy_visitor *self, double diagonal) {
    (void)diagonal;
    return ((const obb_search *)self)->visitor->limit;
}

static bool visit_unless_recent(oc_proxy_visitor *self, const oc_proxy *a, const oc_proxy *b) {
    obb_search *s = (obb_search *)self;
    if (s->is_within_one && a->body->object >= b->body->object)
        return a->body == b->body || visit_unless_recent(self, b, a);
    const oc_body **recent =
        s->recent[(size_t)(31 * a->body->object + b->body->object) % RECENT_PAIRS];
    if (recent[0] == a->body && recent[1] == b->body) return true;
    recent[0] = a->body;
    recent[1] = b->body;
    return s->visitor->visit(s->visitor, a->body, b->body);
}

static bool walk_obbs_between(const oc_obb_tree *const still[2], oc_obb_tree *const moving[2],
                              obb_search *s) {
    return oc_walk_obb_trees(still[0], still[1], &s->base) &&
           oc_walk_obb_trees(still[0], moving[1], &s->base) &&
           oc_walk_obb_trees(moving[0], still[1], &s->base) &&
           oc_walk_obb_trees(moving[0], moving[1], &s->base);
}

static bool walk_obbs_within(const oc_obb_tree *still, const oc_obb_tree *moving, size_t pose,
                             obb_search *s) {
    if (pose == OC_STILL_PAIRS) return oc_walk_obb_tree(still, &s->base);
    return oc_walk_obb_trees(moving, still, &s->base) && oc_walk_obb_tree(moving, &s->base);
}

static bool walk_by_obbs(const oc_target *const targets[2], size_t pose,
                         oc_body_pair_visitor *visitor) {
    oc_worker *worker = visitor->worker;
    int count = targets[1] ? 2 : 1;
    oc_posed_target posed[2];
    oc_obb_tree *moving[2] = {NULL, NULL};
    const oc_obb_tree *still[2] = {NULL, NULL};
    for (int i = 0; i < count; i++) {
        if (!oc_pose_target(&posed[i], targets[i], pose, worker)) continue;
        moving[i] = oc_obb_tree_create(&posed[i].moving, worker);
        still[i] = oc_still_obb_tree(targets[i], worker);
    }
    obb_search s = {.base = {current_limit, visit_unless_recent, worker},
                    .visitor = visitor,
                    .is_within_one = count == 1};
    bool is_complete =
        worker->status == OC_OK && (count == 2 ? walk_obbs_between(still, moving, &s)
                                               : walk_obbs_within(still[0], moving[0], pose, &s));
    for (int i = 0; i < count; i++) {
        oc_obb_tree_free(moving[i]);
        oc_posed_target_free(&posed[i]);
    }
    return is_complete;
}

static bool walk_unfiltered(const oc_target *a, const oc_target *b, size_t pose,
                            oc_body_pair_visitor *visitor) {
    size_t other_count = (b ? b : a)->object_count;
    if (a->object_count <= FEW_PAIRS_PER_BODY || other_count <= FEW_PAIRS_PER_BODY)
        return oc_walk_body_pairs(a, b, pose, visitor);
    size_t most = FEW_PAIRS + FEW_PAIRS_PER_BODY * (a->object_count + other_count);
    aabb_search s = {{visit_while_few, visitor->limit, visitor->worker}, visitor, most, false};
    bool is_complete = oc_walk_body_pairs(a, b, pose, &s.base);
    return s.has_run_out ? walk_by_obbs((const oc_target *[]){a, b}, pose, visitor) : is_complete;
}

typedef struct {
    oc_body_pair_visitor base;
    oc_body_pair_visitor *visitor;
    const oc_pair_filter *filter;
    int64_t first_of_b;
} filtered_search;

static bool visit_unless_ignored(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    filtered_search *s = (filtered_search *)self;
    if (oc_is_ignored(s->filter, a->object, s->first_of_b + b->object)) return true;
    bool goes_on = s->visitor->visit(s->visitor, a, b);
    self->limit = s->visitor->limit;
    return goes_on;
}

bool oc_walk_near_bodies(const oc_target_pairs *pairs, size_t pose, oc_body_pair_visitor *visitor) {
    if (!pairs->filter) return walk_unfiltered(pairs->a, pairs->b, pose, visitor);
    filtered_search s = {{visit_unless_ignored, visitor->limit, visitor->worker},
                         visitor,
                         pairs->filter,
                         pairs->b ? (int64_t)pairs->a->object_count : 0};
    return walk_unfiltered(pairs->a, pairs->b, pose, &s.base);
}
