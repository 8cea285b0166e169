/* The bound on motion follows Schwarzer, Saha and Latombe, "Adaptive Dynamic Collision Checking for
 * Single and Multiple Articulated Robots in Complex Environments", 2005.
 *
 * Go from the present time to one that is h away by changing the frames one at a time, from the top
 * down. When a frame's turn comes, all below it still stand as at present. So a point x of the
 * part, in that frame's axes, is where it is now, at a distance r from the axis of rotation. The
 * shift moves it by h |shift|, the rotation by at most the arc h |angle| r, and the drift by h
 * |drift x|. The frames above stretch each move by at most the product of their norms, whatever
 * their angles. The sum over the frames is the bound. It is convex in x, so the corners of the
 * part's box give its greatest value. */
#include "motion/step.h"

#include "geometry/rotation.h"

/* A change of 1e-6 in a length is 2e-6 in its square. */
#define SHAPE_TOLERANCE 2.5e-6
#define HALF_TURN (3.14159265358979323846 - 2e-6)

/* Of the largest number in a placing, for each frame above it. A rotation's entries are within 8
 * roundings, each of the two products that it goes through adds 4 to an entry, and the start of a
 * joint has as many again: 32, or as a length over three rows and columns, under 128. */
#define FRAME_ERROR (128 * OC_ROUNDING)

/* Along a deep chain of uneven scales the bounds can overflow, although the true matrices do not.
 * This length is then given, which holds any two parts, so that nothing is proved. */
#define UNBOUNDED (16 * OC_COORDINATE_LIMIT)

/* Covers the rounding of a speed: under 32 roundings for each frame, and so up to 2^18 frames. */
#define SPEED_MARGIN (1 + 0x1p-30)

/* A frame is rigid if its columns' products are this near a rotation's: 4 FRAME_ERRORs. */
#define RIGID_TOLERANCE 0x1p-44

struct oc_step_frame {
    oc_frame_motion motion;
    int32_t carrier; /* the nearest frame that moves, of itself and those above; or -1 */

    /* Of its world matrix, throughout the step. */
    double norm, condition, distortion; /* the last is as in oc_reference */
    double offset;  /* a bound on the length of the translation, and of the terms in it */
    double turning; /* the sum of the magnitudes of all terms in the angles */
    bool is_rigid;  /* it and all above it */

    uint64_t moment;
    oc_matrix local, world;
    oc_vec turn, shift; /* if it is rigid and moves: its own motion, in the world's axes */
    double shift_length;
};

struct oc_step_part {
    double placing_error, radius; /* throughout the step; the radius is its box's */

    uint64_t moment;
    oc_placed_part placed;
    double world_speed, relative_speed; /* negative until they are worked out */
    int32_t relative_to;
    oc_travel travel;   /* the last that was asked for */
    double travel_span; /* its half span; negative if there is none */
    int32_t travel_carrier;
};

static oc_linear transposed(const oc_linear *m) {
    return (oc_linear){{oc_column(m, 0), oc_column(m, 1), oc_column(m, 2)}};
}

static oc_linear gram_matrix(const oc_linear *m) {
    oc_linear columns = transposed(m);
    return oc_linear_product(&columns, m);
}

static oc_linear linear_along(const oc_linear *m, const oc_linear *change, double t) {
    return (oc_linear){{oc_along(m->row[0], change->row[0], t),
                        oc_along(m->row[1], change->row[1], t),
                        oc_along(m->row[2], change->row[2], t)}};
}

/* One is the other rotated exactly if their columns have the same lengths and angles. */
static bool have_same_shape(const oc_linear *a, const oc_linear *b) {
    oc_linear first = gram_matrix(a), second = gram_matrix(b);
    oc_vec lengths = oc_xyz(sqrt(first.row[0].x), sqrt(first.row[1].y), sqrt(first.row[2].z));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double change = oc_on_axis(oc_sub(second.row[i], first.row[i]), j);
            if (!(fabs(change) <=
                  SHAPE_TOLERANCE * oc_on_axis(lengths, i) * oc_on_axis(lengths, j)))
                return false;
        }
    return true;
}

