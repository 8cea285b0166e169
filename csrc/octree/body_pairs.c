#include "octree/body_pairs.h"

#include "octree/walk.h"

/* One body of the smaller target, looking for partners in the larger. */
typedef struct {
    oc_visitor base;
    oc_body_pair_visitor *visitor;
    const oc_body *body;
    bool is_of_a;
} seeker;

static bool pair_up(oc_visitor *self, const oc_body *partner, uint32_t slot) {
    (void)slot;
    seeker *s = (seeker *)self;
    bool goes_on = s->is_of_a ? s->visitor->visit(s->visitor, s->body, partner)
                              : s->visitor->visit(s->visitor, partner, s->body);
    self->limit = s->visitor->limit;
    return goes_on;
}

static bool walk_stages(const oc_stage *a, const oc_stage *b, oc_body_pair_visitor *visitor) {
    bool is_a_smaller = oc_stage_size(a) <= oc_stage_size(b);
    const oc_stage *smaller = is_a_smaller ? a : b, *larger = is_a_smaller ? b : a;
    seeker s = {{pair_up, visitor->limit, visitor->worker}, visitor, NULL, is_a_smaller};
    for (size_t i = 0; i < oc_stage_size(smaller); i++) {
        s.body = oc_stage_body(smaller, i);
        if (!oc_worker_step(visitor->worker, 1) ||
            !oc_walk_bodies_near(larger->still, s.body->bounds, &s.base) ||
            !oc_walk_bodies_near(&larger->moving, s.body->bounds, &s.base))
            return false;
    }
    return true;
}

bool oc_walk_body_pairs(const oc_target *a, const oc_target *b, size_t pose,
                        oc_body_pair_visitor *visitor) {
    oc_stage of_a, of_b;
    bool is_a_set = oc_stage_set(&of_a, a, pose, visitor->worker);
    bool is_b_set = oc_stage_set(&of_b, b, pose, visitor->worker);
    bool is_complete = is_a_set && is_b_set && walk_stages(&of_a, &of_b, visitor);
    oc_stage_free(&of_a);
    oc_stage_free(&of_b);
    return is_complete;
}
