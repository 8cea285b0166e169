#include "depth/skin.h"

#include "geometry/nearest.h"
#include "solid/shells.h"

typedef struct {
    oc_visitor base;
    const oc_shells *solid;
    oc_vec p;
    oc_closest best;
} search;

static bool keep_closest(oc_visitor *self, const oc_body *body, uint32_t slot) {
    search *s = (search *)self;
    oc_face_id id = oc_body_face(body, slot);
    if (s->solid && s->solid->flags[id.face] & OC_BURIED) return true;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_nearest nearest = oc_nearest_to_point(&t, oc_triangle_normal(&t), s->p);
    if (nearest.distance > self->limit ||
        (nearest.distance == s->best.distance && s->best.id.face < id.face))
        return true;
    s->best = (oc_closest){nearest.distance, nearest.point, id, slot};
    self->limit = nearest.distance;
    return true;
}

oc_closest oc_closest_on_skin(const oc_body *body, oc_vec p, double max_distance,
                              oc_worker *worker) {
    search s = {{keep_closest, max_distance, worker},
                oc_solid_of(body->mesh, worker),
                p,
                {INFINITY, oc_splat(NAN), OC_NO_FACE, 0}};
    oc_walk_near(body, (oc_segment){p, p}, &s.base);
    return s.best;
}

double oc_farthest_from_face(const oc_polygon *polygon, const oc_body *body, uint32_t slot,
                             int *corner) {
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec normal = oc_triangle_normal(&t);
    double farthest = -1;
    for (int i = 0; i < polygon->count; i++) {
        double distance = oc_nearest_to_point(&t, normal, polygon->corner[i]).distance;
        if (distance <= farthest) continue;
        farthest = distance;
        if (corner) *corner = i;
    }
    return farthest;
}

bool oc_has_inside_beside(const oc_body *body, uint32_t slot, oc_vec p, double step,
                          oc_worker *worker) {
    if (!oc_solid_of(body->mesh, worker)) return false;
    oc_vec outward = oc_outward_normal(body, slot, worker);
    return oc_body_contains(body, oc_along(p, outward, -step), worker) ||
           oc_body_contains(body, oc_along(p, outward, step), worker);
}

bool oc_is_sound(const oc_body *body, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    return solid && solid->is_sealed && !solid->has_foil;
}