oc_step_fault oc_motion_between(const oc_matrix *start, const oc_matrix *end, oc_frame_motion *m) {
    const oc_linear *from = &start->linear, *to = &end->linear;
    *m = (oc_frame_motion){.start = *start, .shift = oc_sub(end->translation, start->translation)};
    m->has_drift = !oc_equal(from->row[0], to->row[0]) || !oc_equal(from->row[1], to->row[1]) ||
                   !oc_equal(from->row[2], to->row[2]);
    m->moves = m->has_drift || oc_magnitude(m->shift) > 0;
    if (!m->has_drift) return OC_GOOD_STEP;
    if ((oc_determinant(from) < 0) != (oc_determinant(to) < 0)) return OC_CHANGES_HAND;
    if (!have_same_shape(from, to)) return OC_CHANGES_SHAPE;

    oc_linear inverse = oc_inverse(from), change = oc_linear_product(to, &inverse);
    oc_axis_angle turn = oc_axis_angle_of(&change);
    m->axis = turn.axis;
    m->angle = turn.angle;
    oc_linear back = oc_rotation(turn.axis, -turn.angle),
              turned_back = oc_linear_product(&back, to);
    m->drift = linear_along(&turned_back, from, -1);
    return turn.angle > HALF_TURN ? OC_HALF_TURN : OC_GOOD_STEP;
}

static void set_motion(oc_frame_motion *m, const oc_joint *joint, const oc_configuration *start,
                       const oc_configuration *end) {
    oc_matrix first = oc_local_matrix(joint, start);
    if (joint->kind == OC_POSED) {
        oc_matrix last = oc_local_matrix(joint, end);
        oc_motion_between(&first, &last, m);
        return;
    }
    *m = (oc_frame_motion){.start = first};
    if (joint->kind != OC_REVOLUTE && joint->kind != OC_PRISMATIC) return;
    double change = oc_joint_position(joint, end->q) - oc_joint_position(joint, start->q);
    m->moves = change != 0;
    m->axis = oc_apply(&joint->origin.linear, joint->axis);
    if (joint->kind == OC_REVOLUTE)
        m->angle = change;
    else
        m->shift = oc_scale(m->axis, change);
}

static const oc_step_frame *frame_or_world(const oc_step *step, int32_t frame) {
    static const oc_step_frame world = {
        .carrier = -1, .norm = 1, .condition = 1, .distortion = 1, .is_rigid = true};
    return frame < 0 ? &world : &step->frames[frame];
}

/* By Gershgorin's circles. That is tight for a rotation with any scales along its own axes. */
static double norm_bound(const oc_linear *m) {
    oc_linear gram = gram_matrix(m);
    return sqrt(oc_magnitude(oc_apply_to_size(&gram, oc_splat(1))));
}

static bool is_rotation(const oc_linear *m) {
    oc_linear gram = gram_matrix(m), error = linear_along(&gram, &OC_IDENTITY.linear, -1);
    return oc_magnitude(oc_apply_to_size(&error, oc_splat(1))) <= RIGID_TOLERANCE &&
           oc_determinant(m) > 0;
}

/* A joint's position is rounded in proportion to its terms, however little it changes. */
static double position_terms(const oc_joint *joint, const oc_configuration *start) {
    return fabs(oc_joint_position(joint, start->q) - joint->offset) + fabs(joint->offset);
}

/* Under a parent that stretches unevenly, a frame that turns changes the distances within it, by up
 * to the parent's condition number. All such frames together cannot exceed that of the whole. */
static void set_bounds(oc_step *step, int32_t number, const oc_configuration *start) {
    const oc_joint *joint = &step->tree->joints[number];
    const oc_step_frame *above = frame_or_world(step, joint->parent);
    oc_step_frame *f = &step->frames[number];
    const oc_frame_motion *m = &f->motion;
    oc_vec stretch = oc_least_stretch(&m->start.linear);
    double drift = m->has_drift ? norm_bound(&m->drift) : 0;
    double norm = norm_bound(&m->start.linear) + drift;
    double least = oc_max(oc_min(oc_min(stretch.x, stretch.y), stretch.z) - drift, 0x1p-60 * norm);
    f->carrier = m->moves ? number : above->carrier;
    f->norm = above->norm * norm;
    f->condition = above->condition * (norm / least);
    f->distortion = above->distortion *
                    (m->angle != 0 || m->has_drift ? above->condition * (1 + drift / least) : 1);
    f->distortion = oc_min(f->distortion, f->condition);
    f->offset =
        above->offset + above->norm * (oc_length(m->start.translation) + oc_length(m->shift));
    f->turning = above->turning + fabs(m->angle);
    f->is_rigid = above->is_rigid && !m->has_drift && is_rotation(&m->start.linear);
    if (joint->kind == OC_PRISMATIC) f->offset += above->norm * position_terms(joint, start);
    if (joint->kind == OC_REVOLUTE) f->turning += position_terms(joint, start);
    f->moment = 0;
}

