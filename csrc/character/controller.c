/* The shape is swept to its first contact, and what is left of the move is slid along all that it
 * touches there. Each slide starts from the move as it was asked for, so a wall that has been left
 * behind no longer bends it. Planes come only from faces that a sweep has run into: a neighbouring
 * triangle of a flat floor is almost touched too, and its edge would deflect the move. */
#include "character/controller.h"

#include "character/footing.h"
#include "query/push_out.h"
#include "solid/shells.h"

/* What is left of a move after so many contacts is dropped. */
#define MOST_CONTACTS 256

/* So that a slope which is at the limit, but for the rounding of float32 corners, is ground. */
#define COSINE_ROUNDING 0x1p-18

/* No wall is ground, even if the limit is 90 degrees. */
#define LEAST_GROUND_COSINE 0x1p-10

/* Faces are listed so much farther than the move could take it, to cover the search for ground. */
#define LISTED_RANGE 1.03

/* A step goes ahead by this part of the radius at most, so that it lands on the next stair and not
 * on one behind it. Where it does all the same, it is tried again at a quarter. */
#define LONGEST_STRIDE 0.5
#define STRIDE_TRIES 3

typedef struct {
    oc_vec position;
    bool has_hit;
    bool was_lifted; /* ground has held it above the height that was asked for */
    int contacts_left;
} progress;

/* The faces that the shape has run into and still touches. */
typedef struct {
    int count;
    oc_vec normals[OC_MOST_PLANES];
    oc_obstacle obstacles[OC_MOST_PLANES];
} touched_faces;

static void keep_still_touched(const oc_walker *w, oc_vec position, touched_faces *touched) {
    oc_segment axis = oc_shape_at(&w->around, position, 0).axis;
    int kept = 0;
    for (int i = 0; i < touched->count; i++) {
        const oc_obstacle *face = &touched->obstacles[i];
        oc_nearest nearest = oc_nearest_to_segment(&face->triangle, face->normal, axis);
        if (nearest.distance > w->radius + 2 * oc_touching_distance(w)) continue;
        touched->normals[kept] = oc_unit(nearest.offset);
        touched->obstacles[kept++] = *face;
    }
    touched->count = kept;
}

static void slide(const oc_walker *w, progress *p, oc_vec move, bool may_step);

/* Up, ahead and down. Takes the step if it gets ahead, and lands on ground no higher than `top`. */
static bool try_stride(const oc_walker *w, progress *p, oc_vec stride, oc_vec wall, double top) {
    oc_vec up = w->slope.up;
    oc_cast_hit hit;
    progress tried = *p;
    double lift = top - oc_lowest_point(w, p->position) + OC_SKIN * w->radius;
    lift *= oc_advance(w, &tried.position, oc_scale(up, lift), &hit);
    slide(w, &tried, stride, false);
    p->contacts_left = tried.contacts_left;
    double gain = -oc_dot(oc_sub(tried.position, p->position), wall);
    if (!(gain > oc_touching_distance(w) && gain > -oc_dot(stride, wall) / 16)) return false;

    /* Where it meets nothing on the way down, it has stepped right over something thin. */
    if (oc_advance(w, &tried.position, oc_scale(up, -lift), &hit) < 1) {
        oc_vec point = hit.impact.point, normal = hit.impact.normal;
        bool is_ground = oc_is_walkable(&w->slope, normal)
                             ? oc_dot(point, up) <= top + OC_SKIN * w->radius
                             : oc_is_step(w, point, normal, top);
        if (!is_ground) return false;
    }
    *p = tried;
    return true;
}

/* Whether a face that is touched would still be after the highest lift that a step can make. */
static bool is_too_high(const oc_walker *w, oc_vec position, const oc_obstacle *face) {
    double lift = w->step_height + w->radius * (1 - w->slope.least_ground_cosine + 2 * OC_SKIN);
    oc_segment axis = oc_shape_at(&w->around, oc_along(position, w->slope.up, lift), 0).axis;
    double distance = oc_nearest_to_segment(&face->triangle, face->normal, axis).distance;
    return distance <= w->radius + oc_touching_distance(w);
}

