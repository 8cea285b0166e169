#include "query/push_out.h"

#include "base/memory.h"
#include "query/push_rule.h"

typedef struct {
    oc_contact_search search; /* first, so that a search leads back to its state */
    oc_push_rule rule;
} push_state;

/* Moves the shape clear of the contact that its search has found. Returns false if there is nothing
 * more to search for: the shape is free, or cannot be freed. */
static bool clear_contact(push_state *e) {
    oc_contact_search *search = &e->search;
    if (!search->nearest) {
        oc_take_free_move(&e->rule, search->move);
        return false;
    }
    if (!oc_clear_contact(&e->rule, search->nearest, search->resolution,
                          oc_capsule_length(search->shape), &search->move))
        return false;
    search->cleared = search->nearest->id;
    search->max_distance = search->shape->radius * (1 - OC_FREE_DEPTH) - search->resolution;
    if (e->rule.plane_count > 1) return true;

    /* Nothing can sink into a shape with no radius. */
    e->rule.result->resolved = search->is_freed_by_nearest | (search->max_distance <= 0);
    return !e->rule.result->resolved;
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
        states[i].rule.result = &pushes[i];
        states[i].rule.plane_count = 0;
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