/* An angle is itself rounded, and so is each radius of the speed. Both errors grow with the
 * turning. */
static void start_part(oc_step *step, size_t number) {
    const oc_part *part = &step->tree->parts[number];
    const oc_step_frame *f = &step->frames[part->frame];
    double largest = f->offset + f->norm * oc_length(oc_aabb_extent(part->mesh->bounds));
    double error =
        FRAME_ERROR * (step->tree->joints[part->frame].depth + 1) * (1 + f->turning) * largest;
    oc_step_part *state = &step->parts[number];
    state->placing_error = error < UNBOUNDED ? error : UNBOUNDED;
    state->radius = f->norm * oc_aabb_diagonal(part->mesh->vertex_bounds) / 2;
    state->moment = 0;
}

bool oc_step_start(oc_step *step, const oc_kinematic_tree *tree, const oc_configuration *start,
                   const oc_configuration *end, oc_list *scratch, oc_worker *worker) {
    size_t size = tree->frame_count * (sizeof(oc_step_frame) + sizeof(int32_t)) +
                  tree->part_count * sizeof(oc_step_part);
    if (!oc_list_reserve(scratch, size + 1, 1)) return oc_worker_needs(worker, NULL);
    *step = (oc_step){.tree = tree, .worker = worker, .time = NAN, .frames = scratch->items};
    step->parts = (oc_step_part *)(step->frames + tree->frame_count);
    step->chain = (int32_t *)(step->parts + tree->part_count);
    for (size_t i = 0; i < tree->frame_count && oc_worker_step(worker, 2); i++) {
        set_motion(&step->frames[i].motion, &tree->joints[i], start, end);
        set_bounds(step, (int32_t)i, start);
    }
    for (size_t i = 0; i < tree->part_count && oc_worker_step(worker, 1); i++)
        start_part(step, i);
    return worker->status == OC_OK;
}

void oc_step_set_time(oc_step *step, double time) {
    step->moment += time != step->time;
    step->time = time;
}

static oc_matrix local_at(const oc_frame_motion *m, double time) {
    oc_matrix local = m->start;
    if (!m->moves) return local;
    local.translation = oc_along(local.translation, m->shift, time);
    if (m->has_drift) local.linear = linear_along(&local.linear, &m->drift, time);
    if (m->angle == 0) return local;
    oc_linear turn = oc_rotation(m->axis, time * m->angle);
    local.linear = oc_linear_product(&turn, &local.linear);
    return local;
}

static void place_frame(oc_step *step, int32_t frame) {
    static const oc_linear identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const oc_joint *joints = step->tree->joints;
    size_t count = 0;
    for (; frame >= 0 && step->frames[frame].moment != step->moment; frame = joints[frame].parent)
        step->chain[count++] = frame;
    oc_worker_step(step->worker, (int64_t)count);
    while (count > 0) {
        frame = step->chain[--count];
        oc_step_frame *f = &step->frames[frame];
        int32_t parent = joints[frame].parent;
        f->local = local_at(&f->motion, step->time);
        f->world =
            parent < 0 ? f->local : oc_matrix_product(&step->frames[parent].world, &f->local);
        if (f->is_rigid && f->motion.moves) {
            const oc_linear *axes = parent < 0 ? &identity : &step->frames[parent].world.linear;
            f->turn = oc_apply(axes, oc_scale(f->motion.axis, f->motion.angle));
            f->shift = oc_apply(axes, f->motion.shift);
            f->shift_length = oc_length(f->shift);
        }
        f->moment = step->moment;
    }
}

oc_placed_part *oc_step_part_now(oc_step *step, int32_t number) {
    oc_step_part *state = &step->parts[number];
    if (state->moment == step->moment) return &state->placed;
    const oc_part *part = &step->tree->parts[number];
    place_frame(step, part->frame);
    oc_place_part(&state->placed, part->mesh, &step->frames[part->frame].world, part->object);
    state->world_speed = -1;
    state->relative_speed = -1;
    state->travel_span = -1;
    state->moment = step->moment;
    return &state->placed;
}

