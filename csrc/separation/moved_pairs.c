#include "separation/moved_pairs.h"

#include "depth/tolerance.h"
#include "scene/repeats.h"
#include "solid/shells.h"
#include "traversal/broad_phase.h"
#include "traversal/two_trees.h"

/* As a part of the negligible length. */
#define ALLOWANCE 0.5

/* In allowances. A face that is shifted into its solid stands out of the next face at a sharp edge,
 * and this takes it back in at edges as sharp as atan(1 / 4), or 14 degrees. */
#define INSET 4

/* In units of the arithmetic noise. */
#define CLEARANCE 2

static double limit_of(double allowance, double clearance) {
    return allowance + 2 * clearance / OC_GRAZING;
}

static double largest_limit(const oc_group *group, oc_worker *worker) {
    double largest = 0;
    oc_body_cursor cursor = {0};
    for (const oc_body *body; (body = oc_next_body(group, &cursor)) && oc_worker_step(worker, 1);) {
        if (!body->mesh->face_count) continue;
        double tolerance = oc_most_rounding_tolerance(oc_body_diagonal(body), INFINITY);
        largest = oc_max(largest, limit_of(tolerance, CLEARANCE * oc_arithmetic_noise(body, body)));
    }
    return largest;
}

/* Either body of a pair bounds its tolerance, so the target with fewer will do. */
oc_mover oc_mover_of(const oc_posed_target *a, const oc_posed_target *b, oc_worker *worker) {
    const oc_posed_target *smaller = oc_posed_body_count(a) <= oc_posed_body_count(b) ? a : b;
    double near =
        oc_max(largest_limit(smaller->still, worker), largest_limit(&smaller->moving, worker));
    return (oc_mover){a, b, OC_MAY_TOUCH, near, worker};
}

typedef struct {
    oc_body_pair_visitor base;
    oc_fit fit;
    oc_vec move;
    oc_visit_bodies *visit;
    void *context;
} body_walk;

static bool visit_moved(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    const body_walk *walk = (body_walk *)self;
    if (!a->mesh->face_count || !b->mesh->face_count) return true;
    oc_moved_pair pair = {a, b, .clearance = CLEARANCE * oc_arithmetic_noise(a, b),
                          .worker = self->worker};
    if (walk->fit == OC_MAY_TOUCH)
        pair.allowance =
            oc_max(ALLOWANCE * oc_negligible_length(a, b, self->worker), 4 * pair.clearance);
    pair.limit = limit_of(pair.allowance, pair.clearance);
    oc_matrix matrix = {a->matrix.linear, oc_add(a->matrix.translation, walk->move)};
    oc_body_place(&pair.moved, a->mesh, &matrix, a->object);
    return oc_worker_step(self->worker, 8) && walk->visit(walk->context, &pair);
}

bool oc_walk_moved_bodies(const oc_mover *mover, oc_vec move, oc_visit_bodies *visit,
                          void *context) {
    double limit = mover->near + 8 * OC_ROUNDING * oc_magnitude(move);
    body_walk walk = {{visit_moved, limit, mover->worker}, mover->fit, move, visit, context};
    return oc_walk_posed_body_pairs(mover->a, move, mover->b, &walk.base) &&
           mover->worker->status == OC_OK;
}

typedef struct {
    oc_pair_visitor base;
    const oc_moved_pair *pair;
    oc_visit_faces *visit;
    void *context;
    bool must_intersect;
} face_walk;

static bool visit_faces(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    const face_walk *walk = (face_walk *)self;
    return oc_worker_step(self->worker, 2) &&
           walk->visit(walk->context, walk->pair, slot_a, slot_b);
}

static bool walk_faces(void *context, const oc_moved_pair *pair) {
    face_walk *walk = context;
    walk->base =
        (oc_pair_visitor){visit_faces, walk->must_intersect ? 0 : pair->limit, pair->worker};
    walk->pair = pair;
    oc_body rooms[2];
    return oc_walk_pair(oc_without_repeats(&pair->moved, &rooms[0], pair->worker),
                        oc_without_repeats(pair->b, &rooms[1], pair->worker), &walk->base);
}

bool oc_walk_moved_faces(const oc_mover *mover, oc_vec move, oc_visit_faces *visit, void *context) {
    return oc_walk_moved_bodies(mover, move, walk_faces,
                                &(face_walk){.visit = visit, .context = context});
}

bool oc_walk_intersecting_faces(const oc_mover *mover, oc_vec move, oc_visit_faces *visit,
                                void *context) {
    return oc_walk_moved_bodies(
        mover, move, walk_faces,
        &(face_walk){.visit = visit, .context = context, .must_intersect = true});
}

/* Where touching is allowed, the face of a solid is drawn back into it. A face that mates with it
 * then misses it, and one that enters the solid still meets it, even flush with its edge. */
static oc_contact_rule rule_for(const oc_moved_pair *pair, uint32_t slot_a, uint32_t slot_b) {
    oc_contact_rule rule = {.inset = -pair->clearance / 2, .clearance = pair->clearance};
    if (pair->allowance == 0) return rule;
    if (oc_solid_of(pair->a->mesh, pair->worker))
        rule.normal = oc_negate(oc_outward_normal(pair->a, slot_a, pair->worker));
    else if (oc_solid_of(pair->b->mesh, pair->worker))
        rule.normal = oc_outward_normal(pair->b, slot_b, pair->worker);
    rule.shift = oc_scale(rule.normal, pair->allowance);
    rule.inset = pair->allowance * (oc_magnitude(rule.normal) > 0 ? INSET : 1);
    return rule;
}

bool oc_faces_part(const oc_moved_pair *pair, uint32_t slot_a, uint32_t slot_b, const oc_line *line,
                   double now, oc_parting *parting) {
    oc_triangle s = oc_body_triangle(pair->a, slot_a), t = oc_body_triangle(pair->b, slot_b);
    oc_contact_rule rule = rule_for(pair, slot_a, slot_b);
    return oc_find_parting(&s, &t, line, &rule, now, parting);
}