/* Steps onto what blocks a move, and gives the part of the move that this took, or 0. */
static double step_up(const oc_walker *w, progress *p, oc_vec move, oc_vec normal) {
    oc_vec h = oc_horizontal(move, w->slope.up), wall = oc_unit(oc_horizontal(normal, w->slope.up));
    if (!(oc_dot(h, wall) < 0)) return 0;
    double top = oc_ground_level(w, p->position) + w->step_height;
    double part = oc_min(1, LONGEST_STRIDE * w->radius / oc_length(h));
    for (int i = 0; i < STRIDE_TRIES; i++, part /= 4) {
        if (try_stride(w, p, oc_scale(h, part), wall, top)) return part;
        if (part * oc_length(h) < LONGEST_STRIDE / 4 * w->radius) break;
    }
    return 0;
}

/* Gives the part of a rising way that takes it past the ground that it has hit. Any more would
 * throw it into the air from a crest. */
static double part_on_ground(const oc_walker *w, const oc_cast_hit *hit, oc_vec way) {
    double length = oc_length(way), extent = LONGEST_STRIDE / 2 * w->radius;
    for (int i = 0; i < 3 && oc_is_on_face(hit); i++) {
        oc_vec to_corner = oc_sub(hit->face.obstacle.triangle.corner[i], hit->impact.point);
        extent = oc_max(extent, oc_dot(to_corner, way) / length);
    }
    return oc_min(1, extent / length);
}

/* Steps onto what it has hit, if it can, and gives the part of the move that this took, or 0.
 * Finds out whether it `is_held` by ground, if that matters. */
static double meet_obstacle(const oc_walker *w, progress *p, oc_vec move, const oc_cast_hit *hit,
                            bool may_step, bool *is_held) {
    oc_vec up = w->slope.up, normal = hit->impact.normal;
    if (oc_dot(move, up) > 0) return 0;
    bool tries_step = may_step && !is_too_high(w, p->position, &hit->face.obstacle);
    if (!*is_held && (tries_step || oc_dot(normal, up) > OC_SKIN))
        *is_held = oc_find_footing(w, p->position).is_grounded;
    return tries_step && *is_held ? step_up(w, p, move, normal) : 0;
}

static void slide(const oc_walker *w, progress *p, oc_vec move, bool may_step) {
    touched_faces touched;
    touched.count = 0;
    oc_vec up = w->slope.up, way = move;
    double part = 1; /* of `move`, that `way` stands for */
    bool is_held = false;
    while (oc_magnitude(way) > 0 && p->contacts_left-- > 0 && oc_worker_step(w->around.worker, 4)) {
        oc_cast_hit hit;
        double time = oc_advance(w, &p->position, way, &hit);
        bool is_blocked = hit.impact.time <= 1;
        if (!is_blocked && part == 1) return;
        move = oc_scale(move, 1 - time * part);
        if (time > 0) {
            keep_still_touched(w, p->position, &touched);
            is_held = false;
        }
        if (!is_blocked) { /* It has risen past the ground, and comes down to what follows. */
            oc_advance(w, &p->position, oc_scale(up, -oc_dot(way, up)), &hit);
            way = move;
            part = 1;
            touched.count = 0;
            continue;
        }

        p->has_hit = true;
        bool is_ground = oc_is_walkable(&w->slope, hit.impact.normal);
        is_held |= is_ground;
        double stepped = is_ground ? 0 : meet_obstacle(w, p, move, &hit, may_step, &is_held);
        p->was_lifted |= is_held;
        if (stepped > 0) {
            way = move = oc_scale(move, 1 - stepped);
            part = 1;
            touched.count = 0;
            continue;
        }
        if (touched.count == OC_MOST_PLANES) return;
        touched.normals[touched.count] = hit.impact.normal;
        touched.obstacles[touched.count++] = hit.face.obstacle;
        way = oc_slide(&w->slope, touched.normals, touched.count, is_held, move);
        bool is_lifted = is_ground && oc_dot(move, up) <= 0 && oc_dot(way, up) > 0;
        part = is_lifted ? part_on_ground(w, &hit, way) : 1;
        way = oc_scale(way, part);
    }
}

/* Ground may have kept the character from a fall that it could now make: it comes down by as much
 * as `fall`. If there is ground below that is no lower than `lowest_ground`, it comes down to that.
 */
static oc_footing settle(const oc_walker *w, oc_vec position, double fall, double lowest_ground) {
    oc_footing footing = oc_find_footing(w, position);
    double drop = oc_max(fall, oc_lowest_point(w, position) + w->radius - lowest_ground);
    if (footing.is_grounded || drop <= oc_touching_distance(w)) return footing;
    oc_cast_hit hit;
    oc_vec landing = position, down = oc_negate(w->slope.up);
    double travelled = drop * oc_advance(w, &landing, oc_scale(down, drop), &hit);
    oc_footing below = oc_find_footing(w, landing);
    if (travelled <= fall || (below.is_grounded && below.height >= lowest_ground)) return below;
    return fall > 0 ? oc_find_footing(w, oc_along(position, down, fall)) : footing;
}

