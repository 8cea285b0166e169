#include "separation/relaxation.h"

#include "solid/shells.h"

typedef struct {
    oc_line line;       /* stands still at the present move */
    oc_halfspace plane; /* relative to that move */
    oc_face_id ids[2];
    oc_triangle faces[2];
} deepest_pair;

static void keep_shallower(oc_halfspace *least, const oc_triangle faces[2], oc_vec normal,
                           bool is_two_sided) {
    if (oc_magnitude(normal) == 0) return;
    double overlap = oc_overlap_along(&faces[0], &faces[1], normal);
    if (overlap < least->offset) *least = (oc_halfspace){normal, overlap};
    if (is_two_sided) keep_shallower(least, faces, oc_negate(normal), false);
}

static bool keep_deepest(void *context, const oc_moved_pair *pair, uint32_t slot_a,
                         uint32_t slot_b) {
    deepest_pair *d = context;
    oc_worker *worker = pair->worker;
    oc_triangle faces[2] = {oc_body_triangle(&pair->moved, slot_a),
                            oc_body_triangle(pair->b, slot_b)};
    oc_halfspace plane = {.offset = INFINITY};
    keep_shallower(&plane, faces, oc_outward_normal(pair->b, slot_b, worker),
                   !oc_solid_of(pair->b->mesh, worker));
    keep_shallower(&plane, faces, oc_negate(oc_outward_normal(pair->a, slot_a, worker)),
                   !oc_solid_of(pair->a->mesh, worker));
    plane.offset += 2 * pair->clearance;

    oc_face_id ids[2] = {oc_body_face(pair->a, slot_a), oc_body_face(pair->b, slot_b)};
    int order = OC_COMPARE(d->plane.offset, plane.offset);
    for (int i = 0; i < 2 && !order; i++)
        order = oc_face_order(ids[i], d->ids[i]);
    oc_parting parting;
    if (order < 0 && oc_faces_part(pair, slot_a, slot_b, &d->line, 0, &parting))
        *d = (deepest_pair){d->line, plane, {ids[0], ids[1]}, {faces[0], faces[1]}};
    return true;
}

oc_relaxation oc_relax(const oc_mover *mover, oc_vec from, double slack) {
    oc_relaxation r = {0};
    while (r.count < OC_RELAXATION_ROUNDS) {
        deepest_pair d = {.line.from = oc_add(from, r.move), .ids = {OC_NO_FACE, OC_NO_FACE}};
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
