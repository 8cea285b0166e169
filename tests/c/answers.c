#include "answers.h"

#include <string.h>

#include "character/controller.h"
#include "clash/findings.h"
#include "clash/near_pairs.h"
#include "depth/penetration.h"
#include "geometry/obb.h"
#include "query/box_contacts.h"
#include "query/box_push_out.h"
#include "query/collides.h"
#include "query/distance.h"
#include "query/intersections.h"
#include "query/points.h"
#include "query/push_out.h"
#include "query/rays.h"
#include "query/self_intersections.h"
#include "query/sweeps.h"
#include "query/vertex_rays.h"
#include "require.h"
#include "separation/hulls.h"
#include "separation/separation.h"

const char *const query_names[QUERY_COUNT] = {
    "collides", "distance",    "intersections", "self-intersections", "vertex rays", "near pairs",
    "findings", "separations", "rays",          "closest points",     "contains",    "contacts",
    "pushes",   "boxes",       "sweeps",        "characters"};

/* The sign of a NaN is the processor's choice. */
static void mix(uint64_t *hash, double value) {
    uint64_t bits = 1;
    if (!isnan(value)) memcpy(&bits, &value, sizeof bits);
    *hash = fold(*hash, bits);
}

static void mix_place(uint64_t *hash, oc_vec p, oc_face_id id) {
    mix(hash, p.x);
    mix(hash, p.y);
    mix(hash, p.z);
    mix(hash, (double)id.object);
    mix(hash, (double)id.face);
}

#define EACH_ROW(type, row, list)                                                                  \
    for (const type *row = (list).items; row && row < (const type *)(list).items + (list).count;   \
         row++)

static void ask_exact_pairs(const question *q, answers *a, oc_worker *worker) {
    const oc_target_pairs pairs = {q->a, q->b, NULL};
    mix(&a->of[COLLIDES], oc_targets_collide(&pairs, q->pose, 0, worker));
    mix(&a->of[COLLIDES], oc_targets_collide(&pairs, q->pose, q->margin, worker));

    oc_closest_pair gap = oc_targets_distance(&pairs, q->pose, INFINITY, &oc_out_of_range, worker);
    mix(&a->of[DISTANCE], gap.distance);
    mix_place(&a->of[DISTANCE], gap.point_a, gap.a);
    mix_place(&a->of[DISTANCE], gap.point_b, gap.b);
    mix(&a->of[DISTANCE],
        oc_targets_distance(&pairs, q->pose, gap.distance, &oc_out_of_range, worker).distance);

    oc_list rows = {0};
    oc_list_intersections(q->a, q->b, q->pose, SIZE_MAX, &rows, worker);
    EACH_ROW(oc_intersection, row, rows) {
        mix_place(&a->of[INTERSECTIONS], row->intersection.chord.start, row->a);
        mix_place(&a->of[INTERSECTIONS], row->intersection.chord.end, row->b);
    }
    oc_list_free(&rows);
}

static void ask_self_intersections(const oc_mesh *mesh, uint64_t *hash, oc_worker *worker) {
    oc_list rows = {0};
    oc_list_self_intersections(mesh, &rows, worker);
    EACH_ROW(oc_face_pair, row, rows)
    mix(hash, (double)row->low), mix(hash, (double)row->high);
    oc_list_free(&rows);
}

void ask_vertex_rays(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_vertex_ray_query query = {q->a,      q->b,         q->ends_at_origin,
                                 q->stride, q->overshoot, .side = q->side};
    oc_vertex_rays_prepare(&query, q->pose + 1, worker);
    query.hits_before_packets = 0;
    oc_list rows = {0};
    mix(hash, oc_vertex_rays_collide(&query, q->pose, worker));
    mix(hash, (double)oc_vertex_ray_hits(&query, q->pose, 0, &rows, worker));
    oc_vertex_ray_hits(&query, q->pose, SIZE_MAX, &rows, worker);
    EACH_ROW(oc_vertex_ray_hit, row, rows)
    mix_place(hash, row->point, (oc_face_id){row->vertex, row->face});
    oc_list_free(&rows);
}

