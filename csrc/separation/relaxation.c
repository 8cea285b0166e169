#include "separation/relaxation.h"

#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
#include "solid/shells.h"
#include "traversal/one_tree.h"

/* Two faces are opposed if their normals are opposite within the angle of this cosine. */
#define OPPOSED 0.5

typedef struct {
    oc_plane_source source;
    oc_line line;       /* stands still at the present move */
    oc_halfspace plane; /* relative to that move */
    oc_face_id ids[2];
    oc_triangle faces[2];
} deepest_pair;

/* What takes the first face past the second along a normal, or against it if that is allowed and
 * shorter. A face without area gives an infinite offset. */
static oc_halfspace way_past(const oc_triangle faces[2], oc_vec normal, bool is_two_sided) {
    if (oc_magnitude(normal) == 0) return (oc_halfspace){normal, INFINITY};
    double forward = oc_overlap_along(&faces[0], &faces[1], normal);
    double back =
        is_two_sided ? oc_overlap_along(&faces[0], &faces[1], oc_negate(normal)) : INFINITY;
    return forward <= back ? (oc_halfspace){normal, forward}
                           : (oc_halfspace){oc_negate(normal), back};
}

static oc_halfspace plane_of(const oc_moved_pair *pair, const uint32_t slots[2], bool is_of_a) {
    oc_triangle faces[2] = {oc_body_triangle(&pair->moved, slots[0]),
                            oc_body_triangle(pair->b, slots[1])};
    const oc_body *body = is_of_a ? pair->a : pair->b;
    oc_vec normal = oc_outward_normal(body, slots[!is_of_a], pair->worker);
    return way_past(faces, is_of_a ? oc_negate(normal) : normal,
                    !oc_solid_of(body->mesh, pair->worker));
}

static oc_halfspace with_edge_planes(oc_halfspace least, const oc_moved_pair *pair,
                                     const uint32_t slots[2]) {
    oc_triangle faces[2] = {oc_body_triangle(&pair->moved, slots[0]),
                            oc_body_triangle(pair->b, slots[1])};
    for (int i = 0; i < 9; i++) {
        oc_vec axis = oc_cross(oc_edge_vector(&faces[0], i / 3), oc_edge_vector(&faces[1], i % 3));
        oc_halfspace plane = way_past(faces, oc_unit(axis), true);
        if (plane.offset < least.offset) least = plane;
    }
    return least;
}

typedef struct {
    oc_visitor base;
    oc_vec point, normal;
    oc_face_id id;
    uint32_t slot;
} opposed_search;

static bool keep_nearest_opposed(oc_visitor *self, const oc_body *body, uint32_t slot) {
    opposed_search *s = (opposed_search *)self;
    if (oc_dot(oc_outward_normal(body, slot, self->worker), s->normal) > -OPPOSED) return true;
    oc_triangle t = oc_body_triangle(body, slot);
    double distance = oc_nearest_to_point(&t, oc_triangle_normal(&t), s->point).distance;
    oc_face_id id = oc_body_face(body, slot);
    if (distance > self->limit || (distance == self->limit && oc_face_order(id, s->id) > 0))
        return true;
    self->limit = distance;
    s->id = id;
    s->slot = slot;
    return true;
}

/* A pin that is off centre mostly crosses the rim of its bore, and not the wall that it should lie
 * on. This replaces the face of one body by the nearest that is opposed to the other face. */
static bool take_opposed_face(const oc_moved_pair *pair, uint32_t slots[2], bool is_of_a,
                              double farthest) {
    const oc_body *bodies[2] = {&pair->moved, pair->b};
    oc_triangle s = oc_body_triangle(bodies[0], slots[0]),
                t = oc_body_triangle(bodies[1], slots[1]);
    oc_triangle_intersection shared;
    if (!oc_intersect_triangles(&s, &t, &shared)) return false;
    oc_vec point = oc_midpoint(shared.chord.start, shared.chord.end);
    opposed_search search = {{keep_nearest_opposed, farthest, pair->worker},
                             point,
                             oc_outward_normal(bodies[is_of_a], slots[is_of_a], pair->worker),
                             OC_NO_FACE,
                             0};
    oc_walk_near(bodies[!is_of_a], (oc_segment){point, point}, &search.base);
    slots[!is_of_a] = search.slot;
    return search.id.face >= 0;
}

static bool keep_deepest(void *context, const oc_moved_pair *pair, uint32_t slot_a,
                         uint32_t slot_b) {
    deepest_pair *d = context;
    uint32_t slots[2] = {slot_a, slot_b};
    oc_halfspace of_a = plane_of(pair, slots, true), of_b = plane_of(pair, slots, false);
    oc_halfspace plane = of_a.offset < of_b.offset ? of_a : of_b;
    oc_parting parting;
    if (d->source == OC_PLANES_OF_EITHER || d->source == OC_PLANES_OF_EDGES) {
        if (!oc_faces_part(pair, slot_a, slot_b, &d->line, 0, &parting)) return true;
        if (d->source == OC_PLANES_OF_EDGES) plane = with_edge_planes(plane, pair, slots);
    } else {
        bool is_of_a = d->source == OC_PLANES_OF_A;
        if (!take_opposed_face(pair, slots, is_of_a, 2 * fabs(plane.offset) + pair->limit))
            return true;
        plane = plane_of(pair, slots, is_of_a);
    }
    plane.offset += 2 * pair->clearance;

    oc_face_id ids[2] = {oc_body_face(pair->a, slot_a), oc_body_face(pair->b, slot_b)};
    int order = OC_COMPARE(d->plane.offset, plane.offset);
    for (int i = 0; i < 2 && !order; i++)
        order = oc_face_order(ids[i], d->ids[i]);
    if (order < 0)
        *d = (deepest_pair){d->source,
                            d->line,
                            plane,
                            {ids[0], ids[1]},
                            {oc_body_triangle(pair->a, slot_a), oc_body_triangle(pair->b, slot_b)}};
    return true;
}

oc_relaxation oc_relax(const oc_mover *mover, oc_vec from, oc_plane_source source, double slack) {
    oc_relaxation r = {0};
    while (r.count < OC_RELAXATION_ROUNDS) {
        deepest_pair d = {source, .line.from = oc_add(from, r.move),
                          .ids = {OC_NO_FACE, OC_NO_FACE}};
        if (!oc_walk_moved_faces(mover, d.line.from, keep_deepest, &d) || d.plane.offset <= slack)
            break;
        for (int i = 0; i < 2 && r.count == 0; i++)
            r.first_faces[i] = d.faces[i];
        d.plane.offset += oc_dot(d.plane.normal, r.move);
        r.planes[r.count++] = d.plane;
        if (!oc_shortest_within(r.planes, r.count, slack, &r.move)) break;
    }
    return r;
}
