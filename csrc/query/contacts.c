#include "query/contacts.h"

#include "base/sort.h"
#include "solid/shells.h"

/* `shape` has moved, and has its first start as the origin. */
typedef struct {
    oc_stream_walk walk;
    const oc_contact_scope *scope;
    const oc_contact_search *search;
    int64_t number;
    oc_capsule shape;
    double max_distance;
    double tie;            /* contacts that are this much farther than the nearest are kept too */
    double rounding;       /* of the moved shape in the world */
    double least_depth[2]; /* among the nearest contacts with edges, and with faces */
} gathering;

static oc_exit exit_of(const oc_contact_scope *scope, const oc_body *body, uint32_t slot) {
    if (!scope->leaves_by_front) return OC_TO_NEAREST_SIDE;
    const oc_shells *solid = oc_solid_of(body->mesh, scope->worker);
    return solid && solid->flags[oc_face_number(body->mesh, slot)] & OC_FACES_INWARD ? OC_TO_BACK
                                                                                     : OC_TO_FRONT;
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
    if (!oc_find_contact(&obstacle, &g->shape, g->max_distance, exit_of(g->scope, body, slot),
                         &added->contact)) {
        g->scope->scratch->count--;
        return true;
    }
    added->contact.point = oc_add(added->contact.point, origin);
    added->id = oc_body_face(body, slot);
    added->query = g->number;
    g->max_distance = oc_min(g->max_distance, added->contact.distance + g->tie);
    self->limit = g->max_distance + g->rounding;
    return true;
}

OC_INLINE oc_stream_walk *start_gathering(gathering *g, const oc_contact_scope *scope,
                                          const oc_contact_search *search, int64_t number,
                                          double tie) {
    oc_vec start = search->shape->axis.start, end = search->shape->axis.end, move = search->move;
    g->scope = scope;
    g->search = search;
    g->number = number;
    g->shape.axis.start = move;
    g->shape.axis.end = oc_add(oc_sub(end, start), move);
    g->shape.radius = search->shape->radius;
    g->max_distance = search->max_distance;
    g->tie = tie;
    g->least_depth[0] = g->least_depth[1] = INFINITY;
    start = oc_add(start, move);
    end = oc_add(end, move);
    g->rounding = 16 * OC_ROUNDING * (oc_magnitude(start) + oc_magnitude(end));
    g->walk.visitor = (oc_visitor){gather_contact, g->max_distance + g->rounding, scope->worker};
    g->walk.segment.start = start;
    g->walk.segment.end = end;
    g->walk.has_ended = false;
    return &g->walk;
}

static int compare_faces(const void *a, const void *b) {
    return oc_face_order(((const oc_face_contact *)a)->id, ((const oc_face_contact *)b)->id);
}

void oc_list_contacts(const oc_group *group, const oc_capsule *shape, int64_t query, oc_list *rows,
                      oc_worker *worker) {
    size_t first = rows->count;
    oc_contact_scope scope = {group, false, rows, worker};
    oc_contact_search search = {
        .shape = shape, .max_distance = shape->radius, .cleared = OC_NO_FACE};
    gathering g;
    oc_stream_walk *walk = start_gathering(&g, &scope, &search, query, INFINITY);
    oc_walk_near_in_group(group, &walk, 1);
    oc_list_sort(rows, first, sizeof(oc_face_contact), compare_faces, worker);
}

/* Normals that differ by rounding alone are the same. They are cut to a grid, which is shifted so
 * that round numbers do not fall on its lines. */
static bool has_lower_normal(const oc_face_contact *a, const oc_face_contact *b) {
    for (int axis = 0; axis < 3; axis++) {
        double first = oc_on_axis(a->contact.normal, axis),
               second = oc_on_axis(b->contact.normal, axis);
        int order = OC_COMPARE((int64_t)(first * 0x1p40 + 0.3), (int64_t)(second * 0x1p40 + 0.3));
        if (order) return order < 0;
    }
    return oc_face_order(a->id, b->id) < 0;
}

void oc_find_nearest_contacts(const oc_contact_scope *scope, oc_contact_search *const *searches,
                              size_t count) {
    if (count == 0) return;
    gathering gatherings[OC_STREAM_SIZE];
    oc_stream_walk *walks[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++) {
        double tie = oc_capsule_resolution(searches[i]->shape);
        walks[i] = start_gathering(&gatherings[i], scope, searches[i], (int64_t)i, tie);
        searches[i]->nearest = NULL;
    }
    scope->scratch->count = 0;
    oc_walk_near_in_group(scope->group, walks, count);

    const oc_face_contact *found = scope->scratch->items;
    for (size_t i = 0; i < scope->scratch->count; i++) {
        const oc_contact *c = &found[i].contact;
        gathering *g = &gatherings[found[i].query];
        if (c->distance <= g->max_distance)
            g->least_depth[c->is_on_face] = oc_min(g->least_depth[c->is_on_face], c->depth);
    }
    for (size_t i = 0; i < scope->scratch->count; i++) {
        const oc_contact *c = &found[i].contact;
        const gathering *g = &gatherings[found[i].query];
        const oc_face_contact **nearest = &searches[found[i].query]->nearest;
        bool has_face = g->least_depth[1] < INFINITY;
        if (c->distance <= g->max_distance && c->is_on_face == has_face &&
            c->depth <= g->least_depth[has_face] + g->tie &&
            (!*nearest || has_lower_normal(&found[i], *nearest)))
            *nearest = &found[i];
    }
}
