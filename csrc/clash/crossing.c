/* Two surfaces cross at a point of a line that they share if each has corners on both sides of
 * every face of the other there. One pair of faces cannot tell, since the line may run along their
 * edges. */
#include "clash/crossing.h"

#include "clash/tolerance.h"
#include "geometry/meeting.h"
#include "geometry/nearest.h"
#include "octree/pair_walk.h"
#include "octree/walk.h"

typedef struct {
    oc_visitor base;
    oc_vec p;
    oc_list *faces; /* of oc_triangle */
} neighbourhood;

static bool gather_face(oc_visitor *self, const oc_body *body, uint32_t slot) {
    neighbourhood *n = (neighbourhood *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    if (oc_nearest_to_point(&t, oc_triangle_normal(&t), n->p).distance > self->limit) return true;
    oc_triangle *added = OC_APPEND(self->worker, n->faces, oc_triangle);
    if (added) *added = t;
    return added;
}

static bool straddle_all(const oc_list *faces, const oc_list *others, double tolerance,
                         oc_worker *worker) {
    const oc_triangle *own = faces->items, *other = others->items;
    for (size_t i = 0; i < others->count && oc_worker_step(worker, (int64_t)faces->count); i++) {
        oc_vec normal = oc_triangle_normal(&other[i]);
        double low = 0, high = 0;
        for (size_t j = 0; j < 3 * faces->count; j++) {
            double height = oc_dot(oc_sub(own[j / 3].corner[j % 3], other[i].a), normal);
            low = oc_min(low, height), high = oc_max(high, height);
        }
        if (oc_magnitude(normal) > 0 && !(low < -tolerance && high > tolerance)) return false;
    }
    return true;
}

typedef struct {
    oc_pair_visitor base;
    const oc_body *bodies[2];
    bool looks_for_crossing;
    double tolerance;
    oc_list faces[2];
    oc_surface_contact found;
    uint64_t lowest_faces;
} search;

static bool cross_at(search *s, oc_vec p) {
    for (int i = 0; i < 2; i++) {
        neighbourhood n = {{gather_face, s->tolerance, s->base.worker}, p, &s->faces[i]};
        s->faces[i].count = 0;
        oc_walk_near(s->bodies[i], (oc_segment){p, p}, &n.base);
    }
    return straddle_all(&s->faces[0], &s->faces[1], s->tolerance, s->base.worker) &&
           straddle_all(&s->faces[1], &s->faces[0], s->tolerance, s->base.worker);
}

static bool keep_lowest(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    search *s = (search *)self;
    uint64_t faces = (uint64_t)oc_face_number(s->bodies[0]->mesh, slot_a) << 32 |
                     oc_face_number(s->bodies[1]->mesh, slot_b);
    bool is_lower = faces < s->lowest_faces;
    if (!is_lower && s->found.cross == s->looks_for_crossing) return true;
    oc_triangle a = oc_body_triangle(s->bodies[0], slot_a),
                b = oc_body_triangle(s->bodies[1], slot_b);
    oc_meeting m;
    if (!oc_find_meeting(&a, &b, &m)) return true;
    oc_vec middle = oc_midpoint(m.chord.start, m.chord.end);
    bool cross = s->looks_for_crossing && !m.is_coplanar &&
                 oc_length(oc_sub(m.chord.end, m.chord.start)) > s->tolerance &&
                 cross_at(s, middle);
    if (cross == s->found.cross ? is_lower : cross) {
        s->found = (oc_surface_contact){true, cross, middle};
        s->lowest_faces = faces;
    }
    return true;
}

oc_surface_contact oc_find_surface_contact(const oc_body *a, const oc_body *b,
                                           bool looks_for_crossing, oc_worker *worker) {
    search s = {.base = {keep_lowest, 0, worker},
                .bodies = {a, b},
                .looks_for_crossing = looks_for_crossing,
                .tolerance = oc_max(oc_rounding_tolerance(a, b), oc_arithmetic_noise(a, b)),
                .found = {false, false, oc_splat(NAN)},
                .lowest_faces = UINT64_MAX};
    oc_walk_pair(a, b, &s.base);
    oc_list_free(&s.faces[0]);
    oc_list_free(&s.faces[1]);
    return s.found;
}
