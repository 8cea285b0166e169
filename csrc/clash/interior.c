#include "clash/interior.h"

#include "clash/reach.h"
#include "clash/tolerance.h"
#include "query/points.h"
#include "query/rays.h"
#include "solid/shells.h"

#define CLIMBING_STEPS 24

double oc_free_path(const oc_body *body, oc_vec p, oc_vec direction, double skipped,
                    oc_worker *worker) {
    if (oc_magnitude(direction) == 0) return 0;
    oc_ray_hit hit;
    oc_raycast(&(oc_group){.bodies = body, .count = 1},
               &(oc_ray_query){p, direction, skipped, INFINITY, OC_SIDE_DOUBLE}, 1, &hit, worker);
    return hit.distance;
}

/* Also gives the direction in which the room grows. */
static oc_room room_at(const oc_body *bodies[2], oc_vec p, oc_vec *slope, oc_worker *worker) {
    oc_room at = {p, 0};
    *slope = oc_splat(0);
    for (int i = 0; i < 2 && bodies[i]; i++) {
        oc_closest nearest = oc_closest_on_body(bodies[i], (oc_point_query){p, INFINITY}, worker);
        oc_vec away = oc_unit(oc_sub(p, nearest.point));
        bool is_inside = worker->status == OC_OK && oc_body_contains(bodies[i], p, worker);
        if (!is_inside) {
            *slope = oc_negate(away);
            return (oc_room){p, -1};
        }
        at.room += nearest.distance;
        *slope = oc_add(*slope, away);
    }
    return at;
}

/* After a step that fails, the slope found there is blended in, which follows a ridge. */
oc_room oc_find_room(const oc_body *a, const oc_body *b, oc_vec start, double range,
                     oc_worker *worker) {
    const oc_body *bodies[2] = {a, b};
    oc_vec way, slope;
    oc_room best = room_at(bodies, start, &way, worker);
    double step = best.room / 2;
    for (int i = 0; i < CLIMBING_STEPS && step > best.room / 256 && oc_length(way) > 0.05; i++) {
        oc_vec p = oc_along(best.point, oc_unit(way), step);
        if (oc_length(oc_sub(p, start)) > range) {
            step /= 2;
            continue;
        }
        oc_room next = room_at(bodies, p, &slope, worker);
        if (next.room > best.room * (1 + 0x1p-20)) {
            best = next, way = oc_midpoint(way, slope), step *= 1.5;
        } else {
            oc_vec blend = oc_midpoint(way, slope);
            way = oc_length(blend) > 0.05 ? blend : way, step *= 0.6;
        }
    }
    return best;
}

/* Thickness is measured straight in from the nearest face. That finds none at a sharp edge, so
 * there it is enough that a ball of that size fits close by. */
bool oc_is_thick(const oc_body *body, oc_vec p, double thickness, oc_worker *worker) {
    oc_closest nearest = oc_closest_on_body(body, (oc_point_query){p, INFINITY}, worker);
    if (worker->status != OC_OK) return false;
    oc_vec inward = oc_negate(oc_outward_normal(body, nearest.slot, worker));
    double skipped = oc_max(oc_arithmetic_noise(body, body), thickness * 0x1p-20);
    double path = oc_free_path(body, nearest.point, inward, skipped, worker);
    if (path >= thickness) return true;
    oc_vec middle = oc_along(nearest.point, inward, path / 2);
    return 2 * oc_find_room(body, NULL, middle, 2 * thickness, worker).room >= thickness;
}
