/* The shape is swept to its first contact, and what is left of the move is slid along all that it
 * touches there. Each slide starts from the move as it was asked for, so a wall that has been left
 * behind no longer bends it. Planes come only from faces that a sweep has run into: a neighbouring
 * triangle of a flat floor is almost touched too, and its edge would deflect the move. */
#include "character/controller.h"

#include "character/footing.h"
#include "character/sunk_start.h"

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
#define STRIDE_TRIES 4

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

typedef enum { STEPPED, BLOCKED, LANDED_BADLY } stride_outcome;

/* Up, ahead and down. Takes the step if it gets ahead, and lands on ground no higher than `top`. */
static stride_outcome try_stride(const oc_walker *w, progress *p, oc_vec stride, oc_vec wall,
                                 double top) {
    oc_vec up = w->slope.up;
    oc_cast_hit hit;
    progress tried = *p;
    double lift = top - oc_lowest_point(w, p->position) + OC_SKIN * w->radius;
    lift *= oc_advance(w, &tried.position, oc_scale(up, lift), &hit);
    slide(w, &tried, stride, false);
    p->contacts_left = tried.contacts_left;
    double gain = -oc_dot(oc_sub(tried.position, p->position), wall);
    if (!(gain > oc_touching_distance(w) && gain > -oc_dot(stride, wall) / 16)) return BLOCKED;

    /* Where it meets nothing on the way down, it has stepped right over something thin. */
    if (oc_advance(w, &tried.position, oc_scale(up, -lift), &hit) < 1) {
        oc_vec point = hit.impact.point, normal = hit.impact.normal;
        bool is_ground = oc_is_walkable(&w->slope, normal)
                             ? oc_dot(point, up) <= top + OC_SKIN * w->radius
                             : oc_is_step(w, point, normal, top);
        if (!is_ground) return LANDED_BADLY;
    }
    *p = tried;
    return STEPPED;
}

/* Whether a face that is touched would still be after the highest lift that a step can make. */
static bool is_too_high(const oc_walker *w, oc_vec position, const oc_obstacle *face) {
    double lift = w->step_height + w->radius * (1 + 2 * OC_SKIN);
    oc_segment axis = oc_shape_at(&w->around, oc_along(position, w->slope.up, lift), 0).axis;
    double distance = oc_nearest_to_segment(&face->triangle, face->normal, axis).distance;
    return distance <= w->radius + oc_touching_distance(w);
}

/* Steps onto what blocks a move, and gives the part of the move that this took, or 0. */
static double step_up(const oc_walker *w, progress *p, oc_vec move, const oc_impact *obstacle) {
    oc_vec up = w->slope.up, h = oc_horizontal(move, up);
    oc_vec wall = oc_unit(oc_horizontal(obstacle->normal, up));
    if (!(oc_dot(h, wall) < 0)) return 0;
    double top = oc_ground_level(w, p->position, obstacle) + w->step_height;
    bool is_underfoot = oc_dot(obstacle->normal, up) > OC_SKIN;
    if (is_underfoot && !oc_is_step(w, obstacle->point, obstacle->normal, top)) return 0;
    double part = oc_min(1, LONGEST_STRIDE * w->radius / oc_length(h));
    for (int i = 0; i < STRIDE_TRIES; i++, part /= 4) {
        stride_outcome outcome = try_stride(w, p, oc_scale(h, part), wall, top);
        if (outcome != LANDED_BADLY) return outcome == STEPPED ? part : 0;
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
 * Finds its `footing`, if that is not known to be ground and matters. */
static double meet_obstacle(const oc_walker *w, progress *p, oc_vec move, const oc_cast_hit *hit,
                            bool may_step, oc_footing *footing) {
    oc_vec up = w->slope.up;
    if (oc_rises(move, up)) return 0;
    bool tries_step = may_step && !is_too_high(w, p->position, &hit->face.obstacle);
    if (!footing->is_grounded && (tries_step || oc_dot(hit->impact.normal, up) > OC_SKIN))
        *footing = oc_find_footing(w, p->position);
    return tries_step && footing->is_grounded ? step_up(w, p, move, &hit->impact) : 0;
}

static void slide(const oc_walker *w, progress *p, oc_vec move, bool may_step) {
    touched_faces touched;
    touched.count = 0;
    oc_vec up = w->slope.up, way = move;
    double part = 1;          /* of `move`, that `way` stands for */
    oc_footing footing = {0}; /* as far as it is known */
    while (oc_magnitude(way) > 0 && p->contacts_left-- > 0 && oc_worker_step(w->around.worker, 4)) {
        oc_cast_hit hit;
        double time = oc_advance(w, &p->position, way, &hit);
        bool is_blocked = hit.impact.time <= 1;
        if (!is_blocked && part == 1) return;
        move = oc_scale(move, 1 - time * part);
        if (time > 0) {
            keep_still_touched(w, p->position, &touched);
            footing.is_grounded = false;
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
        if (is_ground) footing = (oc_footing){.is_grounded = true, .normal = hit.impact.normal};
        double stepped = is_ground ? 0 : meet_obstacle(w, p, move, &hit, may_step, &footing);
        p->was_lifted |= footing.is_grounded;
        if (stepped > 0) {
            way = move = oc_scale(move, 1 - stepped);
            part = 1;
            touched.count = 0;
            continue;
        }
        if (touched.count == OC_MOST_PLANES) return;
        touched.normals[touched.count] = hit.impact.normal;
        touched.obstacles[touched.count++] = hit.face.obstacle;
        way = oc_slide(&w->slope, touched.normals, touched.count,
                       footing.is_grounded ? &footing.normal : NULL, move);
        bool is_lifted = is_ground && !oc_rises(move, up) && oc_dot(way, up) > 0;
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

    oc_free_start freed = oc_find_free_start(&w, scratch);
    if (!freed.has_room)
        return (oc_character_move){oc_splat(0), oc_splat(NAN), -1, true, false, false};

    /* Even the least depth would make it catch on the next triangle of a floor. */
    w.radius = oc_max(freed.distance, w.radius / 2);

    oc_vec start = freed.position;
    progress p = {start, freed.was_sunk, false, MOST_CONTACTS};
    bool jumps = oc_rises(c->move, up);
    oc_footing before = {0};
    if (!jumps && w.snap > 0) before = oc_find_footing(&w, start);
    slide(&w, &p, c->move, w.step_height > 0);

    double fall =
        !jumps && p.was_lifted ? oc_dot(oc_sub(oc_sub(p.position, start), c->move), up) : 0;
    double lowest_ground =
        before.is_grounded ? before.height - w.snap - OC_SKIN * w.radius : INFINITY;
    oc_footing footing = settle(&w, p.position, fall, lowest_ground);
    if (jumps && !oc_equal(footing.position, p.position)) footing = oc_in_the_air(p.position);
    return (oc_character_move){oc_add(footing.position, oc_splat(0)),
                               footing.normal,
                               footing.id.object,
                               p.has_hit,
                               true,
                               footing.is_grounded};
}
