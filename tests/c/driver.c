/* Runs the core without Python, and prints one hash of its answers. It fails if the hash differs
 * among the instruction sets or thread counts; `compare-builds` compares it among compilers and
 * processors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "clash/penetration.h"
#include "octree/validate.h"
#include "query/distance.h"
#include "query/intersections.h"
#include "query/points.h"
#include "query/push.h"
#include "query/rays.h"
#include "query/sweeps.h"
#include "query/vertex_rays.h"

enum { RINGS = 24, SIDES = 12, POSES = 48, PROBES = OC_FLIGHT_SIZE };

/* From -1 to 1. Integer arithmetic, so that every platform draws the same. */
static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static oc_vec draw_vector(uint64_t *state) {
    double x = draw(state), y = draw(state), z = draw(state);
    return oc_xyz(x, y, z);
}

/* Points around the unit circle, with no help from the platform's sine. */
static oc_vec on_circle(int step, int steps) {
    double t = 4.0 * step / steps, x = fabs(t - 2) - 1;
    return oc_unit(oc_xyz(x, t < 2 ? 1 - fabs(x) : fabs(x) - 1, 0));
}

static oc_mesh *bumpy_ring(oc_worker *worker) {
    size_t count = RINGS * SIDES;
    oc_mesh_arrays arrays = {oc_allocate(count, sizeof(oc_vec)),
                             oc_allocate(2 * count, sizeof(oc_face)), count, 2 * count};
    if (!arrays.vertices || !arrays.faces) exit(2);
    uint64_t state = 1;
    for (int i = 0; i < RINGS * SIDES; i++) {
        int ring = i / SIDES, side = i % SIDES, across = (ring + 1) % RINGS * SIDES;
        oc_vec tube = oc_scale(on_circle(side, SIDES), 0.3 + 0.03 * draw(&state));
        arrays.vertices[i] = oc_with_axis(oc_scale(on_circle(ring, RINGS), 1 + tube.x), 2, tube.y);
        arrays.faces[2 * i] = (oc_face){{i, across + side, across + (side + 1) % SIDES}};
        arrays.faces[2 * i + 1] =
            (oc_face){{i, across + (side + 1) % SIDES, ring * SIDES + (side + 1) % SIDES}};
    }
    return oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, OC_SOLID_IF_CLOSED, worker);
}

typedef struct {
    const oc_target *moving, *still;
    uint64_t *hashes; /* by pose */
} trial;

static void mix(uint64_t *hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *hash = (*hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15u + 1;
}

static void ask_pairs(const trial *t, size_t pose, uint64_t *hash, oc_worker *worker) {
    oc_separation gap = oc_targets_distance(t->moving, t->still, pose, INFINITY, worker);
    mix(hash, gap.distance), mix(hash, (double)gap.a.face);
    mix(hash, oc_targets_penetration(t->moving, t->still, pose, worker).depth);
    oc_list rows = {0};
    oc_list_intersections(t->moving, t->still, pose, SIZE_MAX, &rows, worker);
    for (size_t i = 0; i < rows.count; i++)
        mix(hash, ((oc_intersection *)rows.items)[i].meeting.chord.end.x);
    oc_vertex_ray_query query = {.a = t->moving, .b = t->still, .stride = 1};
    oc_vertex_rays_prepare(&query, POSES);
    mix(hash, (double)oc_vertex_ray_hits(&query, pose, 0, &rows, worker));
    oc_list_free(&rows);
}

static void ask_probes(const oc_group *group, uint64_t seed, uint64_t *hash, oc_worker *worker) {
    oc_ray_query rays[PROBES];
    oc_point_query points[PROBES];
    oc_capsule capsules[PROBES];
    for (int i = 0; i < PROBES; i++) {
        oc_vec p = draw_vector(&seed), way = draw_vector(&seed);
        rays[i] = (oc_ray_query){p, way, 0, INFINITY, OC_SIDE_DOUBLE};
        points[i] = (oc_point_query){p, INFINITY};
        capsules[i] = (oc_capsule){{p, oc_along(p, way, 0.3)}, 0.2};
    }
    oc_ray_hit hits[PROBES];
    oc_closest closest[PROBES];
    oc_push pushes[PROBES];
    oc_list scratch = {0};
    oc_raycast(group, rays, PROBES, hits, worker);
    oc_closest_points(group, points, PROBES, closest, worker);
    oc_push_out(&(oc_contact_scope){group, true, &scratch, worker}, capsules, PROBES, pushes);
    for (int i = 0; i < PROBES; i++) {
        mix(hash, hits[i].distance), mix(hash, closest[i].distance), mix(hash, pushes[i].depth);
        mix(hash, oc_group_contains(group, points[i].point, worker));
        mix(hash,
            oc_sweep_capsule(group, &capsules[i], rays[i].direction, &scratch, worker).impact.time);
    }
    oc_list_free(&scratch);
}

static void ask(const void *context, oc_chunk chunk, oc_worker *worker) {
    const trial *t = context;
    for (size_t pose = chunk.begin; pose < chunk.end; pose++) {
        ask_pairs(t, pose, &t->hashes[pose], worker);
        ask_probes(&t->still->still, pose, &t->hashes[pose], worker);
    }
}

static uint64_t hash_of_answers(int threads) {
    oc_worker worker = oc_worker_start(threads, NULL, NULL);
    oc_mesh *mesh = bumpy_ring(&worker);
    if (!mesh || oc_mesh_fault(mesh, &worker)) exit(2);

    /* Stretched, sheared and mirrored. The last is for the ring that stands still. */
    double matrices[POSES + 1][16];
    uint64_t state = 2, hashes[POSES] = {0}, hash = 0;
    for (int pose = 0; pose <= POSES; pose++) {
        oc_matrix m = OC_IDENTITY;
        for (int row = 0; row < 3; row++)
            m.linear.row[row] =
                oc_along(oc_scale(m.linear.row[row], pose % 2 ? -1 : 1), draw_vector(&state), 0.3);
        m.translation = oc_scale(draw_vector(&state), pose < POSES ? 1.5 : 0);
        oc_matrix_write(&m, matrices[pose]);
    }
    oc_object objects[] = {{mesh, (const double *)matrices, true}, {mesh, matrices[POSES], false}};
    oc_target moving, still;
    if (!oc_target_build(&moving, &objects[0], 1, &worker) ||
        !oc_target_build(&still, &objects[1], 1, &worker) ||
        !oc_parallel_for(&worker, POSES, 1, ask, &(trial){&moving, &still, hashes}, NULL))
        exit(2);
    for (int pose = 0; pose < POSES; pose++)
        hash = (hash ^ hashes[pose]) * 0x9e3779b97f4a7c15u;
    oc_target_free(&moving);
    oc_target_free(&still);
    oc_mesh_free(mesh);
    return hash;
}

int main(void) {
    const oc_kernels *sets[OC_MAX_KERNEL_SETS];
    int count = oc_usable_kernels(sets);
    uint64_t expected = hash_of_answers(1);
    for (int i = 0; i < count; i++) {
        oc_kernels_in_use = sets[i];
        bool agrees = hash_of_answers(4) == expected;
        fprintf(stderr, "%s %s\n", sets[i]->name, agrees ? "agrees" : "differs");
        if (!agrees) return 1;
    }
    printf("%016llx\n", (unsigned long long)expected);
    return 0;
}
