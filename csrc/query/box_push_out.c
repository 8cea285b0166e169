#include "query/box_push_out.h"

#include "geometry/box_clearance.h"
#include "query/box_contacts.h"
#include "query/push_rule.h"

/* A face whose normal is over 29 degrees from that of the nearest face, or of its contact, makes a
 * corner. */
#define CORNER_COSINE 0.875

/* As a part of a box's largest half size: 256 times its resolution. */
#define LEAST_THICKNESS 0x1p-36

/* How often a shorter way that proves blocked is sought again, past the faces that blocked it. */
#define MAX_SHORTCUTS 8

/* Up to this many faces are listed at the start, to find both the nearest and any corner. Among
 * more, a sorted walk finds the nearest sooner. This never changes an answer. */
#define FEW_CANDIDATES 256

/* Whether a box that is pushed off its nearest face is free, because all faces only graze it. */
static bool only_grazes(const oc_turned_box *box, const oc_contact *nearest) {
    double unit = oc_least(box->gauge_size), largest = oc_magnitude(box->gauge_size);
    double deepest = (unit - nearest->distance + 2 * box->resolution) / unit * largest;
    return deepest + nearest->depth < OC_FREE_DEPTH / 2 * oc_least(box->half_size);
}

/* From under an uneven floor, a growing box mostly meets a low edge or corner first, which would
 * push it further down. So a backward push gives way to the face that a sphere about the centre has
 * sunk behind, if there is one whose plane cuts the box. */
static void turn_to_front(const oc_contact_scope *scope, const oc_box_search *search,
                          oc_contact *contact) {
    const oc_turned_box *box = search->box;
    oc_capsule sphere = {{box->center, box->center}, 2 * oc_length(box->half_size)};
    oc_contact_search around, *searches = &around;
    oc_start_contact_search(&around, &sphere);
    around.move = search->move;
    oc_list scratch = {0};
    oc_find_nearest_contacts(&(oc_contact_scope){scope->group, true, &scratch, scope->worker},
                             &searches, 1, true, NULL);
    const oc_contact *behind = around.nearest ? &around.nearest->contact : NULL;
    if (behind && behind->is_on_face && behind->depth >= sphere.radius &&
        oc_dot(behind->normal, contact->normal) < 0) {
        double radius = oc_box_radius_along(box, behind->normal);
        if (behind->distance <= radius) {
            contact->normal = behind->normal;
            contact->depth = radius + behind->distance;
        }
    }
    oc_list_free(&scratch);
}

/* Fills `first` with the nearest face before any move, if there is a hit. Points are as seen from
 * the centre. */
static void follow_rule(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_box_memory *memory, oc_push *result, oc_box_face *first) {
    oc_push_rule rule;
    rule.result = result;
    rule.plane_count = 0;
    oc_box_search search = {box, &memory->in_frame, .cleared = OC_NO_FACE};
    double length = 2 * oc_length(box->half_size);
    memory->has_all_candidates =
        oc_list_box_candidates(scope, &search, FEW_CANDIDATES, &memory->candidates);
    const oc_box_face *face = oc_find_nearest_box_face(
        scope, &search, memory->has_all_candidates ? &memory->candidates : NULL);
    for (; face; face = oc_find_nearest_box_face(scope, &search, NULL)) {
        oc_face_contact nearest = face->found;
        search.cleared = face->pushes_backward ? OC_NO_FACE : nearest.id;
        if (face->pushes_backward) turn_to_front(scope, &search, &nearest.contact);
        if (!search.has_moved) {
            nearest.contact.point = oc_box_contact_point(box, &face->seen, &face->test);
            *first = *face;
            first->found = nearest;
        }
        if (!oc_clear_contact(&rule, &nearest, box->resolution, length, &search.move)) return;
        if (!search.has_moved && only_grazes(box, &nearest.contact)) break;
        oc_move_box_search(&search, search.move, nearest.contact.normal);
    }
    oc_take_free_move(&rule, search.move);
}

/* Adds the candidates that the search counts to the triangles, in local coordinates. */
static void add_counted(const oc_box_search *search, oc_box_memory *memory, oc_worker *worker) {
    const oc_box_candidate *items = memory->candidates.items;
    for (size_t i = 0; i < memory->candidates.count && oc_worker_step(worker, 1); i++) {
        oc_triangle t = oc_body_triangle(items[i].body, items[i].slot);
        oc_triangle *local = OC_APPEND(worker, &memory->triangles, oc_triangle);
        if (local && !oc_box_search_counts(search, &t, local)) memory->triangles.count--;
    }
}

