#include "query/box_push_out.h"

#include "geometry/box_clearance.h"
#include "query/box_contacts.h"
#include "query/push_rule.h"

/* A face whose normal is over 29 degrees from that of the nearest face, or of its contact, makes a
 * corner. */
#define CORNER_COSINE 0.875

/* How often a shorter way that proves blocked is sought again, past the faces that blocked it. */
#define MAX_SHORTCUTS 8

/* Whether a box that is pushed off its nearest face is free, because all faces only graze it. */
static bool only_grazes(const oc_turned_box *box, const oc_contact *nearest) {
    double unit = oc_least(box->gauge_size), largest = oc_magnitude(box->gauge_size);
    double deepest = (unit - nearest->distance + 2 * box->resolution) / unit * largest;
    return deepest + nearest->depth < OC_FREE_DEPTH / 2 * oc_least(box->half_size);
}

/* `first` is the nearest face before any move, or NULL. */
static void follow_rule(const oc_contact_scope *scope, const oc_turned_box *box,
                        const oc_box_face *first, oc_push *result) {
    oc_push_rule rule;
    rule.result = result;
    rule.plane_count = 0;
    oc_box_search search = {.box = box, .has_moved = true};
    double length = 2 * oc_length(box->half_size);
    for (const oc_box_face *face = first; face;) {
        oc_face_contact nearest = face->found;
        bool is_first = rule.plane_count == 0;
        if (is_first)
            nearest.contact.point =
                oc_add(oc_box_contact_point(box, &face->seen, &face->test), box->center);
        if (!oc_clear_contact(&rule, &nearest, box->resolution, length, &search.move)) return;
        if (is_first && only_grazes(box, &nearest.contact)) break;
        search.cleared = nearest.id;
        face = oc_find_nearest_box_face(scope, &search, NULL);
    }
    oc_take_free_move(&rule, search.move);
}

/* `triangles` are those that the box touches, and gain those that block a way. */
static void take_shortcut(const oc_contact_scope *scope, const oc_turned_box *box,
                          oc_list *triangles, oc_push *result) {
    double limit =
        result->resolved ? result->depth - 2 * box->resolution : 2 * oc_length(box->half_size);
    oc_halfspace way;
    for (int tries = 0; tries < MAX_SHORTCUTS; tries++) {
        size_t count = triangles->count;
        if (!oc_shortest_clearance(box, triangles->items, count, result->normal, limit, &way,
                                   scope->worker))
            return;
        /* Without room, a box may still back out of what its centre has not yet entered. */
        if (!result->resolved && way.offset > oc_box_radius_along(box, way.normal)) return;
        oc_box_search search = {box, true, oc_along(oc_splat(0), way.normal, way.offset),
                                OC_NO_FACE};
        oc_list_box_triangles(scope, &search, triangles);
        if (triangles->count > count) continue;
        result->resolved = true;
        result->push = search.move;
        result->normal = way.normal;
        result->depth = way.offset;
        return;
    }
}

/* Whether a triangle has no area, or makes a corner with a unit normal. */
static bool has_corner(const oc_list *triangles, oc_vec normal) {
    for (size_t i = 0; i < triangles->count; i++) {
        oc_vec area = oc_vector_area((const oc_triangle *)triangles->items + i);
        if (fabs(oc_dot(area, normal)) <= CORNER_COSINE * oc_length(area)) return true;
    }
    return false;
}

/* Tells whether the box is at a corner, and if so lists the triangles that it touches. A box that
 * holds no edge of its nearest face is at no corner of it. */
static bool find_corner(const oc_contact_scope *scope, const oc_box_search *search,
                        const oc_box_face *nearest, bool has_all, oc_list *triangles) {
    const oc_turned_box *box = search->box;
    const oc_contact *contact = &nearest->found.contact;
    if (only_grazes(box, contact) ||
        (contact->is_on_face && !oc_box_holds_an_edge(box, &nearest->seen)))
        return false;
    triangles->count = 0;
    if (!has_all) oc_list_box_triangles(scope, search, triangles);
    for (size_t i = 0; has_all && i < scope->scratch->count; i++) {
        oc_triangle *added = OC_APPEND(scope->worker, triangles, oc_triangle);
        if (added) *added = ((const oc_box_face *)scope->scratch->items)[i].seen.local;
    }
    oc_vec normal = nearest->seen.obstacle.normal;
    return scope->worker->status == OC_OK &&
           (fabs(oc_dot(normal, contact->normal)) <= CORNER_COSINE ||
            has_corner(triangles, oc_box_local_normal(box, normal)));
}

oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_list *triangles) {
    oc_box_search search = {.box = box, .cleared = OC_NO_FACE};
    bool has_all;
    const oc_box_face *nearest = oc_find_nearest_box_face(scope, &search, &has_all);
    bool is_at_corner = nearest && find_corner(scope, &search, nearest, has_all, triangles);
    oc_push result;
    follow_rule(scope, box, nearest, &result);
    if (is_at_corner) take_shortcut(scope, box, triangles, &result);
    return result;
}
