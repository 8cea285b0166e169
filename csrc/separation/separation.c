#include "separation/separation.h"

#include <float.h>

#include "clash/findings.h"
#include "depth/tolerance.h"
#include "query/collides.h"
#include "separation/direction_search.h"
#include "separation/line_search.h"
#include "separation/relaxation.h"

/* How much further a move may go to end all touching, in rounding tolerances. */
#define MOST_NUDGE 4

/* The pair of bodies with the lowest objects, of those that clash. */
typedef struct {
    const oc_body *a, *b;
    double allowance, clearance;
} first_clash;

static bool keep_first_clash(void *context, const oc_moved_pair *pair) {
    first_clash *first = context;
    bool is_earlier = !first->a || (pair->a != first->a ? pair->a->object < first->a->object
                                                        : pair->b->object < first->b->object);
    if (is_earlier && oc_bodies_clash(pair->a, pair->b, pair->worker))
        *first = (first_clash){pair->a, pair->b, pair->allowance, pair->clearance};
    return true;
}

static bool stop_at_clash(void *context, const oc_moved_pair *pair) {
    (void)context;
    return !oc_bodies_clash(&pair->moved, pair->b, pair->worker);
}

/* The margin allows for a move that is applied above an object's parents, and so rounds otherwise.
 */
static bool stop_at_contact(void *context, const oc_moved_pair *pair) {
    (void)context;
    return !oc_bodies_collide(&pair->moved, pair->b, pair->clearance / 4, pair->worker);
}

static bool is_without_clash(const oc_mover *mover, oc_vec move) {
    return oc_walk_moved_bodies(mover, move, stop_at_clash, NULL);
}

static bool is_without_contact(const oc_mover *mover, oc_vec move) {
    return oc_walk_moved_bodies(mover, move, stop_at_contact, NULL);
}

typedef struct {
    oc_mover touching, apart;
    first_clash clash;
    oc_vec direction; /* zero if any will do */
    double tolerance;
} problem;

static oc_way_out find_exit(const problem *p, const oc_mover *mover) {
    double slack = mover->fit == OC_APART ? p->clash.clearance / 4 : p->clash.allowance;
    if (oc_magnitude(p->direction) == 0)
        return oc_find_nearest_exit(mover, p->clash.a, p->clash.b, slack);
    return (oc_way_out){
        p->direction,
        oc_first_free_place(mover, (oc_line){.direction = p->direction}, 0, INFINITY)};
}

/* The move to an exit, or one very near it at which nothing touches. */
static oc_vec nudged_move(const problem *p, const oc_way_out *exit) {
    double time = exit->parting.time, most = MOST_NUDGE * p->tolerance;
    oc_vec move = oc_scale(exit->direction, time);
    if (is_without_contact(&p->apart, move)) return move;
    for (oc_plane_source source = OC_PLANES_OF_EITHER;
         source <= OC_PLANES_OF_EDGES && oc_magnitude(p->direction) == 0; source++) {
        oc_vec nudge = oc_relax(&p->apart, move, source, p->clash.clearance / 4).move;
        if (oc_length(nudge) <= most && is_without_contact(&p->apart, oc_add(move, nudge)))
            return oc_add(move, nudge);
    }
    oc_line line = {.direction = exit->direction};
    time = oc_first_free_place(&p->apart, line, time, time + most).time;
    return time < INFINITY ? oc_scale(exit->direction, time) : move;
}

/* Tests the nearest exit. If it still clashes, as a surface does with its copy until it has gone
 * further than the tolerance, this goes on in growing steps. Returns false if `most_step` is too
 * short for that, or the worker has failed. */
static bool find_checked_move(const problem *p, const oc_mover *mover, double most_step,
                              oc_vec *move) {
    oc_way_out exit = find_exit(p, mover);
    oc_line line = {.direction = exit.direction};
    for (double step = 2 * p->tolerance; exit.parting.time < INFINITY; step *= 2) {
        *move = nudged_move(p, &exit);
        if (is_without_clash(mover, *move)) return true;
        if (step > most_step) break;
        exit.parting = oc_first_free_place(mover, line, exit.parting.time + step, INFINITY);
    }
    return false;
}

static oc_vec find_move(const oc_posed_target *a, const oc_posed_target *b, oc_vec direction,
                        oc_worker *worker) {
    problem p = {oc_mover_of(a, b, worker), .direction = oc_unit(direction)};
    p.apart = p.touching;
    p.apart.fit = OC_APART;
    if (!oc_walk_moved_bodies(&p.touching, oc_splat(0), keep_first_clash, &p.clash) || !p.clash.a)
        return oc_splat(0);
    p.tolerance = oc_max(oc_rounding_tolerance(p.clash.a, p.clash.b),
                         oc_max(p.clash.clearance / OC_GRAZING, DBL_MIN));

    /* The contacts that are allowed at first may hide a clash. Then none is allowed. */
    oc_vec move = oc_splat(NAN);
    if (!find_checked_move(&p, &p.touching, 2 * p.tolerance, &move))
        find_checked_move(&p, &p.apart, INFINITY, &move);
    return oc_add(move, oc_splat(0));
}

oc_separation oc_separate_targets(const oc_target *a, const oc_target *b, size_t pose,
                                  oc_vec direction, oc_worker *worker) {
    oc_posed_target of_a, of_b;
    bool is_a_set = oc_pose_target(&of_a, a, pose, worker);
    bool is_b_set = oc_pose_target(&of_b, b, pose, worker);
    oc_vec move = is_a_set && is_b_set ? find_move(&of_a, &of_b, direction, worker) : oc_splat(0);
    oc_posed_target_free(&of_a);
    oc_posed_target_free(&of_b);
    return (oc_separation){move, oc_dot(move, oc_unit(move))};
}
