#include "clash/findings.h"

#include "clash/faceting.h"
#include "clash/thin_places.h"
#include "depth/crossing.h"
#include "depth/penetration.h"
#include "depth/surface_depth.h"
#include "depth/tolerance.h"
#include "query/collides.h"
#include "query/distance.h"
#include "solid/shells.h"

/* In rounding tolerances. The depth search falls short by at most 1% and one of them, so it cannot
 * take an overlap this deep for a touch. */
#define PLAIN_CLASH 2.5

const oc_finding oc_no_finding = {.kind = OC_NO_FINDING,
                                  .distance = INFINITY,
                                  .point = {NAN, NAN, NAN},
                                  .converged = true,
                                  .inner = -1};

double oc_pair_tolerance(const oc_check_rules *rules, const oc_body *a, const oc_body *b) {
    return rules->tolerance < 0 ? oc_rounding_tolerance(a, b) : rules->tolerance;
}

/* The second test is for a cavity of the outer part that the inner one covers. */
static bool lies_within(const oc_body *inner, const oc_body *outer, double tolerance,
                        oc_worker *worker) {
    return !oc_extends_beyond(inner, outer, OC_OUTSIDE, tolerance, worker) &&
           !(oc_solid_of(inner->mesh, worker) &&
             oc_extends_beyond(outer, inner, OC_INSIDE, tolerance, worker));
}

static void name_clash(oc_finding *f, const oc_body *a, const oc_body *b, double allowed,
                       oc_worker *worker) {
    double tolerance = oc_min(allowed, f->depth / 2);
    bool a_within = lies_within(a, b, tolerance, worker),
         b_within = lies_within(b, a, tolerance, worker);
    f->kind = a_within && b_within   ? OC_DUPLICATE
              : a_within || b_within ? OC_CONTAINED
                                     : OC_OVERLAP;
    if (f->kind == OC_CONTAINED) f->inner = b_within;
}

/* A surface has no depth in its copy. Nor has it a thickness within which a tolerance could apply:
 * two sheets that lie face to face are no duplicate. */
static bool are_same_surface(const oc_finding *f, const oc_body *a, const oc_body *b,
                             oc_worker *worker) {
    double tolerance = oc_min(f->tolerance, oc_rounding_tolerance(a, b));
    return f->distance <= tolerance &&
           !(oc_solid_of(a->mesh, worker) && oc_solid_of(b->mesh, worker)) &&
           lies_within(a, b, tolerance, worker) && lies_within(b, a, tolerance, worker);
}

/* Solids may be too thin for any depth to show that they fill the same space. */
static bool are_same_foil(const oc_finding *f, const oc_body *a, const oc_body *b,
                          oc_worker *worker) {
    double tolerance = oc_rounding_tolerance(a, b);
    return f->distance == 0 && f->depth <= tolerance && oc_solid_of(a->mesh, worker) &&
           oc_solid_of(b->mesh, worker) && oc_holds_middle_of(a, b, worker) &&
           oc_holds_middle_of(b, a, worker) && lies_within(a, b, tolerance, worker) &&
           lies_within(b, a, tolerance, worker);
}

static void judge_depth(oc_finding *f, const oc_check_rules *rules, const oc_body *a,
                        const oc_body *b, oc_worker *worker) {
    double with_faceting = oc_max(f->tolerance, f->faceting);
    double allowed = rules->forgives_faceting ? with_faceting : f->tolerance;
    bool is_slight = f->converged && f->depth <= with_faceting &&
                     oc_is_shallow(a, b, f->point, f->depth, worker);
    /* The depth search rules out a crossing only for a depth within the tolerance. */
    if (is_slight && f->depth > f->tolerance) is_slight = !oc_surfaces_cross(a, b, worker);
    if (is_slight && f->depth <= allowed)
        f->kind = OC_TOUCH;
    else if (isnan(f->depth) || (!f->converged && f->depth <= allowed))
        f->kind = OC_OVERLAP;
    else
        name_clash(f, a, b, allowed, worker);
    f->forgivable = f->kind == OC_OVERLAP && is_slight &&
                    f->depth <= oc_max(f->faceting, oc_rounding_tolerance(a, b));
}

oc_finding oc_judge_pair(const oc_check_rules *rules, const oc_body *a, const oc_body *b,
                         oc_worker *worker) {
    oc_finding f = oc_no_finding;
    f.tolerance = oc_pair_tolerance(rules, a, b);
    oc_closest_pair gap = oc_bodies_distance(a, b, oc_max(f.tolerance, rules->clearance), worker);
    if (worker->status != OC_OK || (gap.distance > f.tolerance && gap.distance >= rules->clearance))
        return f;

    f.distance = gap.distance;
    f.point = oc_midpoint(gap.point_a, gap.point_b);
    if (gap.distance == 0) {
        oc_penetration deepest = oc_bodies_penetration(a, b, f.tolerance, worker);
        f.depth = deepest.depth;
        f.point = deepest.point;
        f.converged = deepest.converged;
    }
    if (worker->status != OC_OK) return f;
    f.faceting = oc_faceting(a, b, f.point, f.depth, worker);
    if (gap.distance > f.tolerance)
        f.kind = OC_NEAR;
    else if (are_same_surface(&f, a, b, worker) || are_same_foil(&f, a, b, worker))
        f.kind = OC_DUPLICATE;
    else
        judge_depth(&f, rules, a, b, worker);
    return f;
}

bool oc_bodies_clash(const oc_body *a, const oc_body *b, oc_worker *worker) {
    double tolerance = oc_rounding_tolerance(a, b);
    double plain = PLAIN_CLASH * oc_max(tolerance, 8 * oc_arithmetic_noise(a, b));
    if (oc_bodies_collide(a, b, 0, worker) &&
        oc_find_deepest_point(a, b, plain, 2 * plain, tolerance, worker).depth > plain)
        return true;
    int64_t kind = oc_judge_pair(&(oc_check_rules){.tolerance = -1}, a, b, worker).kind;
    return kind != OC_NO_FINDING && kind < OC_TOUCH;
}
