#include "depth/interior.h"

#include "depth/surface_depth.h"

#include "query/points.h"
#include "query/rays.h"
#include "solid/shells.h"

#define CLIMBING_STEPS 40
#define SHORTEST_STEP (1.0 / 256) /* of the depth */
#define LEVEL 0.05                /* a slope under this counts as level */

double oc_free_path(const oc_body *body, oc_vec p, oc_vec direction, double skipped,
                    oc_worker *worker) {
    if (oc_magnitude(direction) == 0) return 0;
    oc_ray_hit hit;
    oc_raycast(&(oc_group){.bodies = body, .count = 1},
               &(oc_ray_query){p, direction, skipped, INFINITY, OC_SIDE_DOUBLE}, 1, &hit, worker);
    return hit.distance;
}

/* Also gives the direction in which the depth grows. */
static oc_inner_point inner_point_at(const oc_body *bodies[2], oc_vec p, oc_vec *slope,
                                     oc_worker *worker) {
    oc_inner_point at = {p, 0};
    *slope = oc_splat(0);
    for (int i = 0; i < 2 && bodies[i]; i++) {
        oc_closest nearest = oc_closest_on_body(bodies[i], (oc_point_query){p, INFINITY}, worker);
        oc_vec away = oc_unit(oc_sub(p, nearest.point));
        bool is_inside = worker->status == OC_OK && oc_body_contains(bodies[i], p, worker);
        if (!is_inside) {
            *slope = oc_negate(away);
            return (oc_inner_point){p, -1};
        }
        at.depth += nearest.distance;
        *slope = oc_add(*slope, away);
    }
    return at;
}

/* Where two slopes all but cancel, their blend says nothing, and `fallback` is taken. */
static oc_vec blended(oc_vec heading, oc_vec slope, oc_vec fallback) {
    oc_vec blend = oc_midpoint(heading, slope);
    return oc_length(blend) > LEVEL ? blend : fallback;
}

/* Steps grow while they gain and shrink when they fail. Each slope found is blended into the
 * heading, so that the climb follows a ridge between two surfaces. */
oc_inner_point oc_climb(const oc_body *a, const oc_body *b, oc_vec start, double range,
                        oc_worker *worker) {
    const oc_body *bodies[2] = {a, b};
    oc_vec heading, slope;
    oc_inner_point best = inner_point_at(bodies, start, &heading, worker);
    double step = best.depth / 2;
    for (int i = 0;
         i < CLIMBING_STEPS && step > SHORTEST_STEP * best.depth && oc_length(heading) > LEVEL;
         i++) {
        oc_vec p = oc_along(best.point, oc_unit(heading), step);
        if (oc_length(oc_sub(p, start)) > range) {
            step /= 2;
            continue;
        }
        oc_inner_point next = inner_point_at(bodies, p, &slope, worker);
        if (next.depth > best.depth * (1 + 0x1p-20)) {
            best = next;
            heading = blended(heading, slope, slope);
            step *= 1.5;
        } else {
            heading = blended(heading, slope, heading);
            step *= 0.7;
        }
    }
    return best;
}

oc_inner_point oc_inner_point_at(const oc_body *a, const oc_body *b, oc_vec p, oc_worker *worker) {
    oc_vec slope;
    return inner_point_at((const oc_body *[]){a, b}, p, &slope, worker);
}

/* The ball is looked for straight in from the nearest face, then all around, then by climbing. */
bool oc_ball_fits(const oc_body *body, oc_vec p, double radius, oc_worker *worker) {
    oc_closest nearest = oc_closest_on_body(body, (oc_point_query){p, INFINITY}, worker);
    if (worker->status != OC_OK) return false;
    oc_vec outward = oc_outward_normal(body, nearest.slot, worker);
    oc_inner_point best =
        oc_inner_point_at(body, NULL, oc_along(nearest.point, outward, -1.01 * radius), worker);
    for (int i = 0; i < 27 && best.depth < radius; i++) {
        oc_vec around = oc_along(p, oc_xyz(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1), 1.01 * radius);
        oc_inner_point other = oc_inner_point_at(body, NULL, around, worker);
        if (other.depth > best.depth) best = other;
    }
    return best.depth >= radius ||
           oc_climb(body, NULL, best.point, 3 * radius, worker).depth >= radius;
}