typedef struct {
    double distance;
    oc_face_id id;
    const oc_body *body;
} nearest_face;

static void keep_nearest(void *context, const oc_near_face *face, oc_nearest nearest) {
    nearest_face *n = context;
    if (nearest.distance < n->distance ||
        (nearest.distance == n->distance && oc_face_order(face->id, n->id) < 0))
        *n = (nearest_face){nearest.distance, face->id, face->body};
}

static nearest_face nearest_to(const oc_walker *w, oc_vec position) {
    nearest_face found = {w->radius, OC_NO_FACE, NULL};
    oc_visit_near_faces(&w->around, oc_shape_at(&w->around, position, w->radius), keep_nearest,
                        &found);
    return found;
}

/* A character leaves a face on the side where it is, since it may be behind a one-sided wall. Only
 * one that is deep in a solid is taken outside. Returns false if there is no room. */
static bool free_start(oc_walker *w, progress *p, const oc_capsule *shape, oc_list *scratch) {
    oc_worker *worker = w->around.worker;
    nearest_face nearest = nearest_to(w, p->position);
    if (nearest.distance < w->radius * (1 - OC_FREE_DEPTH) - w->around.rounding) {
        bool leaves_solid =
            nearest.distance < w->radius / 2 && oc_solid_of(nearest.body->mesh, worker);
        oc_push push = {0};
        oc_push_out(&(oc_contact_scope){w->around.group, leaves_solid, scratch, worker},
                    &(oc_capsule){shape->axis, w->radius}, 1, false, &push);
        p->has_hit = true;
        oc_cast_hit hit;
        oc_capsule core = oc_shape_at(&w->around, p->position, nearest.distance / 16);
        bool is_beside = !leaves_solid && nearest.distance > oc_touching_distance(w);
        if (!push.resolved || (is_beside && oc_cast(&w->around, core, push.push, &hit)))
            return false;
        p->position = push.push;
        nearest = nearest_to(w, p->position);
    }
    /* Even the least depth would make it catch on the next triangle of a floor. */
    w->radius = oc_max(nearest.distance, w->radius / 2);
    return true;
}

oc_character_move oc_move_character(const oc_group *group, const oc_character *c, oc_list *scratch,
                                    oc_worker *worker) {
    oc_walker w;
    oc_vec up = oc_unit(c->up);
    w.slope =
        (oc_slope_limit){up, oc_max(c->max_slope_cosine - COSINE_ROUNDING, LEAST_GROUND_COSINE)};
    w.step_height = c->step_height;
    w.snap = c->snap;
    /* A radius that is lost in the rounding of the result could end on either side of a face, and
     * one that is lost in that of a large face could not tell that it stands on it. */
    double place = oc_magnitude(c->shape.axis.start) + oc_magnitude(c->shape.axis.end);
    w.radius = oc_max(c->shape.radius, 0x1p-38 * place + 0x1p-26 * oc_magnitude(c->move));
    oc_survey(&w.around, group, c->shape.axis, (w.radius + oc_length(c->move)) * LISTED_RANGE,
              worker);

    progress p = {.contacts_left = MOST_CONTACTS};
    if (!free_start(&w, &p, &c->shape, scratch))
        return (oc_character_move){oc_splat(0), oc_splat(NAN), -1, true, false, false};

    oc_vec start = p.position;
    double rise = oc_dot(c->move, up);
    oc_footing before = {0};
    if (rise <= 0 && w.snap > 0) before = oc_find_footing(&w, start);
    slide(&w, &p, c->move, w.step_height > 0);

    double fall = rise <= 0 && p.was_lifted ? oc_dot(oc_sub(p.position, start), up) - rise : 0;
    double lowest_ground =
        before.is_grounded ? before.height - w.snap - OC_SKIN * w.radius : INFINITY;
    oc_footing footing = settle(&w, p.position, fall, lowest_ground);
    if (rise > 0 && !oc_equal(footing.position, p.position)) footing = oc_in_the_air(p.position);
    return (oc_character_move){oc_add(footing.position, oc_splat(0)),
                               footing.normal,
                               footing.id.object,
                               p.has_hit,
                               true,
                               footing.is_grounded};
}