oc_reference oc_carrier_of(const oc_step *step, int32_t part) {
    int32_t carrier = step->frames[step->tree->parts[part].frame].carrier;
    return (oc_reference){carrier, frame_or_world(step, carrier)->distortion};
}

oc_reference oc_common_reference(const oc_step *step, int32_t a, int32_t b,
                                 double most_distortion) {
    int32_t first = step->tree->parts[a].frame, second = step->tree->parts[b].frame;
    int64_t climbed = 0;
    /* A parent comes before its children. */
    while (first != second || frame_or_world(step, first)->distortion > most_distortion) {
        int32_t *later = first >= second ? &first : &second;
        *later = step->tree->joints[*later].parent;
        climbed++;
    }
    oc_worker_step(step->worker, climbed / 8);
    return (oc_reference){first, frame_or_world(step, first)->distortion};
}

static oc_placed_box moved_box(const oc_matrix *m, const oc_placed_box *box) {
    const oc_vec *edges = box->half_edges;
    return (oc_placed_box){oc_place(m, box->center),
                           {oc_apply(&m->linear, edges[0]), oc_apply(&m->linear, edges[1]),
                            oc_apply(&m->linear, edges[2])}};
}

/* The farthest corner from the origin. */
static double radius_of(const oc_placed_box *box) {
    const oc_vec *edges = box->half_edges;
    double most = 0;
    for (int i = 0; i < 4; i++) {
        oc_vec corner =
            oc_along(oc_along(edges[0], edges[1], i & 1 ? 1 : -1), edges[2], i & 2 ? 1 : -1);
        most = oc_max(most, oc_dot(corner, corner) + 2 * fabs(oc_dot(corner, box->center)));
    }
    return sqrt(most + oc_dot(box->center, box->center));
}

static double radius_about(const oc_placed_box *box, oc_vec point, oc_vec axis) {
    const oc_vec *edges = box->half_edges;
    return radius_of(&(oc_placed_box){
        oc_cross(axis, oc_sub(box->center, point)),
        {oc_cross(axis, edges[0]), oc_cross(axis, edges[1]), oc_cross(axis, edges[2])}});
}

static double speed_below(const oc_step *step, const oc_part *part, int32_t top) {
    oc_placed_box box = oc_place_box(&OC_IDENTITY, part->mesh->bounds);
    int32_t last_carrier = frame_or_world(step, top)->carrier;
    double speed = 0;
    for (int32_t frame = part->frame; frame_or_world(step, frame)->carrier != last_carrier;) {
        const oc_step_frame *f = &step->frames[frame];
        const oc_frame_motion *m = &f->motion;
        double own = oc_length(m->shift);
        if (m->has_drift) {
            oc_placed_box drifted = moved_box(&(oc_matrix){m->drift, oc_splat(0)}, &box);
            own += radius_of(&drifted);
        }
        box = moved_box(&f->local, &box);
        if (m->angle != 0)
            own += fabs(m->angle) * radius_about(&box, f->local.translation, m->axis);
        frame = step->tree->joints[frame].parent;
        speed += frame_or_world(step, frame)->norm * own;
        oc_worker_step(step->worker, 1);
    }
    return speed < INFINITY ? speed * SPEED_MARGIN : INFINITY;
}

double oc_speed_bound(oc_step *step, int32_t part, int32_t frame) {
    oc_step_part_now(step, part);
    oc_step_part *state = &step->parts[part];
    double *speed = frame < 0 ? &state->world_speed : &state->relative_speed;
    if (*speed < 0 || (frame >= 0 && frame != state->relative_to))
        *speed = speed_below(step, &step->tree->parts[part], frame);
    if (frame >= 0) state->relative_to = frame;
    return *speed;
}

double oc_travel_bound(oc_step *step, int32_t part, int32_t frame, double half_span) {
    double travel = half_span * oc_speed_bound(step, part, frame);
    return travel < UNBOUNDED ? travel : UNBOUNDED;
}

/* The moves of the argument at the top, as vectors, for the centre of the part's box. Let a frame
 * give it the velocity v and turn at w, and let those above turn at W in all, with A the sum of
 * their rates. The frame's move, no longer than h |v|, is h v to within h^2 |v| |w| / 2; with the
 * term in h^2 of its arc, to within h^3 |v| |w|^2 / 6. The frames above then rotate that move, by
 * the identity to within h A, or by I + h W x to within (h A)^2 / 2.
 *
 * Over all frames the centre moves by h `velocity` to within h^2 `second`, the sum of |v| (A + |w|
 * / 2). Or it moves by h `velocity` + h^2 `curve` to within h^3 `third`, the sum of |v| (A^2 / 2 +
 * A |w| / 2 + |w|^2 / 6). Here |v| counts the shift and the swing apart. */
