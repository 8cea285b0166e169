/* Runs the core without Python, and prints one hash of its answers. It fails if the hash differs
 * among the instruction sets or thread counts; the Makefile compares it among compilers and
 * platforms. Threads share builds, poses and single walks, and are cancelled, for the sanitizers to
 * watch. */
#include <inttypes.h>
#include <stdio.h>

#include "answers.h"
#include "base/memory.h"
#include "base/thread.h"
#include "clash/near_pairs.h"
#include "dirt.h"
#include "motion_answers.h"
#include "query/distance.h"
#include "require.h"

enum { POSES = 24, STILL_RINGS = OC_FEW_BODIES + 1, CALLERS = 3, CROWD = 60, CROWD_POSES = 4 };

/* Vertices around the tube. The large ring is over the size at which threads share one walk. */
enum { SMALL_RING = 10, LARGE_RING = 160 };

/* From -1 to 1. Integer arithmetic, so that every platform draws the same. */
static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static oc_vec draw_vector(uint64_t *state) {
    double x = draw(state), y = draw(state), z = draw(state);
    return oc_xyz(x, y, z);
}

/* Stretched, sheared and maybe mirrored. */
static void draw_matrix(uint64_t *state, double extent, double numbers[16]) {
    oc_matrix m = OC_IDENTITY;
    double sign = draw(state) < 0 ? -1 : 1;
    for (int row = 0; row < 3; row++)
        m.linear.row[row] = oc_along(oc_scale(m.linear.row[row], sign), draw_vector(state), 0.3);
    m.translation = oc_scale(draw_vector(state), extent);
    oc_matrix_write(&m, numbers);
}

/* Points around the unit circle, with no help from the platform's sine. */
static oc_vec on_circle(int step, int steps) {
    double t = 4.0 * step / steps, x = fabs(t - 2) - 1;
    return oc_unit(oc_xyz(x, t < 2 ? 1 - fabs(x) : fabs(x) - 1, 0));
}

static oc_mesh *bumpy_ring(int sides, oc_split split, oc_worker *worker) {
    int rings = 2 * sides;
    size_t count = (size_t)(rings * sides);
    oc_mesh_arrays arrays = {oc_allocate(count, sizeof(oc_vec)),
                             oc_allocate(2 * count, sizeof(oc_face)), count, 2 * count};
    require(arrays.vertices && arrays.faces, "a ring", "no memory");
    uint64_t state = 1;
    for (int i = 0; i < rings * sides; i++) {
        int ring = i / sides, side = i % sides, next_side = (side + 1) % sides;
        int across = (ring + 1) % rings * sides;
        oc_vec tube = oc_scale(on_circle(side, sides), 0.3 + 0.3 * draw(&state) / sides);
        arrays.vertices[i] = oc_with_axis(oc_scale(on_circle(ring, rings), 1 + tube.x), 2, tube.y);
        arrays.faces[2 * i] = (oc_face){{i, across + side, across + next_side}};
        arrays.faces[2 * i + 1] = (oc_face){{i, across + next_side, ring * sides + next_side}};
    }
    return valid_mesh(oc_mesh_create(arrays, split, OC_SOLID_IF_CLOSED, worker), worker);
}

/* One call's work: a ring that moves through its poses among some that stand still. */
typedef struct {
    const oc_mesh *moving_mesh, *still_mesh;
    size_t pose_count, still_count;
    int threads;
    oc_target moving, still;
    answers *by_pose;
    uint64_t hash;
} trial;

static answers ask_at_pose(const trial *t, size_t pose, oc_worker *worker) {
    question q = {.a = &t->moving, .b = &t->still, .pose = pose, .margin = 0.1};
    q.ends_at_origin = pose % 4 == 3;
    q.wants_depths = t->pose_count > 1;
    q.wants_separations = t->pose_count == POSES && pose == 1;
    q.wants_self_intersections = q.wants_depths && pose == 0;
    q.probe_count = OC_STREAM_SIZE;
    uint64_t state = pose;
    for (probe *p = q.probes; p < q.probes + q.probe_count; p++) {
        p->start = draw_vector(&state);
        p->direction = draw_vector(&state);
        p->axis = oc_scale(p->direction, pose % 2 ? 0.3 : 0);
        p->radius = pose % 3 == 2 && p - q.probes < 4 ? 0.6 : 0.1;
    }
    return answer(&q, worker);
}

