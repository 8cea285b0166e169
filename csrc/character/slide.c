/* On the ground, the horizontal part h of a move decides its rise w. A plane with the normal n asks
 * for n . h + (n . up) w >= 0, which is a lower bound on w if it faces up and an upper one if it
 * faces down. Eliminating w between such bounds, as Fourier and Motzkin do, leaves half-planes in
 * h. The h within them that is nearest to the one asked for then follows walls and creases. */
#include "character/slide.h"

#include "geometry/halfspaces.h"

/* A normal whose cosine to `up` is within this of 0 is that of a wall. */
#define VERTICAL 0x1p-30

/* A dot product of a move and a unit normal rounds 5 times, and each normal has as many roundings
 * of its own. These allow for that 3, 12 and 50 times over: where a half-space is met, where the
 * sum of such solutions is, and where a direction is taken for none. */
#define SOLVING_ERROR 0x1p-48
#define SLIDING_ERROR 0x1p-46
#define NEGLIGIBLE 0x1p-44

/* How much more steeply than its crease a move may rise in a groove. */
#define GROOVE_SLACK 0x1p-20

/* Vectors x with normal . x >= 0. There is at most one for each plane and each pair of planes. */
typedef struct {
    int count;
    oc_vec normals[OC_MOST_PLANES * (OC_MOST_PLANES + 1) / 2];
} cone;

static void add_side(cone *c, oc_vec normal) {
    if (oc_magnitude(normal) > NEGLIGIBLE) c->normals[c->count++] = oc_unit(normal);
}

/* Gives zero, which is always within, if rounding leaves nothing else. */
static oc_vec nearest_within(const oc_vec *normals, int count, oc_vec v) {
    oc_halfspace changes[sizeof((cone *)0)->normals / sizeof(oc_vec)];
    oc_vec change = oc_splat(0);
    double slack = SOLVING_ERROR * oc_magnitude(v);
    for (int i = 0; i < count; i++) {
        changes[i] = (oc_halfspace){normals[i], -oc_dot(normals[i], v)};
        if (changes[i].offset - oc_dot(normals[i], change) > slack &&
            !oc_shortest_within(changes, i + 1, slack, &change))
            return oc_splat(0);
    }
    oc_vec nearest = oc_add(v, change);
    return oc_magnitude(nearest) > 256 * slack ? nearest : oc_splat(0);
}

/* The rise at which a horizontal move runs along a plane that is no wall. */
OC_INLINE double rise_along(oc_vec normal, oc_vec up, oc_vec h) {
    return -oc_dot(normal, h) / oc_dot(normal, up);
}

/* Adds the condition that the rise along `lower`, which faces up, does not take a move into
 * `other`. */
static void keep_clear(cone *c, oc_vec up, oc_vec lower, oc_vec other) {
    oc_vec both = oc_sub(oc_scale(other, oc_dot(lower, up)), oc_scale(lower, oc_dot(other, up)));
    add_side(c, oc_horizontal(both, up));
}

/* `ground` is the plane whose crease with each steep one it follows, or `up` to stay level. */
static oc_vec slide_on_ground(const oc_slope_limit *limit, const oc_vec *normals, int count,
                              oc_vec ground, oc_vec move) {
    oc_vec up = limit->up;
    cone allowed;
    allowed.count = 0;
    for (int i = 0; i < count; i++) {
        if (oc_is_walkable(limit, normals[i])) continue;
        keep_clear(&allowed, up, ground, normals[i]);
        for (int j = 0; j < count && oc_dot(normals[i], up) < -VERTICAL; j++)
            if (oc_dot(normals[j], up) > VERTICAL) keep_clear(&allowed, up, normals[j], normals[i]);
    }
    oc_vec h = nearest_within(allowed.normals, allowed.count, oc_horizontal(move, up));

    oc_vec slid = oc_along(h, up, oc_dot(move, up));
    /* Planes that face up lift it, and then those that face down lower it. One that is all but a
     * wall would do so by far, for the rounding of h. */
    for (int side = 1; side >= -1; side -= 2) {
        for (int i = 0; i < count; i++)
            if (side * oc_dot(normals[i], up) > VERTICAL &&
                oc_dot(normals[i], slid) < -SLIDING_ERROR * oc_magnitude(move))
                slid = oc_along(h, up, rise_along(normals[i], up, h));
    }
    double length = oc_length(slid), most = oc_length(move);
    return length > most ? oc_scale(slid, most / length) : slid;
}

/* What faces up stops the horizontal part as a wall would, so that pressing on it neither climbs it
 * nor slows the fall. */
static oc_vec slide_in_the_air(const oc_slope_limit *limit, const oc_vec *normals, int count,
                               oc_vec move) {
    oc_vec up = limit->up, projected = nearest_within(normals, count, move);
    double rise = oc_dot(move, up);
    if (oc_dot(projected, up) <= rise + NEGLIGIBLE * oc_magnitude(move)) return projected;
    cone walls;
    walls.count = 0;
    for (int i = 0; i < count; i++)
        if (oc_dot(normals[i], up) >= -VERTICAL) add_side(&walls, oc_horizontal(normals[i], up));
    oc_vec h = nearest_within(walls.normals, walls.count, oc_horizontal(move, up));
    oc_vec slid = nearest_within(normals, count, oc_along(h, up, rise));
    bool climbs = oc_dot(slid, up) > oc_max(rise, 0) + NEGLIGIBLE * oc_magnitude(move);
    return climbs ? slide_on_ground(limit, normals, count, up, move) : slid;
}

oc_vec oc_slide(const oc_slope_limit *limit, const oc_vec *normals, int count,
                const oc_vec *support, oc_vec move) {
    oc_vec up = limit->up, h = oc_horizontal(move, up), ground = support ? *support : up;
    double lift = -INFINITY;
    int steep_count = 0;
    for (int i = 0; i < count; i++) {
        steep_count += !oc_is_walkable(limit, normals[i]);
        if (!oc_is_walkable(limit, normals[i]) || rise_along(normals[i], up, h) <= lift) continue;
        lift = rise_along(normals[i], up, h);
        ground = normals[i];
    }
    bool stands = lift > -INFINITY || support;
    bool jumps = oc_rises(move, up) && oc_dot(move, up) > lift;
    if (!stands || jumps) return slide_in_the_air(limit, normals, count, move);

    /* The sides of a groove leave just one line open, which rounding could close. */
    if (lift == -INFINITY && steep_count > 1) ground = oc_along(ground, oc_unit(h), -GROOVE_SLACK);

    /* Where the ground falls away beside something steep, its crease may lead nowhere though the
     * way on the level is free. */
    oc_vec slid = slide_on_ground(limit, normals, count, ground, move);
    if (2 * oc_dot(slid, h) >= oc_dot(h, h) || oc_equal(ground, up)) return slid;
    oc_vec level = slide_on_ground(limit, normals, count, up, move);
    return oc_dot(level, h) > 2 * oc_dot(slid, h) ? level : slid;
}