typedef struct {
    oc_vec velocity, curve, spin;
    double speed, second, third, turning;
} series;

/* Frames are added from the bottom up. */
OC_INLINE void add_frame(series *s, const oc_step_frame *f, oc_vec center) {
    oc_vec swing = oc_cross(f->turn, oc_sub(center, f->world.translation));
    double rate = fabs(f->motion.angle), own = oc_length(swing) + f->shift_length;
    s->curve = oc_add(s->curve, oc_cross(f->turn, oc_along(s->velocity, swing, 0.5)));
    s->velocity = oc_add(s->velocity, oc_add(swing, f->shift));
    s->spin = oc_add(s->spin, f->turn);
    s->third += rate * (s->second + rate * (s->speed / 2 + own * (1.0 / 6)));
    s->second += rate * (s->speed + own / 2);
    s->speed += own;
    s->turning += rate;
}

/* The rest of the part turns about the centre, which is I + h spin x to within (h turning)^2 / 2.
 *
 * Taking the frames for rotations puts a velocity out by under 8 RIGID_TOLERANCEs for each frame,
 * times the angle and a lever of up to twice the largest number in the placing: 64 placing errors.
 * As many again cover the rounding here and in oc_parts_may_meet. Each further power of h brings a
 * factor of the turning, which has such an error too. */
static oc_travel rigid_travel(const oc_step *step, int32_t part, int32_t last_carrier, double h) {
    const oc_step_frame *own_frame = &step->frames[step->tree->parts[part].frame];
    const oc_placed_part *placed = &step->parts[part].placed;
    const oc_vec *edges = placed->box.half_edges;
    double radius = step->parts[part].radius;
    series s = {0};
    for (int32_t mover = own_frame->carrier; mover != last_carrier;) {
        add_frame(&s, &step->frames[mover], placed->box.center);
        mover = frame_or_world(step, step->tree->joints[mover].parent)->carrier;
    }
    oc_worker_step(step->worker, step->tree->joints[own_frame->carrier].depth);

    double growth = 1 + 2 * h * s.turning;
    double error = 128 * oc_placing_error(step, part) + own_frame->turning * placed->error;
    double shared = h * (h * radius * s.turning * s.turning / 2 + error * growth * growth);
    double off_line = (shared + h * h * s.second) * SPEED_MARGIN,
           off_curve = (shared + h * h * h * s.third) * SPEED_MARGIN;
    double bow = h * h * oc_length(s.curve);
    double fastest = radius_of(&(oc_placed_box){
        s.velocity,
        {oc_cross(s.spin, edges[0]), oc_cross(s.spin, edges[1]), oc_cross(s.spin, edges[2])}});
    double most = oc_min(h * fastest + oc_min(off_line, off_curve + bow),
                         h * (s.speed + radius * s.turning + error));
    bool is_curved = off_curve + bow / 2 < off_line; /* either is right; this is likely tighter */
    return (oc_travel){.shift = oc_scale(s.velocity, h),
                       .turn = oc_scale(s.spin, h),
                       .curve = oc_scale(s.curve, is_curved ? h * h : 0),
                       .rest = is_curved ? off_curve : off_line,
                       .most = most * SPEED_MARGIN};
}

oc_travel oc_part_travel(oc_step *step, int32_t part, int32_t frame, double half_span) {
    const oc_step_frame *own_frame = &step->frames[step->tree->parts[part].frame];
    if (!own_frame->is_rigid) {
        double most = oc_travel_bound(step, part, frame, half_span);
        return (oc_travel){.rest = most, .most = most};
    }
    int32_t last_carrier = frame_or_world(step, frame)->carrier;
    if (own_frame->carrier == last_carrier) return (oc_travel){0};
    oc_step_part_now(step, part);
    oc_step_part *state = &step->parts[part];
    if (state->travel_span != half_span || state->travel_carrier != last_carrier) {
        state->travel = rigid_travel(step, part, last_carrier, half_span);
        state->travel_span = half_span;
        state->travel_carrier = last_carrier;
    }
    return state->travel;
}

double oc_placing_error(const oc_step *step, int32_t number) {
    return step->parts[number].placing_error;
}