static void ask_at_poses(const void *context, oc_chunk chunk, oc_worker *worker) {
    const trial *t = context;
    for (size_t pose = chunk.begin; pose < chunk.end; pose++)
        t->by_pose[pose] = ask_at_pose(t, pose, worker);
}

static bool interrupt_at_once(void *none) {
    (void)none;
    return true;
}

/* Goes through the poses again and again, so that helpers are in the middle of each query. */
static void ask_until_cancelled(const void *context, oc_chunk chunk, oc_worker *worker) {
    const trial *t = context;
    for (size_t pose = chunk.begin; oc_worker_step(worker, 1); pose++)
        ask_at_pose(t, pose % t->pose_count, worker);
}

static void cancel_midway(const trial *t) {
    oc_worker worker = oc_worker_start(t->threads, interrupt_at_once, NULL);
    oc_parallel_for(&worker, t->pose_count, 1, ask_until_cancelled, t, NULL);
    require(worker.status == OC_CANCELLED, "an interrupted trial", "not cancelled");
}

/* Builds the still target wrongly, puts it right in two revisions, and asks everything again. */
static void check_revisions(const trial *t, const oc_object *standing, oc_worker *worker) {
    size_t count = t->still_count;
    if (count < 2) return;
    oc_object wrong[STILL_RINGS];
    int64_t numbers[STILL_RINGS];
    for (size_t i = 0; i < count; i++) {
        wrong[i] = standing[i == 1 || i == 2 ? 0 : i];
        numbers[i] = (int64_t)i;
    }
    oc_target base, first;
    trial revised = *t;
    answers by_pose[POSES];
    revised.by_pose = by_pose;
    require(oc_target_build(&base, wrong, count - 1, worker) &&
                oc_target_revise(&first, &base, (oc_numbers){numbers + 2, count - 2}, standing + 2,
                                 worker) &&
                oc_target_revise(&revised.still, &first, (oc_numbers){numbers + 1, 1}, standing + 1,
                                 worker) &&
                oc_target_build(&revised.moving, t->moving.objects, 1, worker) &&
                oc_parallel_for(worker, t->pose_count, 1, ask_at_poses, &revised, NULL),
            "a revision", "no memory");
    for (size_t pose = 0; pose < t->pose_count; pose++)
        for (int query = 0; query < QUERY_COUNT; query++)
            require(by_pose[pose].of[query] == t->by_pose[pose].of[query], "a revision",
                    "answers differ");
    oc_target_free(&revised.moving);
    oc_target_free(&revised.still);
    oc_target_free(&first);
    oc_target_free(&base);
}

static void run_trial(void *opaque) {
    trial *t = opaque;
    uint64_t state = 2;
    double poses[POSES][16], places[STILL_RINGS][16];
    oc_object mover = {t->moving_mesh, (const double *)poses, true}, standing[STILL_RINGS];
    for (size_t i = 0; i < t->pose_count; i++)
        draw_matrix(&state, i ? 3 : 0.5, poses[i]);
    for (size_t i = 0; i < t->still_count; i++) {
        draw_matrix(&state, i ? 4 : 0, places[i]);
        standing[i] = (oc_object){t->still_mesh, places[i], false};
    }
    answers by_pose[POSES];
    t->by_pose = by_pose;
    oc_worker worker = oc_worker_start(t->threads, NULL, NULL);
    require(oc_target_build(&t->moving, &mover, 1, &worker) &&
                oc_target_build(&t->still, standing, t->still_count, &worker) &&
                oc_parallel_for(&worker, t->pose_count, 1, ask_at_poses, t, NULL),
            "a trial", "no memory");
    for (size_t pose = 0; pose < t->pose_count; pose++)
        for (int query = 0; query < QUERY_COUNT; query++)
            t->hash = fold(t->hash, by_pose[pose].of[query]);
    check_revisions(t, standing, &worker);
    t->by_pose = NULL;
    cancel_midway(t);
    oc_target_free(&t->moving);
    oc_target_free(&t->still);
}

