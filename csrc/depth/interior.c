#include "depth/interior.h"

#include "depth/skin.h"
#include "query/rays.h"
#include "solid/shells.h"

/* Faces with a greater cosine between them may have any depth behind them. */
#define SAME_DIRECTION 0.9

/* Between faces with a lesser one the depth hardly changes, and the surfaces have its greatest. */
#define OPPOSED (-0.95)

/* As a part of the depth to beat. An ascent ranges farther, so the seeds leave no gaps. */
#define SEED_SPACING 0.9

/* At x behind the face, a flat skin of the other is depth + x cos away. Only while that is at least
 * x is this face the nearer one, so the sum is at most 2 depth / (1 - cos). */
bool oc_may_be_deeper_behind(oc_face_point at, const oc_body *other, const oc_closest *nearest,
                             double depth, double goal, oc_worker *worker) {
    double cosine = oc_dot(oc_outward_normal(at.body, at.slot, worker),
                           oc_outward_normal(other, nearest->slot, worker));
    return cosine > SAME_DIRECTION || (cosine > OPPOSED && 2 * depth > (1 - cosine) * goal);
}

/* How far a ray from `p` goes before it meets the body, leaving out what is within `skipped`. */
static double free_path(const oc_body *body, oc_vec p, oc_vec direction, double skipped,
                        oc_worker *worker) {
    oc_ray_hit hit;
    oc_raycast(&(oc_group){.bodies = body, .count = 1},
               &(oc_ray_query){p, direction, skipped, INFINITY, OC_SIDE_DOUBLE}, 1, &hit, worker);
    return hit.distance;
}

/* The start is halfway to the next face of either body, but no farther than a deeper point could
 * need. */
bool oc_ascend_behind(oc_ascent *a, oc_face_point at, double extent, double floor, double skipped) {
    oc_vec inward = oc_negate(oc_outward_normal(at.body, at.slot, a->worker));
    if (oc_magnitude(inward) == 0) return false;
    double path = oc_min(free_path(a->bundles[0].body, at.point, inward, skipped, a->worker),
                         free_path(a->bundles[1].body, at.point, inward, skipped, a->worker));
    double range = extent + floor;
    return path < INFINITY &&
           oc_ascend(a, oc_along(at.point, inward, oc_min(path, range) / 2), floor, range, true);
}

void oc_ascend_around_best(oc_ascent *a) {
    oc_inner_point best = a->best;
    for (int i = 0; i < 8; i++) {
        oc_vec corner = oc_xyz(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        oc_ascend(a, oc_along(best.point, corner, best.depth / 4), 0, best.depth, true);
    }
}

void oc_add_seed(oc_seeds *seeds, oc_face_point at) {
    seeds->recent[seeds->count++ % OC_RECENT_SEEDS] = at;
}

bool oc_is_near_seed(const oc_seeds *seeds, const oc_body *body, oc_vec p, double extent,
                     double goal) {
    double near = SEED_SPACING * goal - extent;
    for (size_t i = 0; near > 0 && i < seeds->count && i < OC_RECENT_SEEDS; i++) {
        oc_vec offset = oc_sub(seeds->recent[i].point, p);
        if (seeds->recent[i].body == body && oc_dot(offset, offset) < near * near) return true;
    }
    return false;
}

/* The ball is looked for straight in from the nearest face, and then from points all around. */
bool oc_ball_fits(const oc_body *body, oc_vec p, double radius, oc_worker *worker) {
    oc_closest nearest = oc_closest_on_skin(body, p, INFINITY, worker);
    if (nearest.distance == INFINITY) return false;
    oc_vec behind =
        oc_along(nearest.point, oc_outward_normal(body, nearest.slot, worker), -1.01 * radius);
    if (oc_body_contains(body, behind, worker) &&
        oc_closest_on_skin(body, behind, radius, worker).distance >= radius)
        return true;

    oc_ascent a;
    oc_ascent_start(&a, body, NULL, worker);
    oc_ascend(&a, oc_midpoint(nearest.point, behind), radius, 3 * radius, false);
    for (int i = 0; i < 27 && a.best.depth < radius; i++)
        oc_ascend(&a, oc_along(p, oc_xyz(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1), 1.01 * radius),
                  radius, 3 * radius, false);
    return a.best.depth >= radius;
}
