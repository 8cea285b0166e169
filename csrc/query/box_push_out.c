#include "query/box_push_out.h"

#include "geometry/box_clearance.h"
#include "query/box_contacts.h"
#include "query/push_rule.h"

/* A face whose normal is over 29 degrees from that of the nearest face, or of its contact, makes a
 * corner. */
#define CORNER_COSINE 0.875

/* How often a shorter way that proves blocked is sought again, past the faces that blocked it. */
#define MAX_SHORTCUTS 8

/* Fills `first` if there is a hit. */
static void follow_rule(const oc_contact_scope *scope, const oc_turned_box *box, oc_push *result,
                        oc_box_face *first) {
    oc_push_rule rule;
    rule.result = result;
    rule.plane_count = 0;
    oc_box_search search = {.box = box, .cleared = OC_NO_FACE};
    double length = 2 * oc_length(box->half_size);
    for (const oc_box_face *face; (face = oc_find_nearest_box_face(scope, &search));) {
        oc_face_contact nearest = face->found;
        if (!search.has_moved) {
            oc_vec point = oc_box_contact_point(box, &face->seen, &face->test);
            nearest.contact.point = oc_add(point, box->center);
            *first = *face;
        }
        if (!oc_clear_contact(&rule, &nearest, box->resolution, length, &search.move)) return;
        search.has_moved = true;
        search.cleared = nearest.id;
    }
    oc_take_free_move(&rule, search.move);
}

/* Appends the oc_obstacle of each face that a search counts, and tells whether there was any. */
static bool add_obstacles(const oc_contact_scope *scope, const oc_box_search *search,
                          oc_list *obstacles) {
    scope->scratch->count = 0;
    oc_list_box_faces(scope, search, scope->scratch);
    const oc_box_face *faces = scope->scratch->items;
    for (size_t i = 0; i < scope->scratch->count; i++) {
        oc_obstacle *added = OC_APPEND(scope->worker, obstacles, oc_obstacle);
        if (!added) return false;
        *added = faces[i].seen.obstacle;
    }
    return scope->scratch->count > 0;
}

static void take_shortcut(const oc_contact_scope *scope, const oc_turned_box *box,
                          oc_push *result) {
    /* Without room, a box may still back out of what its centre has not yet entered. */
    double limit =
        result->resolved ? result->depth - 2 * box->resolution : 2 * oc_length(box->half_size);
    oc_box_search search = {.box = box, .cleared = OC_NO_FACE};
    oc_list obstacles = {0};
    oc_halfspace way;
    for (int tries = 0; add_obstacles(scope, &search, &obstacles); tries++) {
        if (tries == MAX_SHORTCUTS ||
            !oc_shortest_clearance(box, obstacles.items, obstacles.count, result->normal, limit,
                                   &way, scope->worker) ||
            (!result->resolved && way.offset > oc_box_radius_along(box, way.normal))) {
            search.has_moved = false;
            break;
        }
        search.has_moved = true;
        search.move = oc_along(oc_splat(0), way.normal, way.offset);
    }
    oc_list_free(&obstacles);
    if (!search.has_moved) return;
    result->resolved = true;
    result->push = search.move;
    result->normal = way.normal;
    result->depth = way.offset;
}

/* A box that holds no edge of its nearest face is at no corner of it. */
static bool is_at_corner(const oc_contact_scope *scope, const oc_turned_box *box,
                         const oc_box_face *nearest) {
    oc_vec normal = nearest->seen.obstacle.normal;
    if (fabs(oc_dot(normal, nearest->found.contact.normal)) <= CORNER_COSINE) return true;
    return (!nearest->test.is_on_face || oc_box_holds_an_edge(box, &nearest->seen)) &&
           oc_box_touches_askew(scope, box, normal, CORNER_COSINE);
}

oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box) {
    oc_push result;
    oc_box_face first;
    follow_rule(scope, box, &result, &first);
    if ((result.depth > 0 || !result.resolved) && is_at_corner(scope, box, &first))
        take_shortcut(scope, box, &result);
    return result;
}