/* As Python threads would. The meshes are new, so the calls race to work out their insides. */
static uint64_t run_at_once(trial t, int caller_count) {
    trial copies[CALLERS];
    oc_thread *callers[CALLERS];
    for (int i = 0; i < caller_count; i++) {
        copies[i] = t;
        require((callers[i] = oc_thread_start(run_trial, &copies[i])), "a caller", "no thread");
    }
    for (int i = 0; i < caller_count; i++) {
        while (!oc_thread_join(callers[i], 1))
            continue;
        require(copies[i].hash == copies[0].hash, "calls made at once", "different answers");
    }
    return copies[0].hash;
}

/* Rings drawn out into diagonal needles, whose AABBs nearly all overlap. */
typedef struct {
    oc_target moving, still;
    uint64_t by_pose[CROWD_POSES];
} crowd;

static void ask_crowd(const void *context, oc_chunk chunk, oc_worker *worker) {
    crowd *c = (crowd *)context;
    oc_near_pair_query query = {&c->moving, &c->still, .rules = {-1, true, 0.01}};
    oc_near_pairs_prepare(&query);
    for (size_t pose = chunk.begin; pose < chunk.end; pose++) {
        oc_list rows = {0};
        oc_list_near_pairs(&query, (int64_t)pose, &rows, worker);
        const oc_near_pair *pairs = rows.items;
        require(rows.count < CROWD * CROWD / 10, "a crowd", "too many pairs");
        oc_closest_pair gap = oc_targets_distance(&(oc_target_pairs){&c->moving, &c->still, NULL},
                                                  pose, INFINITY, &oc_out_of_range, worker);
        c->by_pose[pose] = (uint64_t)(gap.a.object * CROWD + gap.b.object);
        for (size_t i = 0; i < rows.count; i++)
            c->by_pose[pose] = fold(c->by_pose[pose], (uint64_t)(pairs[i].a * CROWD + pairs[i].b));
        oc_list_free(&rows);
    }
}

static uint64_t hash_of_crowd(const oc_mesh *ring, oc_worker *worker) {
    static double places[CROWD][1 + CROWD_POSES][16];
    oc_object standing[CROWD], movers[CROWD];
    oc_matrix needle = {.linear = {{{20, 0.05, 0}, {20, -0.05, 0.05}, {20, 0, -0.05}}}};
    uint64_t state = 3, hash = 0;
    for (size_t i = 0; i < CROWD; i++) {
        for (size_t j = 0; j <= CROWD_POSES; j++) {
            needle.translation = oc_scale(draw_vector(&state), 2);
            oc_matrix_write(&needle, places[i][j]);
        }
        standing[i] = (oc_object){ring, places[i][0], false};
        movers[i] = (oc_object){ring, (const double *)places[i] + 16, true};
    }
    crowd c;
    require(oc_target_build(&c.moving, movers, CROWD, worker) &&
                oc_target_build(&c.still, standing, CROWD, worker) &&
                oc_parallel_for(worker, CROWD_POSES, 1, ask_crowd, &c, NULL),
            "a crowd", "no memory");
    for (size_t pose = 0; pose < CROWD_POSES; pose++)
        hash = fold(hash, c.by_pose[pose]);
    oc_target_free(&c.moving);
    oc_target_free(&c.still);
    return hash;
}

/* A ring with two of each flaw before `end`. If holes are among them, there are many. */
static oc_mesh *dirty_ring(const oc_mesh *ring, flaw end, oc_solidity solidity, oc_worker *worker) {
    oc_mesh_arrays arrays = copy_with_room(ring, 2 * FLAW_COUNT);
    for (size_t i = 0; i < 2 * (size_t)end; i++)
        add_flaw(&arrays, (flaw)(i / 2), 37 * i % ring->face_count);
    for (size_t face = 0; end > HOLE && face < ring->face_count / 2; face += 2)
        add_flaw(&arrays, HOLE, face);
    return valid_mesh(oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, solidity, worker), worker);
}