static void ask_finding(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_body first, second;
    oc_target_place(&first, q->a, 0, q->pose);
    oc_target_place(&second, q->b, 0, q->pose);
    oc_finding found =
        oc_judge_pair(&(oc_check_rules){-1, true, q->margin}, &first, &second, worker);
    mix_place(hash, oc_xyz(found.depth, found.distance, found.faceting),
              (oc_face_id){found.kind, found.inner});
    mix(hash, found.converged + 2 * found.forgivable);
    if (q->pose > 0) return;
    oc_penetration deepest = oc_targets_penetration(q->a, q->b, q->pose, worker);
    mix(hash, deepest.depth);
    mix_place(hash, deepest.point, (oc_face_id){deepest.object_a, deepest.object_b});
}

static void ask_separations(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_vec directions[2] = {oc_splat(0), q->probe_count ? q->probes[0].direction : oc_xyz(1, 2, 3)};
    for (int i = 0; i < 2; i++)
        mix_place(hash, oc_separate_targets(q->a, q->b, q->pose, directions[i], worker).move,
                  OC_NO_FACE);
    oc_body first, second;
    oc_target_place(&first, q->a, 0, q->pose);
    oc_target_place(&second, q->b, 0, q->pose);
    if (first.mesh->face_count && second.mesh->face_count)
        mix_place(hash, oc_separate_hulls(&first, &second, worker).point_a, OC_NO_FACE);
}

static void ask_near_pairs(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_near_pair_query query = {q->a, q->b, .rules = {-1, true, q->margin}};
    oc_near_pairs_prepare(&query);
    oc_list rows = {0};
    oc_list_near_pairs(&query, -1, &rows, worker);
    oc_list_near_pairs(&query, (int64_t)q->pose, &rows, worker);
    EACH_ROW(oc_near_pair, row, rows)
    mix(hash, (double)row->a), mix(hash, (double)row->b);
    oc_list_free(&rows);
}

static void ask_rays(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_ray_query rays[OC_STREAM_SIZE];
    oc_ray_hit hits[OC_STREAM_SIZE];
    bool any[OC_STREAM_SIZE];
    for (size_t i = 0; i < q->probe_count; i++) {
        const probe *p = &q->probes[i];
        rays[i] = (oc_ray_query){p->start, p->direction, i % 4 == 1 ? p->radius : 0,
                                 i % 4 == 2 ? p->radius : INFINITY, (oc_side)(i % 3)};
    }
    oc_raycast(&q->b->still, rays, q->probe_count, hits, worker);
    oc_raycast_any(&q->b->still, rays, q->probe_count, any, worker);
    oc_list rows = {0}, scratch = {0};
    for (size_t i = 0; i < q->probe_count; i++) {
        mix_place(hash, hits[i].point, hits[i].id);
        mix(hash, any[i]);
        oc_raycast_all(&q->b->still, &rays[i], (int64_t)i, &rows, &scratch, worker);
    }
    EACH_ROW(oc_ray_hit, row, rows)
    mix_place(hash, row->point, row->id);
    oc_list_free(&rows);
    oc_list_free(&scratch);
}

static void ask_points(const question *q, answers *a, oc_worker *worker) {
    oc_point_query points[OC_STREAM_SIZE];
    oc_closest closest[OC_STREAM_SIZE];
    for (size_t i = 0; i < q->probe_count; i++)
        points[i] = (oc_point_query){q->probes[i].start, i % 2 ? q->probes[i].radius : INFINITY};
    oc_closest_points(&q->b->still, points, q->probe_count, closest, worker);
    for (size_t i = 0; i < q->probe_count; i++) {
        mix_place(&a->of[CLOSEST_POINTS], closest[i].point, closest[i].id);
        mix(&a->of[CONTAINS], oc_group_contains(&q->b->still, points[i].point, worker));
    }
}

