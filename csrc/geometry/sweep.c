/* The distance from a triangle to a segment that moves in a straight line is convex in time. So
 * Newton's method never steps past the first contact, and a slope that is not falling rules one
 * out. */
#include "geometry/sweep.h"

#define DEEPENING 1e-6 /* of the radius */
#define MAX_STEPS 64

oc_sweep oc_sweep_of(oc_capsule shape, oc_vec move) {
    double rounding =
        0x1p-44 * (oc_magnitude(move) + oc_magnitude(oc_sub(shape.axis.end, shape.axis.start)));
    shape.radius = oc_max(shape.radius, 8 * rounding);
    return (oc_sweep){shape, move, oc_max(DEEPENING * shape.radius, rounding)};
}

oc_sweep oc_sweep_against(const oc_sweep *sweep, const oc_obstacle *obstacle) {
    oc_capsule shape = {sweep->shape.axis, oc_max(sweep->shape.radius, 32 * obstacle->rounding)};
    return (oc_sweep){shape, sweep->move, oc_max(sweep->tolerance, 4 * obstacle->rounding)};
}

typedef struct {
    const oc_triangle *t;
    oc_vec normal;
    const oc_sweep *sweep;
    double time;
    oc_nearest nearest;
} approach;

static void move_to(approach *a, double time) {
    oc_segment axis = a->sweep->shape.axis;
    oc_segment moved = {oc_along(axis.start, a->sweep->move, time),
                        oc_along(axis.end, a->sweep->move, time)};
    a->time = time;
    a->nearest = oc_nearest_to_segment(a->t, a->normal, moved);
}

/* Moves on until the axis is within `distance`. Returns false if it is not by `latest`. */
static bool close_in(approach *a, double distance, double latest) {
    for (int step = 0; step < MAX_STEPS; step++) {
        double excess = a->nearest.distance - distance;
        if (excess <= 0x1p-48 * a->sweep->shape.radius) return true;
        double speed = -oc_dot(a->nearest.offset, a->sweep->move) / a->nearest.distance;
        double time = a->time + excess / speed;
        if (!(speed > 0 && time <= latest)) return false;
        if (time == a->time) return true;
        move_to(a, time);
    }
    return true;
}

static bool stays_off_plane(const approach *a, double distance) {
    const oc_sweep *sweep = a->sweep;
    double start = oc_dot(oc_sub(sweep->shape.axis.start, a->t->a), a->normal);
    double end = oc_dot(oc_sub(sweep->shape.axis.end, a->t->a), a->normal);
    double rise = oc_dot(sweep->move, a->normal);
    return oc_min(start, end) + oc_min(rise, 0) > distance ||
           oc_max(start, end) + oc_max(rise, 0) < -distance;
}

/* An axis that starts in the triangle cannot come nearer, but can go against its push. */
static bool impact_from_within(const oc_obstacle *obstacle, const oc_sweep *sweep,
                               oc_impact *impact) {
    oc_contact contact;
    if (!oc_find_contact(obstacle, &sweep->shape, INFINITY, OC_TO_NEAREST_SIDE, &contact))
        return false;
    *impact = (oc_impact){0, contact.point, contact.normal};
    return oc_dot(contact.normal, sweep->move) < -sweep->tolerance;
}

bool oc_find_impact(const oc_obstacle *obstacle, const oc_sweep *sweep, double latest,
                    oc_impact *impact) {
    oc_sweep resolvable = oc_sweep_against(sweep, obstacle);
    sweep = &resolvable;
    double radius = sweep->shape.radius;
    approach a = {.t = &obstacle->triangle, .normal = obstacle->normal, .sweep = sweep};
    if (stays_off_plane(&a, radius - sweep->tolerance)) return false;
    move_to(&a, 0);
    if (a.nearest.distance <= 2 * sweep->tolerance)
        return impact_from_within(obstacle, sweep, impact);

    double deepened = oc_min(a.nearest.distance, radius) - sweep->tolerance;
    if (!close_in(&a, radius, latest)) return false;
    oc_vec normal = a.nearest.distance > 0              ? oc_unit(a.nearest.offset)
                    : oc_dot(a.normal, sweep->move) < 0 ? a.normal
                                                        : oc_negate(a.normal);
    *impact = (oc_impact){a.time, a.nearest.point, oc_add(normal, oc_splat(0))};
    return close_in(&a, deepened, 1);
}
