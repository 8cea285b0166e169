/* A chord of width w, across which an arc turns by a small angle, stands w * angle / 8 off the arc.
 */
#include "clash/faceting.h"

#include "clash/tolerance.h"
#include "query/points.h"

/* An edge that is bent by more is a real one. */
#define SMOOTH_BEND (35 * 3.14159265358979323846 / 180)
#define SAFETY 1.5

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

static double sag_near(const oc_body *body, oc_vec p, oc_worker *worker) {
    oc_closest nearest = oc_closest_on_body(body, (oc_point_query){p, INFINITY}, worker);
    if (nearest.distance == INFINITY) return 0;
    oc_triangle t = oc_body_triangle(body, nearest.slot);
    double crack = 1e-7 * oc_body_diagonal(body) + oc_arithmetic_noise(body, body);
    across_edge e = {.base = {keep_worst_sag, crack, worker}, .slot = nearest.slot};
    for (int i = 0; i < 3; i++) {
        e.edge = oc_triangle_edge(&t, i);
        e.rise = rise_over(e.edge, t.corner[(i + 2) % 3]);
        oc_vec middle = oc_midpoint(e.edge.start, e.edge.end);
        oc_walk_near(body, (oc_segment){middle, middle}, &e.base);
    }
    return e.sag;
}

double oc_faceting_at(const oc_body *a, const oc_body *b, oc_vec p, oc_worker *worker) {
    return SAFETY * (sag_near(a, p, worker) + sag_near(b, p, worker));
}