/* A cylinder of height 1, whose ends are fans. */
static oc_mesh *drum(oc_worker *worker) {
    enum { SIDES = 40, VERTICES = 2 * SIDES + 2, FACES = 4 * SIDES };
    oc_mesh_arrays arrays = {oc_allocate(VERTICES, sizeof(oc_vec)),
                             oc_allocate(FACES, sizeof(oc_face)), VERTICES, FACES};
    require(arrays.vertices && arrays.faces, "a drum", "no memory");
    for (int i = 0; i < VERTICES; i++)
        arrays.vertices[i] =
            oc_with_axis(i < 2 * SIDES ? on_circle(i / 2, SIDES) : oc_splat(0), 2, i % 2);
    for (int low = 0; low < 2 * SIDES; low += 2) {
        int next = (low + 2) % (2 * SIDES);
        arrays.faces[2 * low] = (oc_face){{low, next, next + 1}};
        arrays.faces[2 * low + 1] = (oc_face){{low, next + 1, low + 1}};
        arrays.faces[2 * low + 2] = (oc_face){{2 * SIDES, next, low}};
        arrays.faces[2 * low + 3] = (oc_face){{2 * SIDES + 1, low + 1, next + 1}};
    }
    return valid_mesh(oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, OC_SOLID_IF_CLOSED, worker),
                      worker);
}

/* Random poses never give these: a part on its copy, and one that rests on it or sinks in a little.
 */
static uint64_t hash_of_fits(const oc_mesh *mesh, oc_worker *worker) {
    enum { FITS = 4 };
    const oc_vec moves[FITS] = {{0, 0, 0}, {0.1, 0, 1}, {0.1, 0, 0.999}, {1.999, 0, 0.5}};
    double poses[FITS][16];
    for (size_t i = 0; i < FITS; i++)
        oc_matrix_write(&(oc_matrix){OC_IDENTITY.linear, moves[i]}, poses[i]);
    oc_target moving, still;
    require(oc_target_build(&moving, &(oc_object){mesh, (const double *)poses, true}, 1, worker) &&
                oc_target_build(&still, &(oc_object){mesh, poses[0], false}, 1, worker),
            "fits", "no memory");
    uint64_t hash = 0;
    for (size_t pose = 0; pose < FITS; pose++) {
        question q = {.a = &moving, .b = &still, .pose = pose, .wants_depths = true};
        q.wants_separations = pose >= 2;
        answers found = answer(&q, worker);
        hash = fold(fold(hash, found.of[FINDINGS]), found.of[SEPARATIONS]);
    }
    oc_target_free(&moving);
    oc_target_free(&still);
    return hash;
}

static uint64_t hash_of_verdicts(const oc_mesh *ring, int threads, oc_worker *worker) {
    oc_mesh *meshes[] = {dirty_ring(ring, FOLD, OC_SOLID_IF_CLOSED, worker),
                         dirty_ring(ring, FLAW_COUNT, OC_ALWAYS_SOLID, worker),
                         dirty_ring(ring, CRACK, OC_NEVER_SOLID, worker), drum(worker)};
    uint64_t hash = hash_of_fits(meshes[3], worker);
    for (int i = 0; i < 3; i++) {
        trial t = {meshes[i], meshes[i ? i : 1], 2, 1, .threads = threads};
        hash = fold(hash, run_at_once(t, threads > 1 ? 2 : 1));
    }
    for (int i = 0; i < 4; i++)
        oc_mesh_free(meshes[i]);
    return hash;
}

enum { MECHANISMS = 8 };

typedef struct {
    const oc_mesh *meshes[2];
    uint64_t *hashes; /* NULL to go on until cancelled */
} mechanisms;

static void ask_mechanisms(const void *context, oc_chunk chunk, oc_worker *worker) {
    const mechanisms *m = context;
    for (size_t i = chunk.begin; m->hashes ? i < chunk.end : oc_worker_step(worker, 1); i++) {
        uint64_t hash =
            answer_motion(&(motion_question){{m->meshes[0], m->meshes[1]}, i, i == 5}, worker);
        if (m->hashes) m->hashes[i] = hash;
    }
}

