#include "clash/findings.h"

#include "clash/faceting.h"
#include "depth/crossing.h"
#include "depth/interior.h"
#include "depth/penetration.h"
#include "depth/skin.h"
#include "depth/surface_depth.h"
#include "depth/tolerance.h"
#include "query/distance.h"
#include "solid/shells.h"

const oc_finding oc_no_finding = {.kind = OC_NO_FINDING,
                                  .distance = INFINITY,
                                  .point = {NAN, NAN, NAN},
                                  .converged = true,
                                  .inner = -1};

double oc_pair_tolerance(const oc_check_rules *rules, const oc_body *a, const oc_body *b) {
    return rules->tolerance < 0 ? oc_rounding_tolerance(a, b) : rules->tolerance;
}

/* Whether the body has a thickness to judge by. A mere surface has none, and nor has a sheet that
 * is part of a solid. */
static bool is_solid_at(const oc_body *body, oc_vec p, double depth, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    if (!solid || oc_is_sound(body, worker)) return solid;
    oc_closest nearest = oc_closest_on_skin(body, p, INFINITY, worker);
    return nearest.distance < INFINITY &&
           oc_has_inside_beside(body, nearest.slot, nearest.point, depth / 16, worker);
}

/* No tolerance forgives a depth of over half a part's thickness. A surface is at most half as deep
 * as the solid is thick, even if it goes right through. */
static bool is_shallow(const oc_finding *f, const oc_body *a, const oc_body *b, oc_worker *worker) {
    if (f->depth <=
        oc_min(oc_storage_tolerance(a, b), oc_min(oc_size_tolerance(a), oc_size_tolerance(b))))
        return true;
    bool is_a_solid = is_solid_at(a, f->point, f->depth, worker),
         is_b_solid = is_solid_at(b, f->point, f->depth, worker);
    double radius = f->depth * (is_a_solid && is_b_solid ? 1 : 1.05);
    return (is_a_solid || is_b_solid) &&
           (!is_a_solid || oc_ball_fits(a, f->point, radius, worker)) &&
           (!is_b_solid || oc_ball_fits(b, f->point, radius, worker));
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

static void judge_depth(oc_finding *f, const oc_check_rules *rules, const oc_body *a,
                        const oc_body *b, oc_worker *worker) {
    double with_faceting = oc_max(f->tolerance, f->faceting);
    double allowed = rules->forgives_faceting ? with_faceting : f->tolerance;
    bool is_slight = f->converged && f->depth <= with_faceting && is_shallow(f, a, b, worker);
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
    else if (are_same_surface(&f, a, b, worker))
        f.kind = OC_DUPLICATE;
    else
        judge_depth(&f, rules, a, b, worker);
    return f;
}
