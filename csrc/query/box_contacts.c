#include "query/box_contacts.h"

#include "base/sort.h"
#include "geometry/box_clearance.h"
#include "query/push_out.h"

void oc_move_box_search(oc_box_search *search, oc_vec move, oc_vec normal) {
    const oc_turned_box *box = search->box;
    search->has_moved = true;
    search->move = move;
    search->support =
        oc_box_support_along(box, move, normal, OC_FREE_DEPTH * oc_least(box->half_size));
}

/* Tells whether the search counts a triangle, and if so fills `seen` and `test`. */
static bool counts(const oc_box_search *search, const oc_triangle *t, oc_box_face *face) {
    const oc_turned_box *box = search->box;
    /* Most faces that a pushed box is shown are those that it now rests on. */
    if (search->has_moved && oc_is_behind_support(&search->support, box, t)) return false;
    oc_box_obstacle_from(&face->seen, box, search->move, t);
    double free_depth = OC_FREE_DEPTH * oc_least(box->half_size) + 2 * box->resolution +
                        4 * face->seen.obstacle.rounding;
    if (search->has_moved && oc_box_overlap_with_plane(box, &face->seen) <= free_depth)
        return false;
    oc_test_box_axes(box, &face->seen, &face->test);
    return search->has_moved ? face->test.overlap > free_depth
                             : oc_box_touches(box, t, &face->seen, &face->test);
}

/* A contact's distance is its gauge times `unit`, which makes it a length like its depth. */
typedef struct {
    oc_visitor visitor;
    const oc_contact_scope *scope;
    const oc_box_search *search;
    double unit;
    oc_contact_choice choice;
} gathering;

static bool gather_face(oc_visitor *self, const oc_body *body, uint32_t slot) {
    gathering *g = (gathering *)self;
    oc_face_id id = oc_body_face(body, slot);
    if (oc_face_order(id, g->search->cleared) == 0) return true;
    oc_box_face *face = OC_APPEND(self->worker, g->scope->scratch, oc_box_face);
    if (!face) return false;
    oc_triangle t = oc_body_triangle(body, slot);
    if (!counts(g->search, &t, face)) {
        g->scope->scratch->count--;
        return true;
    }
    oc_contact *contact = &face->found.contact;
    oc_exit exit = oc_exit_of(g->scope, body, slot);
    oc_push_box(g->search->box, &face->seen, &face->test, exit, contact);
    double frontward = oc_dot(contact->normal, face->seen.obstacle.normal);
    face->pushes_backward =
        exit == OC_TO_FRONT ? frontward < 0 : exit == OC_TO_BACK && frontward > 0;
    face->found.id = id;
    contact->distance = oc_min(face->test.gauge, 1) * g->unit;
    g->choice.max_distance = oc_min(g->choice.max_distance, contact->distance + g->choice.tie);
    self->limit = oc_min(g->choice.max_distance / g->unit, 1);
    return true;
}

/* A side of the box may lie flat on many faces. Of those, this takes the one under its middle. */
static const oc_box_face *most_central(const gathering *g, const oc_box_face *nearest) {
    const oc_turned_box *box = g->search->box;
    const oc_list *found = g->scope->scratch;
    const oc_box_face *faces = found->items, *central = NULL;
    oc_vec normal = nearest->found.contact.normal, point;
    if (oc_box_meets_face_squarely(box, &nearest->seen.obstacle, &point)) return nearest;
    for (size_t i = 0; i < found->count && oc_worker_pass(g->scope->worker, i); i++) {
        const oc_box_face *face = &faces[i];
        const oc_obstacle *obstacle = &face->seen.obstacle;
        if (oc_is_among_nearest(&g->choice, &face->found.contact) &&
            (!central || oc_face_order(face->found.id, central->found.id) < 0) &&
            oc_nearest_to_point(&obstacle->triangle, obstacle->normal, point).distance <=
                box->resolution + obstacle->rounding &&
            oc_normal_order(face->found.contact.normal, normal) == 0)
            central = face;
    }
    return central ? central : nearest;
}

/* The faces around an edge or a corner all give one contact. What follows depends on the face's own
 * normal too, so this takes the lowest of those. */
static const oc_box_face *lowest_around(const gathering *g, const oc_box_face *nearest) {
    const oc_list *found = g->scope->scratch;
    oc_vec normal = nearest->found.contact.normal;
    for (size_t i = 0; i < found->count && oc_worker_pass(g->scope->worker, i); i++) {
        const oc_box_face *face = (const oc_box_face *)found->items + i;
        if (!oc_is_among_nearest(&g->choice, &face->found.contact) ||
            oc_normal_order(face->found.contact.normal, normal) != 0)
            continue;
        int order = oc_normal_order(face->seen.obstacle.normal, nearest->seen.obstacle.normal);
        if ((order ? order : oc_face_order(face->found.id, nearest->found.id)) < 0) nearest = face;
    }
    return nearest;
}

