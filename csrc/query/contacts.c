#include "query/contacts.h"

#include "solid/shells.h"

/* Contacts are found with the shape's start as the origin, so that small moves are not lost in the
 * rounding of large coordinates. */
typedef struct {
    oc_visitor base;
    oc_vec origin;
    oc_capsule shape;
    bool leaves_by_front;
    double reach;
    double tie;      /* contacts that are this much farther than the nearest are kept too */
    double rounding; /* of the moved shape in the world */
    oc_list *found;
} gathering;

static oc_exit exit_of(const gathering *g, const oc_body *body, uint32_t slot) {
    if (!g->leaves_by_front) return OC_TO_NEAREST_SIDE;
    const oc_shells *solid = oc_solid_of(body->mesh, g->base.worker);
    return solid && solid->faces_inward[oc_face_number(body->mesh, slot)] ? OC_TO_BACK
                                                                          : OC_TO_FRONT;
}

static bool gather_contact(oc_visitor *self, const oc_body *body, uint32_t slot) {
    gathering *g = (gathering *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    for (int corner = 0; corner < 3; corner++)
        t.corner[corner] = oc_sub(t.corner[corner], g->origin);
    oc_contact contact;
    if (!oc_find_contact(&t, &g->shape, g->reach, exit_of(g, body, slot), &contact)) return true;

    contact.point = oc_add(contact.point, g->origin);
    g->reach = oc_min(g->reach, contact.distance + g->tie);
    self->limit = g->reach + g->rounding;
    oc_face_contact *added = OC_APPEND(self->worker, g->found, oc_face_contact);
    if (added) *added = (oc_face_contact){contact, oc_body_face(body, slot), 0};
    return added;
}

/* Returns the reach that is left: that of the nearest contact and its ties. */
static double gather(const oc_contact_search *search, oc_vec move, double reach, double tie) {
    oc_segment axis = search->shape->axis;
    oc_segment moved = {oc_add(axis.start, move), oc_add(axis.end, move)};
    double rounding = 16 * OC_ROUNDING * (oc_magnitude(moved.start) + oc_magnitude(moved.end));
    gathering g = {
        .base = {gather_contact, reach + rounding, search->worker},
        .origin = axis.start,
        .shape = {{move, oc_add(oc_sub(axis.end, axis.start), move)}, search->shape->radius},
        .leaves_by_front = search->leaves_by_front,
        .reach = reach,
        .tie = tie,
        .rounding = rounding,
        .found = search->scratch};
    oc_walk_near_in_group(search->group, moved, &g.base);
    return g.reach;
}

static int compare_faces(const void *a, const void *b) {
    return oc_face_order(((const oc_face_contact *)a)->id, ((const oc_face_contact *)b)->id);
}

void oc_list_contacts(const oc_group *group, const oc_capsule *shape, int64_t query, oc_list *rows,
                      oc_worker *worker) {
    size_t first = rows->count;
    gather(&(oc_contact_search){group, shape, false, rows, worker}, oc_splat(0), shape->radius,
           INFINITY);
    oc_list_sort(rows, first, sizeof(oc_face_contact), compare_faces);
    for (size_t i = first; i < rows->count; i++)
        ((oc_face_contact *)rows->items)[i].query = query;
}

/* Normals that differ by rounding alone are the same. */
static bool has_lower_normal(const oc_face_contact *a, const oc_face_contact *b) {
    for (int axis = 0; axis < 3; axis++) {
        double first = a->contact.normal.at[axis], second = b->contact.normal.at[axis];
        int order = OC_COMPARE((int64_t)(first * 0x1p24 + 0.3), (int64_t)(second * 0x1p24 + 0.3));
        if (order) return order < 0;
    }
    return oc_face_order(a->id, b->id) < 0;
}

bool oc_nearest_contact(const oc_contact_search *search, oc_vec move, double reach,
                        oc_face_contact *nearest) {
    double tie = oc_capsule_resolution(search->shape);
    search->scratch->count = 0;
    reach = gather(search, move, reach, tie);
    const oc_face_contact *found = search->scratch->items, *best = NULL;
    size_t count = search->scratch->count;

    double least_depth[2] = {INFINITY, INFINITY}; /* of edges, and of faces */
    for (size_t i = 0; i < count; i++) {
        const oc_contact *c = &found[i].contact;
        if (c->distance <= reach)
            least_depth[c->is_on_face] = oc_min(least_depth[c->is_on_face], c->depth);
    }
    bool has_face = least_depth[1] < INFINITY;
    for (size_t i = 0; i < count; i++) {
        const oc_contact *c = &found[i].contact;
        if (c->distance <= reach && c->is_on_face == has_face &&
            c->depth <= least_depth[has_face] + tie && (!best || has_lower_normal(&found[i], best)))
            best = &found[i];
    }
    if (best) *nearest = *best;
    return best;
}