static void ask_capsules(const question *q, answers *a, oc_worker *worker) {
    const oc_group *group = &q->b->still;
    oc_capsule capsules[OC_STREAM_SIZE];
    oc_push pushes[OC_STREAM_SIZE];
    oc_list rows = {0}, scratch = {0}, sweep_scratch = {0};
    for (size_t i = 0; i < q->probe_count; i++) {
        const probe *p = &q->probes[i];
        capsules[i] = (oc_capsule){{p->start, oc_add(p->start, p->axis)}, p->radius};
        oc_list_contacts(group, &capsules[i], (int64_t)i, &rows, worker);
        oc_sweep_hit hit =
            oc_sweep_capsule(group, &capsules[i], p->direction, &sweep_scratch, worker);
        mix_place(&a->of[SWEEPS], oc_splat(hit.impact.time), hit.id);
    }
    EACH_ROW(oc_face_contact, row, rows)
    mix_place(&a->of[CONTACTS], row->contact.point, row->id);
    oc_body_cursor cursor = {{0}};
    for (const oc_body *body; (body = oc_next_body(group, &cursor));)
        if (body->mesh->face_count) oc_face_frames_of(body->mesh, worker);
    oc_push_out(&(oc_contact_scope){group, true, &scratch, worker}, capsules, q->probe_count, true,
                pushes);
    for (size_t i = 0; i < q->probe_count && worker->status == OC_OK; i++) {
        mix_place(&a->of[PUSHES], pushes[i].push, pushes[i].id);
        mix_place(&a->of[PUSHES], pushes[i].point, (oc_face_id){pushes[i].hit, pushes[i].resolved});
    }
    oc_list_free(&rows);
    oc_list_free(&scratch);
    oc_list_free(&sweep_scratch);
}

/* Every other box is along the axes, where it ties with the faces of a lattice. */
static void ask_boxes(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_list rows = {0}, scratch = {0};
    oc_box_memory memory = {0};
    for (size_t i = 0; i < q->probe_count; i++) {
        const probe *p = &q->probes[i];
        oc_linear rotation =
            i % 2 ? oc_orthonormal_axes(p->direction, p->axis) : OC_IDENTITY.linear;
        oc_turned_box box;
        oc_turned_box_set(&box, p->start, oc_with_axis(oc_abs(p->axis), (int)(i % 3), p->radius),
                          &rotation);
        memory.in_frame.frame = NULL;
        oc_list_box_contacts(&q->b->still, &box, (int64_t)i, &rows, worker);
        oc_push push = oc_push_out_box(
            &(oc_contact_scope){&q->b->still, i % 4 < 2, &scratch, worker}, &box, &memory);
        mix_place(hash, push.push, push.id);
        mix_place(hash, push.point, (oc_face_id){push.hit, push.resolved});
    }
    EACH_ROW(oc_face_contact, row, rows) {
        mix_place(hash, row->contact.point, row->id);
        mix(hash, row->contact.depth);
    }
    oc_free_box_memory(&memory);
    oc_list_free(&rows);
    oc_list_free(&scratch);
}

/* Each walks twice, so that the second move starts from a contact. */
static void ask_characters(const question *q, uint64_t *hash, oc_worker *worker) {
    oc_list scratch = {0};
    for (size_t i = 0; i < q->probe_count && i < 3; i++) {
        const probe *p = &q->probes[i];
        oc_vec start = p->start, up = q->probes[(i + 1) % q->probe_count].direction;
        for (int turn = 0; turn < 2 && oc_magnitude(start) < OC_COORDINATE_LIMIT; turn++) {
            oc_character c = {.shape = {{start, oc_add(start, p->axis)}, p->radius},
                              .move = p->direction,
                              .up = up,
                              .max_slope_cosine = (double)i * 0.4,
                              .step_height = turn * p->radius,
                              .snap = q->margin};
            oc_character_move made = oc_move_character(&q->b->still, &c, &scratch, worker);
            mix_place(hash, made.move, (oc_face_id){made.hit, made.resolved});
            mix_place(hash, made.ground_normal, (oc_face_id){made.ground_object, made.grounded});
            require(isfinite(oc_length(made.move)) || worker->status != OC_OK, "a character",
                    "its move is not finite");
            start = oc_add(start, made.move);
        }
    }
    oc_list_free(&scratch);
}

answers answer(const question *q, oc_worker *worker) {
    answers a = {{0}};
    ask_exact_pairs(q, &a, worker);
    if (q->wants_self_intersections)
        ask_self_intersections(q->b->objects[0].mesh, &a.of[SELF_INTERSECTIONS], worker);
    ask_vertex_rays(q, &a.of[VERTEX_RAYS], worker);
    ask_near_pairs(q, &a.of[NEAR_PAIRS], worker);
    if (q->wants_depths) ask_finding(q, &a.of[FINDINGS], worker);
    if (q->wants_separations) ask_separations(q, &a.of[SEPARATIONS], worker);
    if (q->probe_count == 0) return a;
    ask_rays(q, &a.of[RAYS], worker);
    ask_points(q, &a, worker);
    ask_capsules(q, &a, worker);
    ask_boxes(q, &a.of[BOXES], worker);
    ask_characters(q, &a.of[CHARACTERS], worker);
    return a;
}
