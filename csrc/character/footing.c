/* A capsule has a round foot, so it meets the edge of a step at a steep angle, and is on that edge
 * for several short moves. With no state to remember that by, such a contact has to count as ground
 * by what lies around it. */
#include "character/footing.h"

/* How far above a contact, as a part of the radius, a ball looks for room. */
#define CREST_PROBE 0.25

#define TOP_PROBES 3

/* The fall that is tried, as a part of the radius: enough to sink into the steepest perch. */
#define TRIAL_FALL 0x1p-6

/* The sine of the steepest crease between faces too steep for ground that still is ground: that of
 * 10 degrees. Without it a ditch would be a trap. */
#define STEEPEST_GROOVE 0.1737

typedef struct {
    const oc_walker *walker;
    double level;
} level_search;

static void raise_level(void *context, const oc_near_face *face, oc_nearest nearest) {
    level_search *s = context;
    const oc_slope_limit *slope = &s->walker->slope;
    oc_vec normal = face->obstacle.normal;
    bool is_steep =
        oc_magnitude(normal) > 0 && fabs(oc_dot(normal, slope->up)) < slope->least_ground_cosine;
    if (!is_steep && oc_is_walkable(slope, oc_unit(nearest.offset)))
        s->level = oc_max(s->level, oc_dot(nearest.point, slope->up));
}

static bool cast_ray(const oc_walker *w, oc_vec start, oc_vec move, oc_cast_hit *hit) {
    return oc_cast(&w->around, (oc_capsule){{start, start}, OC_SKIN / 2 * w->radius}, move, hit);
}

double oc_ground_level(const oc_walker *w, oc_vec position, const oc_impact *obstacle) {
    oc_vec up = w->slope.up;
    double foot = oc_lowest_point(w, position);
    level_search s = {w, foot};
    double range = w->radius / oc_max(w->slope.least_ground_cosine, 0.5);
    oc_visit_near_faces(&w->around, oc_shape_at(&w->around, position, range), raise_level, &s);

    /* A ramp is higher at the foot of the obstacle than under the walker. */
    oc_vec before = oc_along(obstacle->point, oc_unit(oc_horizontal(obstacle->normal, up)),
                             OC_SKIN * w->radius);
    double height = oc_dot(before, up), highest = oc_min(height, foot + w->radius);
    oc_cast_hit hit;
    if (highest > s.level &&
        cast_ray(w, oc_along(before, up, highest - height), oc_scale(up, s.level - highest),
                 &hit) &&
        oc_is_on_face(&hit) && oc_is_walkable(&w->slope, hit.impact.normal))
        return oc_max(s.level, oc_dot(hit.impact.point, up));
    return s.level;
}

static void note_face(void *context, const oc_near_face *face, oc_nearest nearest) {
    (void)face, (void)nearest;
    *(bool *)context = true;
}

/* A ball over the point touches any face that rises from it more steeply than ground may, and
 * the wall behind a ledge that is too narrow to stand on. */
static bool is_crest(const oc_walker *w, oc_vec point) {
    double height = CREST_PROBE * w->radius;
    oc_vec center = oc_along(point, w->slope.up, height);
    oc_capsule ball = {{center, center}, height * w->slope.least_ground_cosine};
    bool touches = false;
    oc_visit_near_faces(&w->around, ball, note_face, &touches);
    return !touches;
}

/* Looks down from the height of `top`, as far behind the point as a face that is too steep for
 * ground could run before it got so high. */
static bool has_ground_on_top(const oc_walker *w, oc_vec point, oc_vec normal, double top) {
    oc_vec up = w->slope.up, ahead = oc_negate(oc_unit(oc_horizontal(normal, up)));
    double rise = top - oc_dot(point, up), cosine = w->slope.least_ground_cosine;
    double run = rise * cosine / sqrt(1 - cosine * cosine);
    oc_vec start = oc_along(point, up, rise);
    oc_cast_hit hit;
    if (cast_ray(w, start, oc_scale(ahead, run), &hit)) run *= hit.impact.time;
    for (int i = 0; i < TOP_PROBES; i++) {
        oc_vec above = oc_along(start, ahead, run * (i + 0.875) / TOP_PROBES);
        if (cast_ray(w, above, oc_scale(up, -rise), &hit) &&
            oc_is_walkable(&w->slope, hit.impact.normal) && is_crest(w, hit.impact.point))
            return true;
    }
    return false;
}

bool oc_is_step(const oc_walker *w, oc_vec point, oc_vec normal, double top) {
    top += OC_SKIN * w->radius;
    return oc_dot(point, w->slope.up) <= top && oc_dot(normal, w->slope.up) > 0 &&
           (is_crest(w, point) || has_ground_on_top(w, point, normal, top));
}

/* It tries a fall, since the faces that are merely near would include the edges between a flat
 * wall's triangles, whose normals lean. */
oc_footing oc_find_footing(const oc_walker *w, oc_vec position) {
    oc_vec up = w->slope.up, fall = oc_scale(up, -TRIAL_FALL * w->radius), way = fall;
    oc_vec normals[OC_MOST_PLANES];
    double slack = OC_SKIN * w->radius + w->around.rounding;
    double highest_step = oc_max(w->step_height, w->snap);
    oc_footing footing = {true, position, up, OC_NO_FACE, 0};
    for (int count = 0; count < OC_MOST_PLANES;) {
        oc_cast_hit hit;
        slack -= oc_advance(w, &footing.position, way, &hit) * oc_length(way);
        if (hit.impact.time > 1 || slack < 0) break;
        footing.id = hit.face.id;
        oc_vec point = hit.impact.point, normal = normals[count++] = hit.impact.normal;
        footing.height =
            oc_is_on_face(&hit) ? oc_lowest_point(w, footing.position) : oc_dot(point, up);
        if (oc_is_walkable(&w->slope, normal)) {
            footing.normal = normal;
            return footing;
        }
        if (highest_step > 0 &&
            oc_is_step(w, point, normal,
                       oc_ground_level(w, footing.position, &hit.impact) + highest_step))
            return footing;
        way = oc_slide(&w->slope, normals, count, NULL, fall);
        oc_vec across = oc_unit(oc_horizontal(up, oc_unit(way)));
        if (count > 1 && oc_length(way) < STEEPEST_GROOVE * oc_length(fall) &&
            oc_is_walkable(&w->slope, across)) {
            footing.normal = oc_add(across, oc_splat(0));
            return footing;
        }
    }
    return oc_in_the_air(position);
}