static uint64_t hash_of_motions(const oc_mesh *ring, int threads, oc_worker *worker) {
    oc_mesh *closed = drum(worker), *open = dirty_ring(ring, FLAW_COUNT, OC_ALWAYS_SOLID, worker);
    uint64_t hashes[2][MECHANISMS], hash = 0;
    mechanisms sets[] = {
        {{ring, closed}, hashes[0]}, {{closed, open}, hashes[1]}, {{ring, closed}, NULL}};
    for (int set = 0; set < 2; set++) {
        size_t count = set ? MECHANISMS / 4 : MECHANISMS;
        require(oc_parallel_for(worker, count, 1, ask_mechanisms, &sets[set], NULL), "mechanisms",
                "no memory");
        for (size_t i = 0; i < count; i++)
            hash = fold(hash, hashes[set][i]);
    }
    oc_worker interrupted = oc_worker_start(threads, interrupt_at_once, NULL);
    oc_parallel_for(&interrupted, MECHANISMS, 1, ask_mechanisms, &sets[2], NULL);
    require(interrupted.status == OC_CANCELLED, "interrupted mechanisms", "not cancelled");
    oc_mesh_free(closed);
    oc_mesh_free(open);
    return hash;
}

/* Points in and around a ring, of which half are one point. */
static oc_mesh *cloud(oc_worker *worker) {
    enum { POINTS = 160 };
    oc_vec *points = oc_allocate(POINTS, sizeof *points);
    require(points, "a cloud", "no memory");
    uint64_t state = 2;
    for (size_t i = 0; i < POINTS; i++)
        points[i] = i % 2 ? draw_vector(&state) : oc_xyz(0.5, 0.25, 0.125);
    return cloud_of(points, POINTS, OC_SPLIT_ADAPTIVE, worker);
}

static uint64_t hash_of_clouds(const oc_mesh *ring, int threads, oc_worker *worker) {
    oc_mesh *points = cloud(worker), *open = dirty_ring(ring, FLAW_COUNT, OC_ALWAYS_SOLID, worker);
    uint64_t hash =
        run_at_once((trial){ring, points, 2, 1, .threads = threads}, threads > 1 ? 2 : 1);
    hash = fold(hash, run_at_once((trial){points, open, 1, 1, .threads = threads}, 1));
    for (size_t i = 0; i < 2; i++)
        hash = fold(hash,
                    answer_motion(&(motion_question){{i ? open : ring, points}, i, false}, worker));
    oc_mesh_free(points);
    oc_mesh_free(open);
    return hash;
}

static uint64_t hash_of_answers(int threads) {
    oc_worker worker = oc_worker_start(threads, NULL, NULL);
    oc_mesh *small = bumpy_ring(SMALL_RING, OC_SPLIT_ADAPTIVE, &worker);
    oc_mesh *regular = bumpy_ring(SMALL_RING + 1, OC_SPLIT_REGULAR, &worker);
    oc_mesh *large = bumpy_ring(LARGE_RING, OC_SPLIT_ADAPTIVE, &worker);
    trial many_poses = {small, regular, POSES, STILL_RINGS, .threads = threads};
    trial one_pose = {large, large, 1, 1, .threads = threads};
    uint64_t hash = run_at_once(many_poses, threads > 1 ? CALLERS : 1);
    hash = fold(hash, run_at_once(one_pose, 1));
    hash = fold(hash, hash_of_crowd(small, &worker));
    hash = fold(hash, hash_of_verdicts(small, threads, &worker));
    hash = fold(hash, hash_of_motions(small, threads, &worker));
    hash = fold(hash, hash_of_clouds(small, threads, &worker));
    oc_mesh_free(small);
    oc_mesh_free(regular);
    oc_mesh_free(large);
    return hash;
}

int main(void) {
    const oc_kernels *sets[OC_MAX_KERNEL_SETS];
    int count = oc_usable_kernels(sets);
    uint64_t expected = hash_of_answers(1);
    for (int i = 0; i < count; i++) {
        oc_kernels_in_use = sets[i];
        require(hash_of_answers(4) == expected, sets[i]->name, "different answers on four threads");
        fprintf(stderr, "%s ", sets[i]->name);
    }
    fprintf(stderr, "agree\n");
    printf("%016" PRIx64 "\n", expected);
    return 0;
}
