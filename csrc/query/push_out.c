#include "query/push_out.h"

#include "base/memory.h"
#include "geometry/halfspaces.h"

#define MAX_PLANES 48

/* A shape that is sunk in by less than this part of its radius is free. */
#define FREE_DEPTH 0x1p-21

typedef struct {
    oc_contact_search search; /* first, so that a search leads back to its state */
    oc_push *result;
    int plane_count;
    oc_halfspace planes[MAX_PLANES];
} push_state;

static void take_first_contact(oc_push *result, const oc_face_contact *first) {
    result->hit = true;
    result->push = oc_along(oc_splat(0), first->contact.normal, first->contact.depth);
    result->normal = first->contact.normal;
    result->depth = first->contact.depth;
    result->point = first->contact.point;
    result->id = first->id;
}

static void take_free_move(const push_state *e) {
    oc_push *result = e->result;
    if (e->plane_count == 0) *result = (oc_push){.point = {NAN, NAN, NAN}, .id = OC_NO_FACE};
    result->resolved = true;
    if (e->plane_count < 2) return;
    result->push = oc_add(e->search.move, oc_splat(0));
    result->normal = oc_unit(result->push);
    result->depth = oc_length(result->push);
}

/* Moves the shape clear of the contact that its search has found. Returns false if there is nothing
 * more to search for: the shape is free, or cannot be freed. */
static bool clear_contact(push_state *e) {
    oc_contact_search *search = &e->search;
    if (!search->nearest) {
        take_free_move(e);
        return false;
    }
    if (e->plane_count == MAX_PLANES) return false;
    const oc_contact *contact = &search->nearest->contact;
    e->planes[e->plane_count++] =
        (oc_halfspace){contact->normal, oc_dot(contact->normal, search->move) + contact->depth};
    search->cleared = search->nearest->id;
    search->max_distance = search->shape->radius * (1 - FREE_DEPTH) - search->resolution;
    if (e->plane_count > 1)
        return oc_shortest_within(e->planes, e->plane_count, search->resolution, &search->move) &&
               oc_length(search->move) <= 2 * oc_capsule_length(search->shape);

    take_first_contact(e->result, search->nearest);
    search->move = oc_scale(contact->normal, contact->depth);
    /* Nothing can sink into a shape with no radius. */
    e->result->resolved = search->is_freed_by_nearest | (search->max_distance <= 0);
    return !e->result->resolved;
}

void oc_push_out(const oc_contact_scope *scope, const oc_capsule *shapes, size_t count,
                 bool gathers, oc_push *pushes) {
    push_state *states = oc_worker_needs(scope->worker, oc_allocate(count, sizeof *states));
    if (!states) return;
    oc_leaf_list *list = gathers ? oc_new_leaf_list(scope->worker) : NULL;
    oc_contact_search *searches[OC_STREAM_SIZE];
    bool are_spheres = true;
    for (size_t i = 0; i < count; i++) {
        searches[i] = &states[i].search;
        oc_start_contact_search(searches[i], &shapes[i]);
        are_spheres &= oc_equal(shapes[i].axis.start, shapes[i].axis.end);
        states[i].result = &pushes[i];
        states[i].plane_count = 0;
    }
    while (count) {
        oc_find_nearest_contacts(scope, searches, count, are_spheres, list);
        size_t unfinished = 0;
        for (size_t i = 0; i < count; i++) {
            searches[unfinished] = searches[i];
            unfinished += clear_contact((push_state *)searches[i]);
        }
        count = unfinished;
    }
    oc_free_aligned(list);
    oc_free(states);
}
