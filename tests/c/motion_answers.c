/* The oracle for a sweep is dense sampling, by forward kinematics. The mechanism is swept twice: as
 * a robot, and as a scene whose frames have the poses that its joints give at the step's ends. */
#include "motion_answers.h"

#include <string.h>

#include "answers.h"
#include "geometry/rotation.h"
#include "motion/first_contact.h"
#include "motion/robot_queries.h"
#include "query/collides.h"
#include "require.h"
#include "solid/shells.h"

enum { JOINTS = 5, FEW_PARTS = 3, MOST_PARTS = 38, OBSTACLES = 2, SAMPLES = 12 };
enum { MOST_OBJECTS = MOST_PARTS + OBSTACLES, MOST_FRAMES = 1 + JOINTS + MOST_PARTS };

/* The frames are a base, the joints, and one for each part. The obstacles follow the parts. */
typedef struct {
    uint64_t state, hash;
    oc_worker *worker;
    double size, margin, resolution;
    double slack; /* far over any rounding */
    bool has_holes;

    oc_joint joints[MOST_FRAMES];
    oc_part parts[MOST_PARTS];
    oc_part_pair pairs[MOST_PARTS * MOST_PARTS / 2];
    oc_kinematic_tree tree;
    double q[2][JOINTS];
    oc_matrix base;

    int part_count, object_count;
    oc_body bodies[MOST_OBJECTS];
    double places[OBSTACLES][16];
    oc_object standing[OBSTACLES];
    oc_target obstacles;

    int64_t starts[MOST_OBJECTS + 1], anchor, partner,
        rank; /* the filter's one pair, of object 0 */
    oc_pair_filter filter;
} mechanism;

static void expect(const mechanism *m, bool condition, const char *fault) {
    require(condition || m->worker->status != OC_OK, "a mechanism", fault);
}

static void mix(mechanism *m, double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    m->hash = fold(m->hash, bits);
}

/* From -1 to 1. */
static double draw(mechanism *m) {
    m->state = m->state * 6364136223846793005u + 1442695040888963407u;
    return (double)(m->state >> 11) * 0x1p-52 - 1;
}

static int draw_below(mechanism *m, int bound) {
    return (int)((draw(m) + 1) / 2 * bound);
}

static oc_vec draw_vector(mechanism *m) {
    double x = draw(m), y = draw(m), z = draw(m);
    return oc_xyz(x, y, z);
}

static oc_matrix draw_rigid(mechanism *m, double reach) {
    oc_vec axis = oc_unit(draw_vector(m));
    oc_linear turn = oc_rotation(axis, 3 * draw(m));
    return (oc_matrix){turn, oc_scale(draw_vector(m), reach * m->size)};
}

static oc_matrix centered(const oc_mesh *mesh, oc_matrix place) {
    place.translation = oc_place(&place, oc_negate(oc_aabb_center(mesh->bounds)));
    return place;
}

static void add_frame(mechanism *m, oc_joint joint) {
    joint.depth = joint.parent < 0 ? 1 : m->joints[joint.parent].depth + 1;
    m->joints[m->tree.frame_count++] = joint;
}

/* No joint turns by half a turn. One in four stands still, and the base may stretch unevenly. */
static void add_joints(mechanism *m) {
    m->base = draw_rigid(m, 1);
    if (draw_below(m, 3) == 0) m->base.linear.row[0] = oc_scale(m->base.linear.row[0], -1.7);
    add_frame(m, (oc_joint){.parent = -1, .kind = OC_BASE});
    for (int i = 0; i < JOINTS; i++) {
        oc_joint joint = {.column = i, .multiplier = 1};
        joint.parent = draw_below(m, 2) ? i : draw_below(m, i + 1);
        joint.kind = draw_below(m, 4) ? OC_REVOLUTE : OC_PRISMATIC;
        joint.origin = draw_rigid(m, 0.7);
        joint.axis = oc_unit(draw_vector(m));
        if (joint.kind == OC_PRISMATIC) joint.multiplier = m->size;
        joint.offset = joint.multiplier * draw(m);
        add_frame(m, joint);
        m->q[0][i] = draw(m);
        m->q[1][i] = m->q[0][i];
        if (draw_below(m, 4)) m->q[1][i] += 3 * draw(m);
    }
}

