#include "geometry/box_clearance.h"

#define MAX_WITNESSES 8

typedef struct {
    const oc_turned_box *box;
    const oc_obstacle *obstacles;
    size_t count;
    oc_vec forward;
    oc_worker *worker;
    double limit;
    bool is_found;
    oc_halfspace best;

    /* The corners that stood farthest along the last axes to be measured. One of them rules out
     * nearly any other axis, which keeps the search about linear in the triangles. */
    oc_vec witnesses[MAX_WITNESSES];
    size_t witness_count;
} search;

static double height_of(search *s, oc_vec normal) {
    oc_vec farthest = s->obstacles[0].triangle.a;
    double height = -INFINITY;
    for (size_t i = 0; i < s->count && oc_worker_pass(s->worker, i); i++)
        for (int corner = 0; corner < 3; corner++) {
            oc_vec p = s->obstacles[i].triangle.corner[corner];
            if (oc_dot(normal, p) <= height) continue;
            height = oc_dot(normal, p);
            farthest = p;
        }
    s->witnesses[s->witness_count++ % MAX_WITNESSES] = farthest;
    return height;
}

static void try_direction(search *s, oc_vec normal, double radius, const oc_triangle *own) {
    double tie = s->box->resolution;
    if (oc_dot(normal, s->forward) < -0x1p-30) return;
    double room = s->limit - radius;
    if (oc_dot(normal, own->a) > room || oc_dot(normal, own->b) > room ||
        oc_dot(normal, own->c) > room)
        return;
    for (size_t i = 0; i < s->witness_count && i < MAX_WITNESSES; i++)
        if (oc_dot(normal, s->witnesses[i]) > room) return;
    int order = s->is_found ? oc_normal_order(normal, s->best.normal) : -1;
    if (order == 0) return;
    double depth = oc_max(radius + height_of(s, normal), 0);
    if (depth > s->limit || (order > 0 && depth >= s->best.offset - tie)) return;
    s->is_found = true;
    s->best = (oc_halfspace){oc_add(normal, oc_splat(0)), depth};
    s->limit = oc_min(s->limit, depth + tie);
}

/* `axis` is in the world, and has any length. */
static void try_axis(search *s, oc_vec axis, const oc_triangle *own) {
    if (oc_magnitude(axis) == 0) return;
    oc_vec normal = oc_unit(axis);
    double radius = oc_box_radius_along(s->box, normal);
    try_direction(s, normal, radius, own);
    try_direction(s, oc_negate(normal), radius, own);
}

bool oc_shortest_clearance(const oc_turned_box *box, const oc_obstacle *obstacles, size_t count,
                           oc_vec forward, double limit, oc_halfspace *shortest,
                           oc_worker *worker) {
    search s = {box, obstacles, count, forward, worker, .limit = limit};
    for (int axis = 0; count && axis < 3; axis++)
        try_axis(&s, box->inverse.row[axis], &obstacles[0].triangle);
    for (size_t i = 0; i < count && oc_worker_step(worker, 4); i++) {
        const oc_triangle *t = &obstacles[i].triangle;
        try_axis(&s, obstacles[i].normal, t);
        for (int corner = 0; corner < 3; corner++) {
            oc_segment edge = oc_triangle_edge(t, corner);
            for (int axis = 0; axis < 3; axis++)
                try_axis(
                    &s, oc_cross(oc_sub(edge.end, edge.start), oc_column(&box->rotation, axis)), t);
        }
    }
    *shortest = s.best;
    return s.is_found;
}
