#include "query/sweeps.h"

#include "query/contacts.h"

/* As with contacts, all is worked out with the shape's start as the origin. */
typedef struct {
    oc_visitor base;
    const oc_group *group;
    oc_capsule shape; /* in the world */
    oc_sweep sweep;
    oc_list *first_contacts; /* listed on first need */
    bool has_first_contacts;
    oc_sweep_hit first;
} sweeping;

/* Whether the move does not deepen the contact, and the triangle lies behind the contact's plane.
 * If the axis itself reaches behind that plane, it could run into such a triangle, so it must lie
 * in it. */
static bool is_behind(const oc_sweep *sweep, const oc_contact *contact,
                      const oc_obstacle *obstacle) {
    const oc_triangle *t = &obstacle->triangle;
    oc_vec up = contact->normal;
    double radius = sweep->shape.radius, tolerance = oc_sweep_against(sweep, obstacle).tolerance;
    double plane = oc_min(oc_dot(up, sweep->shape.axis.end), 0) - radius + contact->depth;
    double a = oc_dot(up, t->a) - plane, b = oc_dot(up, t->b) - plane, c = oc_dot(up, t->c) - plane;
    double highest = oc_max(oc_max(a, b), oc_max(c, 0)), lowest = oc_min(oc_min(a, b), c);
    double sinking = oc_max(-oc_dot(up, sweep->move), 0);
    bool is_axis_clear = contact->depth < radius - tolerance;
    return highest + sinking <= tolerance && (is_axis_clear || lowest >= -tolerance);
}

/* A shape that starts sunk into a floor would run into each next triangle of it. Those lie behind
 * the plane of a contact that the shape already has and does not deepen, so they do not count. */
static bool is_behind_first_contact(sweeping *s, const oc_obstacle *obstacle) {
    if (!s->has_first_contacts) {
        s->first_contacts->count = 0;
        oc_list_contacts(s->group, &s->shape, 0, s->first_contacts, s->base.worker);
        s->has_first_contacts = true;
    }
    oc_face_contact *contacts = s->first_contacts->items;
    for (size_t i = 0; i < s->first_contacts->count && oc_worker_step(s->base.worker, 1); i++) {
        if (!is_behind(&s->sweep, &contacts[i].contact, obstacle)) continue;
        /* The same contact most likely hides the next triangle too, so it is tried first. */
        oc_face_contact hiding = contacts[i];
        contacts[i] = contacts[0];
        contacts[0] = hiding;
        return true;
    }
    return false;
}

static bool keep_first_impact(oc_visitor *self, const oc_body *body, uint32_t slot) {
    sweeping *s = (sweeping *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_obstacle obstacle;
    oc_obstacle_from(&obstacle, &t, s->shape.axis.start);
    oc_sweep_hit found = {.hit = true, .id = oc_body_face(body, slot)};
    if (!oc_find_impact(&obstacle, &s->sweep, self->limit, &found.impact)) return true;
    bool is_first =
        found.impact.time < s->first.impact.time || oc_face_order(found.id, s->first.id) < 0;
    if (!is_first || is_behind_first_contact(s, &obstacle)) return true;
    s->first = found;
    self->limit = found.impact.time;
    return true;
}

oc_sweep_hit oc_sweep_capsule(const oc_group *group, const oc_capsule *shape, oc_vec move,
                              oc_list *scratch, oc_worker *worker) {
    oc_vec start = shape->axis.start, axis = oc_sub(shape->axis.end, start);
    sweeping s = {.base = {keep_first_impact, 1, worker},
                  .group = group,
                  .sweep = oc_sweep_of((oc_capsule){{oc_splat(0), axis}, shape->radius}, move),
                  .first_contacts = scratch,
                  .first = {false, {INFINITY, oc_splat(NAN), oc_splat(NAN)}, OC_NO_FACE}};
    s.shape = (oc_capsule){shape->axis, s.sweep.shape.radius};
    oc_walk_swept_capsule_in_group(group, &s.shape, move, &s.base);
    s.first.impact.point = oc_add(s.first.impact.point, start);
    return s.first;
}
