#include "query/contacts.h"

#include "base/sort.h"
#include "geometry/plain_contact.h"

/* `shape` has moved, and has its first start as the origin. */
typedef struct {
    oc_stream_walk walk;
    const oc_contact_scope *scope;
    const oc_contact_search *search;
    int64_t number;
    oc_capsule shape;
    oc_contact_choice choice;
    double rounding; /* of the moved shape in the world */
} gathering;

/* `is_sphere` may be false for a sphere too. Where it is true, it spares the work on the end. */
OC_INLINE oc_capsule moved_shape(const oc_contact_search *search, bool is_sphere) {
    const oc_segment *axis = &search->shape->axis;
    oc_vec end = is_sphere ? search->move : oc_add(oc_sub(axis->end, axis->start), search->move);
    return (oc_capsule){{search->move, end}, search->shape->radius};
}

OC_INLINE oc_segment moved_axis(const oc_contact_search *search, bool is_sphere) {
    const oc_segment *axis = &search->shape->axis;
    oc_vec start = oc_add(axis->start, search->move);
    return (oc_segment){start, is_sphere ? start : oc_add(axis->end, search->move)};
}

OC_INLINE double rounding_of(oc_segment axis) {
    return 16 * OC_ROUNDING * (oc_magnitude(axis.start) + oc_magnitude(axis.end));
}

static bool gather_contact(oc_visitor *self, const oc_body *body, uint32_t slot) {
    gathering *g = (gathering *)self;
    if (oc_face_order(oc_body_face(body, slot), g->search->cleared) == 0) return true;
    oc_vec origin = g->search->shape->axis.start;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_obstacle obstacle;
    oc_obstacle_from(&obstacle, &t, origin);

    oc_face_contact *added = OC_APPEND(self->worker, g->scope->scratch, oc_face_contact);
    if (!added) return false;
    if (!oc_find_contact(&obstacle, &g->shape, g->choice.max_distance,
                         oc_exit_of(g->scope, body, slot), &added->contact)) {
        g->scope->scratch->count--;
        return true;
    }
    added->contact.point = oc_add(added->contact.point, origin);
    added->id = oc_body_face(body, slot);
    added->query = g->number;
    g->choice.max_distance =
        oc_min(g->choice.max_distance, added->contact.distance + g->choice.tie);
    self->limit = g->choice.max_distance + g->rounding;
    return true;
}

OC_INLINE oc_stream_walk *start_gathering(gathering *g, const oc_contact_scope *scope,
                                          const oc_contact_search *search, int64_t number,
                                          double tie) {
    g->scope = scope;
    g->search = search;
    g->number = number;
    g->shape = moved_shape(search, false);
    g->choice = oc_start_contact_choice(search->max_distance, tie);
    g->walk.segment = moved_axis(search, false);
    g->rounding = rounding_of(g->walk.segment);
    g->walk.visitor =
        (oc_visitor){gather_contact, g->choice.max_distance + g->rounding, scope->worker};
    g->walk.has_ended = false;
    return &g->walk;
}

void oc_list_contacts(const oc_group *group, const oc_capsule *shape, int64_t query, oc_list *rows,
                      oc_worker *worker) {
    size_t first = rows->count;
    oc_contact_scope scope = {group, false, rows, worker};
    oc_contact_search search;
    oc_start_contact_search(&search, shape);
    gathering g;
    oc_stream_walk *walk = start_gathering(&g, &scope, &search, query, INFINITY);
    oc_walk_near_in_group(group, &walk, 1);
    oc_list_sort(rows, first, sizeof(oc_face_contact), oc_compare_contact_faces, worker);
}

/* Answers the search if the probe's nearest face has a plain contact and no rival.
 *
 * A move by the contact's depth d brings no face nearer by more than d. So if a lone body has no
 * other face within r + d, none is within r after it. The move's length, and the `rounding` of a
 * search from there, exceed these by under 64 float64 roundings of d: oc_highest_key has room. */