static void add_parts(mechanism *m, const motion_question *q) {
    for (int i = 0; i < m->part_count; i++) {
        const oc_mesh *mesh = q->meshes[i % 2];
        oc_joint joint = {.parent = i < FEW_PARTS ? 1 + draw_below(m, JOINTS) : 1};
        joint.origin = draw_rigid(m, i < FEW_PARTS ? 1 : 3);
        if (i >= FEW_PARTS) joint.origin.linear = oc_linear_scaled(&joint.origin.linear, 0.3);
        joint.origin = centered(mesh, joint.origin);
        m->parts[i] = (oc_part){mesh, (int32_t)m->tree.frame_count, i};
        add_frame(m, joint);
        for (int j = i + 1; j < m->part_count; j++)
            m->pairs[m->tree.pair_count++] = (oc_part_pair){i, j};
    }
    for (int i = 0; i < OBSTACLES; i++) {
        oc_matrix place = centered(q->meshes[i], draw_rigid(m, 1.5));
        oc_matrix_write(&place, m->places[i]);
        m->standing[i] = (oc_object){q->meshes[i], m->places[i], false};
        oc_body_place(&m->bodies[m->part_count + i], q->meshes[i], &place, m->part_count + i);
    }
}

static void build(mechanism *m, const motion_question *q) {
    for (int i = 0; i < 2; i++) {
        const oc_mesh *mesh = q->meshes[i];
        const oc_shells *solid = oc_solid_of(mesh, m->worker);
        m->has_holes |= solid && solid->closure.fan_count;
        m->size = oc_max(m->size, oc_aabb_diagonal(mesh->bounds));
        m->slack = oc_max(m->slack, 1e-10 * oc_length(oc_aabb_extent(mesh->bounds)));
    }
    if (m->size == 0) m->size = 1;
    m->margin = draw_below(m, 2) ? m->size / 20 : 0;
    m->resolution = m->size / (draw_below(m, 2) ? 10 : 100);
    m->part_count = q->is_crowded ? MOST_PARTS : FEW_PARTS;
    m->object_count = m->part_count + OBSTACLES;
    m->tree = (oc_kinematic_tree){.joints = m->joints,
                                  .column_count = JOINTS,
                                  .parts = m->parts,
                                  .part_count = (size_t)m->part_count,
                                  .pairs = m->pairs};
    add_joints(m);
    add_parts(m, q);
    oc_target_build(&m->obstacles, m->standing, OBSTACLES, m->worker);
    for (int i = 1; i <= m->object_count; i++)
        m->starts[i] = 1;
    m->partner = 1 + draw_below(m, m->object_count - 1);
    m->rank = 1;
    m->filter = (oc_pair_filter){m->object_count, m->starts, &m->anchor, &m->partner, &m->rank, 1};
}

static void place_parts(mechanism *m, double time) {
    double q[JOINTS];
    for (int i = 0; i < JOINTS; i++)
        q[i] = m->q[0][i] + time * (m->q[1][i] - m->q[0][i]);
    oc_matrix world[MOST_FRAMES];
    oc_world_matrices(&m->tree, &(oc_configuration){q, 0, m->base}, world);
    for (int i = 0; i < m->part_count; i++)
        oc_body_place(&m->bodies[i], m->parts[i].mesh, &world[m->parts[i].frame], i);
}

/* The pairs that are tested: those with a part in them, but for the filter's. */
#define EACH_PAIR(m, a, b)                                                                         \
    for (int a = 0; a < (m)->part_count; a++)                                                      \
        for (int b = a + 1; b < (m)->object_count; b++)                                            \
            if (a != 0 || b != (m)->partner)

static bool are_within(mechanism *m, int64_t a, int64_t b, double gap) {
    return oc_aabb_gap(m->bodies[a].bounds, m->bodies[b].bounds) <= 2 * gap &&
           oc_bodies_collide(&m->bodies[a], &m->bodies[b], gap, m->worker);
}

static oc_pair_set pairs_of(const mechanism *m, const oc_kinematic_tree *tree) {
    return (oc_pair_set){.tree = tree,
                         .obstacles = {{&m->obstacles.still, m->part_count}},
                         .has_own_pairs = true,
                         .filter = &m->filter};
}

/* At the start, the robot's queries and those within one target must agree with every pair's. */
static void check_start(mechanism *m) {
    place_parts(m, 0);
    size_t near_count = 0;
    double least = INFINITY, limit = m->size / 4;
    EACH_PAIR(m, a, b) {
        if (!are_within(m, a, b, limit)) continue;
        least = oc_min(least,
                       oc_bodies_distance(m->bodies + a, m->bodies + b, limit, m->worker).distance);
        near_count++;
    }

    oc_list scratch = {0}, rows = {0};
    oc_robot_query query = {pairs_of(m, &m->tree), &(oc_configuration){m->q[0], 0, m->base},
                            &scratch, m->worker};
    expect(m, oc_robot_collides(&query, m->margin, m->margin) == (least <= m->margin), "collides");
    oc_list_robot_pairs(&query, limit, &rows);
    expect(m, rows.count == near_count, "near pairs");
    oc_closest_pair nearest = oc_robot_distance(&query, limit);
    expect(m, nearest.distance == least, "distance");
    double gradient[JOINTS] = {0};
    if (m->worker->status == OC_OK) oc_distance_gradient(&query, &nearest, gradient);
    for (int i = 0; i < JOINTS; i++)
        mix(m, gradient[i]);
    oc_list_free(&scratch);
    oc_list_free(&rows);

    double places[MOST_OBJECTS][16];
    oc_object objects[MOST_OBJECTS];
    for (int i = 0; i < m->object_count; i++) {
        oc_matrix_write(&m->bodies[i].matrix, places[i]);
        objects[i] = (oc_object){m->bodies[i].mesh, places[i], i < m->part_count};
    }
    oc_target all;
    oc_target_pairs within = {&all, NULL, &m->filter};
    if (oc_target_build(&all, objects, (size_t)m->object_count, m->worker)) {
        nearest = oc_targets_distance(&within, 0, limit, &oc_out_of_range, m->worker);
        expect(m, nearest.distance == least, "distance within one target");
        oc_first_contact still = oc_find_still_contact(&within, limit, m->worker);
        expect(m, still.is_hit == are_within(m, m->part_count, m->part_count + 1, limit),
               "the still pair");
    }
    oc_target_free(&all);
}