/* The one with the least key goes first, which leaves few others within the limit. */
static void gather_among(gathering *g, const oc_list *candidates) {
    const oc_box_candidate *items = candidates->items;
    size_t first = 0;
    float least = INFINITY;
    for (size_t i = 0; i < candidates->count; i++) {
        first = items[i].key < least ? i : first;
        least = items[i].key < least ? items[i].key : least;
    }
    for (size_t i = 0; i < candidates->count; i++) {
        const oc_box_candidate *next = &items[i == 0 ? first : i == first ? 0 : i];
        if (oc_key_is_within(next->key, g->visitor.limit) &&
            !gather_face(&g->visitor, next->body, next->slot))
            return;
    }
}

const oc_box_face *oc_find_nearest_box_face(const oc_contact_scope *scope,
                                            const oc_box_search *search,
                                            const oc_list *candidates) {
    const oc_turned_box *box = search->box;
    gathering g = {.visitor = {gather_face, 1, scope->worker},
                   .scope = scope,
                   .search = search,
                   .unit = oc_least(box->gauge_size),
                   .choice = oc_start_contact_choice(INFINITY, box->resolution)};
    scope->scratch->count = 0;
    if (candidates)
        gather_among(&g, candidates);
    else
        oc_walk_turned_box_in_group(scope->group, box, search->move, search->in_frame, NULL,
                                    &g.visitor);
    const oc_box_face *faces = scope->scratch->items;
    const oc_face_contact *nearest = NULL;
    for (size_t i = 0; i < scope->scratch->count; i++)
        oc_note_depth(&g.choice, &faces[i].found.contact);
    for (size_t i = 0; i < scope->scratch->count; i++)
        oc_keep_if_nearest(&g.choice, &faces[i].found, &nearest);
    const oc_box_face *face = (const oc_box_face *)nearest;
    if (!face || scope->scratch->count == 1) return face;
    if (!face->test.is_on_face) return lowest_around(&g, face);
    return search->has_moved ? face : most_central(&g, face);
}

typedef struct {
    oc_visitor visitor;
    oc_box_search search;
    int64_t query;
    oc_list *rows;
} listing;

static bool list_contact(oc_visitor *self, const oc_body *body, uint32_t slot) {
    listing *l = (listing *)self;
    const oc_turned_box *box = l->search.box;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_box_face face;
    if (!counts(&l->search, &t, &face)) return true;
    oc_face_contact *row = OC_APPEND(self->worker, l->rows, oc_face_contact);
    if (!row) return false;
    *row = (oc_face_contact){.id = oc_body_face(body, slot), .query = l->query};
    oc_contact *contact = &row->contact;
    oc_push_box(box, &face.seen, &face.test, OC_TO_NEAREST_SIDE, contact);
    contact->point = oc_add(oc_box_contact_point(box, &face.seen, &face.test), box->center);
    oc_halfspace shortest;
    if (!contact->is_on_face &&
        oc_shortest_clearance(box, &face.seen.local, 1, oc_splat(0),
                              contact->depth - box->resolution, &shortest, self->worker)) {
        contact->normal = shortest.normal;
        contact->depth = shortest.offset;
    }
    return true;
}

void oc_list_box_contacts(const oc_group *group, const oc_turned_box *box, int64_t query,
                          oc_list *rows, oc_worker *worker) {
    size_t first = rows->count;
    oc_box_in_frame in_frame;
    in_frame.frame = NULL;
    listing l = {{list_contact, 1, worker}, {.box = box}, query, rows};
    oc_walk_turned_box_in_group(group, box, oc_splat(0), &in_frame, &(float){0}, &l.visitor);
    oc_list_sort(rows, first, sizeof(oc_face_contact), oc_compare_contact_faces, worker);
}

typedef struct {
    oc_visitor visitor;
    oc_list *candidates;
    size_t most;
    float key;
} candidate_listing;

static bool list_candidate(oc_visitor *self, const oc_body *body, uint32_t slot) {
    candidate_listing *l = (candidate_listing *)self;
    oc_box_candidate *added = OC_APPEND(self->worker, l->candidates, oc_box_candidate);
    if (added) *added = (oc_box_candidate){body, slot, l->key};
    return added && l->candidates->count <= l->most;
}

bool oc_list_box_candidates(const oc_contact_scope *scope, const oc_box_search *search, size_t most,
                            oc_list *candidates) {
    candidate_listing l = {{list_candidate, 1, scope->worker}, candidates, most, 0};
    candidates->count = 0;
    return oc_walk_turned_box_in_group(scope->group, search->box, search->move, search->in_frame,
                                       &l.key, &l.visitor);
}

bool oc_box_search_counts(const oc_box_search *search, const oc_triangle *t, oc_triangle *local) {
    oc_box_face face;
    return (oc_box_holds_a_corner(search->box, t, local) && !search->has_moved) ||
           counts(search, t, &face);
}
