#include "traversal/broad_phase.h"

#include "traversal/one_tree.h"

/* One body, looking for partners in a group. */
typedef struct {
    oc_visitor base;
    oc_body_pair_visitor *visitor;
    const oc_body *body;
    bool is_within_one, is_among_its_own, is_of_a;
    oc_vec shift; /* of the body */
} partner_search;

static bool pair_up(oc_visitor *self, const oc_body *partner, uint32_t slot) {
    (void)slot;
    partner_search *s = (partner_search *)self;
    if (s->is_among_its_own && partner->object <= s->body->object) return true;
    bool is_first = s->is_within_one ? s->body->object < partner->object : s->is_of_a;
    bool goes_on = is_first ? s->visitor->visit(s->visitor, s->body, partner)
                            : s->visitor->visit(s->visitor, partner, s->body);
    self->limit = s->visitor->limit;
    return goes_on;
}

static bool find_partners(partner_search *s, const oc_group *group, const oc_posed_target *larger) {
    for (oc_body_cursor cursor = {0}; (s->body = oc_next_body(group, &cursor));) {
        oc_aabb bounds = {oc_add(s->body->bounds.low, s->shift),
                          oc_add(s->body->bounds.high, s->shift)};
        if (!oc_worker_step(s->base.worker, 1) ||
            !oc_walk_bodies_near(larger->still, bounds, &s->base) ||
            !oc_walk_bodies_near(&larger->moving, bounds, &s->base))
            return false;
    }
    return true;
}

bool oc_walk_posed_body_pairs(const oc_posed_target *a, oc_vec shift, const oc_posed_target *b,
                              oc_body_pair_visitor *visitor) {
    bool is_a_smaller = oc_posed_body_count(a) <= oc_posed_body_count(b);
    const oc_posed_target *smaller = is_a_smaller ? a : b, *larger = is_a_smaller ? b : a;
    partner_search s = {{pair_up, visitor->limit, visitor->worker},
                        visitor,
                        .is_of_a = is_a_smaller,
                        .shift = is_a_smaller ? shift : oc_negate(shift)};
    return find_partners(&s, smaller->still, larger) && find_partners(&s, &smaller->moving, larger);
}

static bool pair_groups(const oc_group *group, const oc_group *partners,
                        oc_body_pair_visitor *visitor) {
    partner_search s = {{pair_up, visitor->limit, visitor->worker},
                        visitor,
                        .is_within_one = true,
                        .is_among_its_own = group == partners};
    for (oc_body_cursor cursor = {0}; (s.body = oc_next_body(group, &cursor));)
        if (!oc_worker_step(visitor->worker, 1) ||
            !oc_walk_bodies_near(partners, s.body->bounds, &s.base))
            return false;
    return true;
}

static bool walk_pairs_within(const oc_target *target, size_t pose, oc_body_pair_visitor *visitor) {
    oc_posed_target posed;
    bool is_complete = oc_pose_target(&posed, target, pose, visitor->worker) &&
                       (pose != OC_STILL_PAIRS || pair_groups(posed.still, posed.still, visitor)) &&
                       pair_groups(&posed.moving, posed.still, visitor) &&
                       pair_groups(&posed.moving, &posed.moving, visitor);
    oc_posed_target_free(&posed);
    return is_complete;
}

bool oc_walk_body_pairs(const oc_target *a, const oc_target *b, size_t pose,
                        oc_body_pair_visitor *visitor) {
    if (!b) return walk_pairs_within(a, pose, visitor);
    oc_posed_target of_a, of_b;
    bool is_a_set = oc_pose_target(&of_a, a, pose, visitor->worker);
    bool is_b_set = oc_pose_target(&of_b, b, pose, visitor->worker);
    bool is_complete =
        is_a_set && is_b_set && oc_walk_posed_body_pairs(&of_a, oc_splat(0), &of_b, visitor);
    oc_posed_target_free(&of_a);
    oc_posed_target_free(&of_b);
    return is_complete;
}