static void check_first_contact(mechanism *m, const oc_first_contact *found) {
    mix(m, found->time);
    mix(m, found->point_a.x);
    mix(m, (double)(found->object_a * MOST_OBJECTS + found->object_b));
    for (int i = 0; i <= SAMPLES && found->time > 0; i++) {
        place_parts(m, oc_min(found->time, 1) * i / SAMPLES);
        EACH_PAIR(m, a, b) expect(m, !are_within(m, a, b, m->margin), "a contact before the first");
    }
    if (!found->is_hit || m->has_holes) return;
    place_parts(m, found->time);
    expect(m, are_within(m, found->object_a, found->object_b, m->margin + m->resolution + m->slack),
           "too wide a gap at the first contact");
}

/* A pair that was apart at the start and is near later has moved, and so must have a row. */
static void check_approaches(mechanism *m, const oc_list *rows) {
    bool was_apart[MOST_PARTS][MOST_OBJECTS];
    const oc_first_contact *row_of[MOST_PARTS][MOST_OBJECTS] = {{NULL}};
    for (size_t i = 0; i < rows->count; i++) {
        const oc_first_contact *row = (const oc_first_contact *)rows->items + i;
        row_of[row->object_a][row->object_b] = row;
        mix(m, row->time);
        mix(m, row->distance);
    }
    place_parts(m, 0);
    EACH_PAIR(m, a, b) was_apart[a][b] = !are_within(m, a, b, m->margin + m->slack);
    for (int i = 1; i <= SAMPLES; i++) {
        double time = (double)i / SAMPLES;
        place_parts(m, time);
        EACH_PAIR(m, a, b) {
            const oc_first_contact *row = row_of[a][b];
            if (!was_apart[a][b] || (row && row->is_hit && row->time <= time)) continue;
            expect(m, !are_within(m, a, b, row ? 0 : m->margin), "an approach that is missing");
        }
    }
}

static void check_sweeps(mechanism *m) {
    oc_configuration start = {m->q[0], 0, m->base}, end = {m->q[1], 1, m->base};
    oc_joint frames[MOST_FRAMES];
    double poses[1 + JOINTS][2][16];
    memcpy(frames, m->joints, sizeof frames);
    for (int i = 1; i <= JOINTS; i++) {
        oc_matrix first = oc_local_matrix(&frames[i], &start),
                  last = oc_local_matrix(&frames[i], &end);
        oc_matrix_write(&first, poses[i][0]);
        oc_matrix_write(&last, poses[i][1]);
        frames[i].kind = OC_POSED;
        frames[i].poses = (const double *)poses[i];
    }
    oc_kinematic_tree scene = m->tree;
    scene.joints = frames;
    scene.pairs = NULL;

    oc_list scratch = {0}, rows = {0};
    oc_sweep_query query = {pairs_of(m, &m->tree), m->margin, m->margin, m->resolution, NULL, NULL};
    for (int i = 0; i < 2; i++, query.pairs.tree = &scene) {
        oc_first_contact found = oc_find_first_contact(&query, &start, &end, &scratch, m->worker);
        if (m->worker->status == OC_OK) check_first_contact(m, &found);
    }
    oc_list_approaches(&query, &start, &end, 0, &rows, &scratch, m->worker);
    if (m->worker->status == OC_OK) check_approaches(m, &rows);
    oc_list_free(&scratch);
    oc_list_free(&rows);
}

uint64_t answer_motion(const motion_question *q, oc_worker *worker) {
    mechanism m = {.state = q->seed, .worker = worker};
    build(&m, q);
    if (worker->status == OC_OK) check_start(&m);
    if (worker->status == OC_OK) check_sweeps(&m);
    oc_target_free(&m.obstacles);
    return m.hash;
}