OC_INLINE bool certify(const oc_contact_scope *scope, oc_contact_search *search, bool is_sphere,
                       const oc_list_probe *probe, double rounding) {
    oc_face_contact *found = &search->certified;
    found->id = oc_body_face(probe->body, probe->nearest_slot);
    if (!oc_nearest_stands_out(probe) || oc_face_order(found->id, search->cleared) == 0)
        return false;
    oc_exit exit = oc_exit_of(scope, probe->body, probe->nearest_slot);
    oc_triangle t = oc_body_triangle(probe->body, probe->nearest_slot);
    oc_capsule shape = moved_shape(search, is_sphere);
    oc_vec origin = search->shape->axis.start;
    oc_contact *contact = &found->contact;
    if (!oc_find_plain_contact(&t, origin, &shape, is_sphere, exit, contact)) return false;
    double rivals = contact->distance + search->resolution;
    if (!(rivals <= search->max_distance && oc_nearest_is_alone(probe, rivals + rounding)))
        return false;
    contact->point = oc_add(contact->point, origin);
    search->nearest = found;
    search->is_freed_by_nearest =
        (scope->group->count == 1) &
        oc_nearest_is_alone(probe, shape.radius + contact->depth + rounding);
    return true;
}

/* Answers the searches whose contacts have been gathered in the scratch. */
static void choose_nearest(const oc_contact_scope *scope, oc_contact_search *const *searches,
                           gathering *gatherings) {
    const oc_face_contact *found = scope->scratch->items;
    for (size_t i = 0; i < scope->scratch->count; i++)
        oc_note_depth(&gatherings[found[i].query].choice, &found[i].contact);
    for (size_t i = 0; i < scope->scratch->count; i++)
        oc_keep_if_nearest(&gatherings[found[i].query].choice, &found[i],
                           &searches[found[i].query]->nearest);
}

OC_INLINE void forget_answer(oc_contact_search *search) {
    search->nearest = NULL;
    search->is_freed_by_nearest = false;
}

static oc_stream_walk *start_search(gathering *gatherings, const oc_contact_scope *scope,
                                    oc_contact_search *const *searches, size_t i) {
    return start_gathering(&gatherings[i], scope, searches[i], (int64_t)i, searches[i]->resolution);
}

/* Answers what it can from a ranking, and leaves the contacts of others in the scratch. Lists the
 * walks that the rest need, and returns their count. */
OC_INLINE size_t rank_searches(const oc_contact_scope *scope, oc_contact_search *const *searches,
                               size_t count, bool are_spheres, oc_leaf_list *list,
                               gathering *gatherings, oc_stream_walk **walks) {
    oc_neighborhood neighborhoods[OC_STREAM_SIZE];
    double roundings[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++) {
        oc_segment axis = moved_axis(searches[i], are_spheres);
        roundings[i] = rounding_of(axis);
        neighborhoods[i].segment = axis;
        neighborhoods[i].limit = searches[i]->max_distance + roundings[i];
    }
    oc_rank_neighborhoods(scope->group, neighborhoods, count, are_spheres, list, scope->worker);

    size_t walk_count = 0;
    for (size_t i = 0; i < count; i++) {
        const oc_neighborhood *near = &neighborhoods[i];
        forget_answer(searches[i]);
        if (!near->probes) {
            walks[walk_count++] = start_search(gatherings, scope, searches, i);
            continue;
        }
        const oc_list_probe *probe = NULL;
        unsigned body_count = oc_count_near_bodies(near, searches[i]->cleared, &probe);
        if (body_count == 0 ||
            (body_count == 1 && certify(scope, searches[i], are_spheres, probe, roundings[i])))
            continue;
        oc_visit_neighborhood(list, near, &start_search(gatherings, scope, searches, i)->visitor);
    }
    return walk_count;
}

void oc_find_nearest_contacts(const oc_contact_scope *scope, oc_contact_search *const *searches,
                              size_t count, bool are_spheres, oc_leaf_list *list) {
    gathering gatherings[OC_STREAM_SIZE];
    oc_stream_walk *walks[OC_STREAM_SIZE];
    size_t walk_count = 0;
    scope->scratch->count = 0;
    if (!list) {
        for (size_t i = 0; i < count; i++) {
            forget_answer(searches[i]);
            walks[walk_count++] = start_search(gatherings, scope, searches, i);
        }
    } else if (are_spheres) {
        walk_count = rank_searches(scope, searches, count, true, list, gatherings, walks);
    } else {
        walk_count = rank_searches(scope, searches, count, false, list, gatherings, walks);
    }
    if (walk_count) oc_walk_near_in_group(scope->group, walks, walk_count);
    choose_nearest(scope, searches, gatherings);
}
