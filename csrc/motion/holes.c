/* A point is inside where the winding number is over 1/2. Off the surface that number changes
 * smoothly, and its gradient is the magnetic field of a current around the holes' rims, over 4 pi
 * (the law of Biot and Savart). An edge of length l at a distance r adds at most l / r^2 to that
 * field, and at most pi / r however long it is. */
#include "motion/holes.h"

#include "solid/seeds.h"
#include "solid/shells.h"

#define PI 3.14159265358979323846

typedef struct {
    oc_vec center;
    double radius;
} ball;

/* The most that an edge adds to the field anywhere in the ball. */
static double field_bound(ball around, oc_vec from, oc_vec to) {
    oc_vec edge = oc_sub(to, from), offset = oc_sub(around.center, from);
    double square = oc_dot(edge, edge);
    if (square == 0) return 0;
    double along = oc_min(oc_max(oc_dot(offset, edge) / square, 0), 1);
    double r = oc_length(oc_along(offset, edge, -along)) - around.radius;
    return r > 0 ? oc_min(sqrt(square) / r, PI) / r : INFINITY;
}

/* The most that the winding number changes from the ball's centre. The rims are the edges of the
 * fans, less the spokes that one triangle shares with the next. */
static double winding_change(const oc_body *body, const oc_closure *closure, ball around,
                             oc_worker *worker) {
    const oc_vec *corners = closure->caps->vertices, *end = corners + 3 * closure->fan_count;
    double field = 0;
    while (corners < end) {
        const oc_vec *fan = corners;
        oc_vec first = oc_place(&body->matrix, fan[1]), last = first;
        do {
            if (!oc_worker_step(worker, 1)) return INFINITY;
            oc_vec next = oc_place(&body->matrix, corners[2]);
            field += field_bound(around, last, next);
            last = next;
            corners += 3;
        } while (corners < end && oc_equal(corners[0], fan[0]) &&
                 oc_equal(corners[1], corners[-1]));
        if (oc_equal(first, last)) continue;
        oc_vec apex = oc_place(&body->matrix, fan[0]);
        field += field_bound(around, last, apex) + field_bound(around, apex, first);
    }
    return around.radius * field / (4 * PI);
}

typedef struct {
    oc_seed_visitor base;
    const oc_body *inner, *outer;
    const oc_closure *closure;
    oc_aabb region;
    double travel;
} entry_search;

static bool stop_if_it_may_enter(oc_seed_visitor *self, int32_t vertex) {
    const entry_search *s = (entry_search *)self;
    oc_vec seed = oc_body_vertex(s->inner, (size_t)vertex);
    if (!oc_aabb_contains(s->region, seed)) return true;
    double most = 0.5 - winding_change(s->outer, s->closure, (ball){seed, s->travel}, self->worker);
    return most > 0 &&
           !(fabs(oc_winding_at(s->outer, s->closure, seed, most, self->worker).number) > most);
}

static bool may_enter(oc_placed_part *inner, oc_placed_part *outer, double travel,
                      oc_worker *worker) {
    oc_aabb region = oc_aabb_grown(outer->bounds, travel);
    const oc_shells *solid =
        oc_aabbs_overlap(inner->bounds, region) ? oc_solid_of(outer->mesh, worker) : NULL;
    if (!solid || !solid->closure.caps || !solid->closure.fan_count ||
        oc_least_part_gap(inner, outer, travel) > travel)
        return false;
    entry_search search = {{stop_if_it_may_enter, worker},
                           oc_part_body(inner),
                           oc_part_body(outer),
                           &solid->closure,
                           region,
                           travel};
    return !oc_walk_seeds(search.inner, search.outer, travel + outer->error, &search.base);
}

bool oc_may_enter_by_a_hole(oc_placed_part *a, oc_placed_part *b, double travel,
                            oc_worker *worker) {
    return may_enter(a, b, travel, worker) || may_enter(b, a, travel, worker);
}
