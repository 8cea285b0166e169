/* A chord of width w, across which an arc turns by a small angle, stands w * angle / 8 off the arc.
 */
#include "clash/faceting.h"

#include "depth/surface_depth.h"
#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "query/points.h"
#include "solid/shells.h"

/* An edge that is bent by more is a real one. */
#define SMOOTH_BEND (35 * 3.14159265358979323846 / 180)
#define SAFETY 1.5

#define MOST_NEAR_FACES 32
#define CLEARLY_SQUARER 0.25 /* in the cosine between two faces */

/* A search for the faces across one edge of a face. */
typedef struct {
    oc_visitor base;
    uint32_t slot;
    oc_segment edge;
    oc_vec rise; /* from the edge's line to the face's third corner */
    double sag;
} across_edge;

static oc_vec rise_over(oc_segment edge, oc_vec corner) {
    oc_vec along = oc_unit(oc_sub(edge.end, edge.start)), offset = oc_sub(corner, edge.start);
    return oc_along(offset, along, -oc_dot(offset, along));
}

static bool keep_worst_sag(oc_visitor *self, const oc_body *body, uint32_t slot) {
    across_edge *e = (across_edge *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    for (int i = 0; i < 3 && slot != e->slot; i++) {
        oc_segment edge = oc_triangle_edge(&t, i);
        double alike = oc_max(oc_length(oc_sub(edge.start, e->edge.start)),
                              oc_length(oc_sub(edge.end, e->edge.end)));
        double opposed = oc_max(oc_length(oc_sub(edge.start, e->edge.end)),
                                oc_length(oc_sub(edge.end, e->edge.start)));
        if (oc_min(alike, opposed) > self->limit) continue;
        oc_vec rise = rise_over(e->edge, t.corner[(i + 2) % 3]);
        double bend = atan2(oc_length(oc_cross(rise, e->rise)), -oc_dot(rise, e->rise));
        if (bend < SMOOTH_BEND)
            e->sag = oc_max(e->sag, oc_min(oc_length(rise), oc_length(e->rise)) * bend / 8);
    }
    return true;
}

static double sag_of(const oc_body *body, uint32_t slot, oc_worker *worker) {
    oc_triangle t = oc_body_triangle(body, slot);
    double crack = 1e-7 * oc_body_diagonal(body) + oc_arithmetic_noise(body, body);
    across_edge e = {.base = {keep_worst_sag, crack, worker}, .slot = slot};
    for (int i = 0; i < 3; i++) {
        e.edge = oc_triangle_edge(&t, i);
        e.rise = rise_over(e.edge, t.corner[(i + 2) % 3]);
        oc_vec middle = oc_midpoint(e.edge.start, e.edge.end);
        oc_walk_near(body, (oc_segment){middle, middle}, &e.base);
    }
    return e.sag;
}

typedef struct {
    double distance;
    uint32_t face, slot;
    oc_vec outward;
} near_face;

/* The nearest few faces that have an area, nearest first. */
typedef struct {
    oc_visitor base;
    oc_vec p;
    int count;
    near_face faces[MOST_NEAR_FACES + 1];
} near_faces;

static bool keep_near_face(oc_visitor *self, const oc_body *body, uint32_t slot) {
    near_faces *n = (near_faces *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec outward = oc_outward_normal(body, slot, self->worker);
    near_face f = {oc_nearest_to_point(&t, oc_triangle_normal(&t), n->p).distance,
                   oc_face_number(body->mesh, slot), slot, outward};
    if (f.distance > self->limit || oc_magnitude(outward) == 0) return true;
    near_face *place = &n->faces[n->count];
    for (; place > n->faces && (place[-1].distance != f.distance ? place[-1].distance > f.distance
                                                                 : place[-1].face > f.face);
         place--)
        place[0] = place[-1];
    *place = f;
    n->count += n->count < MOST_NEAR_FACES;
    return true;
}

static void find_near_faces(near_faces *n, const oc_body *body, oc_vec p, double slack,
                            oc_worker *worker) {
    double least = oc_closest_on_body(body, (oc_point_query){p, INFINITY}, worker).distance;
    n->base = (oc_visitor){keep_near_face, least + slack + oc_arithmetic_noise(body, body), worker};
    n->p = p;
    n->count = 0;
    if (least < INFINITY) oc_walk_near(body, (oc_segment){p, p}, &n->base);
}

double oc_faceting_at(const oc_body *a, const oc_body *b, oc_vec p, double slack,
                      oc_worker *worker) {
    near_faces of_a, of_b;
    find_near_faces(&of_a, a, p, slack, worker);
    find_near_faces(&of_b, b, p, slack, worker);
    if (!of_a.count || !of_b.count) return 0;

    bool have_outsides = oc_solid_of(a->mesh, worker) && oc_solid_of(b->mesh, worker);
    const near_face *best_a = of_a.faces, *best_b = of_b.faces;
    double best = -INFINITY;
    for (int i = 0; i < of_a.count; i++) {
        for (int j = 0; j < of_b.count; j++) {
            double facing = -oc_dot(of_a.faces[i].outward, of_b.faces[j].outward);
            if (!have_outsides) facing = fabs(facing);
            if (facing > best + CLEARLY_SQUARER) {
                best = facing;
                best_a = &of_a.faces[i];
                best_b = &of_b.faces[j];
            }
        }
    }
    return SAFETY * (sag_of(a, best_a->slot, worker) + sag_of(b, best_b->slot, worker));
}