/* The memory's triangles are those that the box touches, and gain those that block a way. */
static void take_shortcut(const oc_contact_scope *scope, const oc_turned_box *box,
                          oc_box_memory *memory, oc_push *result) {
    oc_list *triangles = &memory->triangles;
    double limit =
        result->resolved ? result->depth - 2 * box->resolution : 2 * oc_length(box->half_size);
    oc_halfspace way;
    for (int tries = 0; tries < MAX_SHORTCUTS && scope->worker->status == OC_OK; tries++) {
        size_t count = triangles->count;
        if (!oc_shortest_clearance(box, triangles->items, count, result->normal, limit, &way,
                                   scope->worker))
            return;
        /* Without room, a box may still back out of what its centre has not yet entered. */
        if (!result->resolved && way.offset > oc_box_radius_along(box, way.normal)) return;
        oc_box_search search = {box, .in_frame = &memory->in_frame};
        oc_move_box_search(&search, oc_along(oc_splat(0), way.normal, way.offset), way.normal);
        oc_list_box_candidates(scope, &search, SIZE_MAX, &memory->candidates);
        add_counted(&search, memory, scope->worker);
        if (triangles->count > count) continue;
        result->resolved = true;
        result->push = search.move;
        result->normal = way.normal;
        result->depth = way.offset;
        return;
    }
}

/* No move that is shorter than a point's depth in the box takes that point out of it. A box that
 * holds no edge of its nearest face is at no corner of it. */
static bool may_have_shortcut(const oc_turned_box *box, const oc_box_face *nearest,
                              const oc_push *result) {
    oc_vec point = oc_abs(oc_apply(&box->inverse, nearest->found.contact.point));
    double least = oc_max(oc_least(oc_sub(box->half_size, point)), 0);
    if (result->resolved && result->depth <= least + OC_FREE_DEPTH * oc_least(box->half_size))
        return false;
    return !nearest->test.is_on_face || oc_box_holds_an_edge(box, &nearest->seen);
}

/* Tells whether the box is at a corner, and if so lists the triangles that it touches. A face
 * without area is a corner. */
static bool find_corner(const oc_contact_scope *scope, const oc_turned_box *box,
                        const oc_box_face *nearest, oc_box_memory *memory) {
    oc_box_search search = {box, .in_frame = &memory->in_frame};
    if (!memory->has_all_candidates)
        oc_list_box_candidates(scope, &search, SIZE_MAX, &memory->candidates);
    const oc_box_candidate *items = memory->candidates.items;
    oc_vec normal = nearest->seen.obstacle.normal;
    bool is_at_corner = fabs(oc_dot(normal, nearest->found.contact.normal)) <= CORNER_COSINE;
    for (size_t i = 0;
         !is_at_corner && i < memory->candidates.count && oc_worker_step(scope->worker, 1); i++) {
        oc_triangle t = oc_body_triangle(items[i].body, items[i].slot), local;
        oc_vec area = oc_vector_area(&t);
        is_at_corner = fabs(oc_dot(area, normal)) <= CORNER_COSINE * oc_length(area) &&
                       oc_box_search_counts(&search, &t, &local);
    }
    memory->triangles.count = 0;
    if (is_at_corner) add_counted(&search, memory, scope->worker);
    return is_at_corner;
}

static oc_push push_out(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_box_memory *memory) {
    oc_push result = {0};
    oc_box_face first;
    follow_rule(scope, box, memory, &result, &first);
    if (!result.hit) return result;
    result.point = oc_add(result.point, box->center);
    if (may_have_shortcut(box, &first, &result) && find_corner(scope, box, &first, memory))
        take_shortcut(scope, box, memory, &result);
    return result;
}

/* Nothing can reach into a flat box, so it would count as free wherever it stood. One that is hit
 * is pushed as if it had a little thickness, where that changes more than the thickness would. */
oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_box_memory *memory) {
    oc_push result = push_out(scope, box, memory);
    double least = LEAST_THICKNESS * oc_magnitude(box->half_size);
    if (!result.hit || oc_least(box->half_size) >= least) return result;
    oc_turned_box thick;
    oc_turned_box_set(&thick, box->center, oc_upper(box->half_size, oc_splat(least)),
                      &box->rotation);
    memory->in_frame.frame = NULL;
    oc_push freeing = push_out(scope, &thick, memory);
    memory->in_frame.frame = NULL;
    double change = oc_magnitude(oc_sub(freeing.push, result.push));
    bool differs = change > 1024 * least || freeing.resolved != result.resolved;
    return freeing.hit && differs ? freeing : result;
}

void oc_free_box_memory(oc_box_memory *memory) {
    oc_list_free(&memory->candidates);
    oc_list_free(&memory->triangles);
}
