/* Seen along an edge of the box, the directions that matter are the normals of the triangles'
 * convex outline. Each quarter of that is split at its farthest point, for as long as the chord
 * between its ends leaves hope of a shorter move. */
#include "geometry/box_clearance.h"

#include <string.h>

#include "geometry/contact.h"

/* Each split cuts the gap between a round outline and its chords to about a quarter. */
#define MAX_SPLITS 20

/* The first six witnesses are the farthest points along the box's axes, and stay. */
#define AXIS_WITNESSES 6
#define MAX_WITNESSES 12

/* Among more corners than this, repeats are not dropped. */
#define MAX_DISTINCT 255

typedef struct {
    const oc_turned_box *box;
    const oc_vec *corners;
    size_t count;
    oc_vec forward; /* such that its product with a local normal is that in the world */
    oc_worker *worker;
    double limit;
    bool is_found;
    oc_halfspace best;

    /* The points that stood farthest along the last directions to be measured. One of them rules
     * out nearly any other direction, which keeps the search about linear in the triangles. */
    oc_vec witnesses[MAX_WITNESSES];
    size_t measured;
} search;

/* A local normal of any length, and the point that is farthest along it. */
typedef struct {
    oc_vec normal, point;
} support;

/* Most corners belong to several triangles. This drops nearly all repeats, if the rest fit. */
static void drop_repeats(search *s, oc_vec distinct[MAX_DISTINCT]) {
    uint8_t last_with_hash[256] = {0}, count = 1;
    distinct[0] = s->corners[0];
    for (size_t i = 0; i < s->count; i++) {
        if (count == MAX_DISTINCT) return;
        oc_vec p = s->corners[i];
        double mixed = oc_dot(p, oc_xyz(1, 0.7548776662, 0.5698402909));
        uint64_t bits;
        memcpy(&bits, &mixed, sizeof bits);
        uint8_t *last = &last_with_hash[bits * 0x9e3779b97f4a7c15u >> 56];
        oc_vec other = distinct[*last];
        bool is_new = (p.x != other.x) | (p.y != other.y) | (p.z != other.z);
        distinct[count] = p;
        *last = is_new ? count : *last;
        count += is_new;
    }
    s->corners = distinct;
    s->count = count;
}

OC_INLINE oc_vec farthest_along(const search *s, oc_vec normal) {
    const oc_vec *farthest = s->corners;
    double height = -INFINITY;
    for (const oc_vec *p = s->corners; p < s->corners + s->count; p++) {
        double own = oc_dot(normal, *p);
        if (own == height && oc_precedes(*p, *farthest)) farthest = p;
        farthest = own > height ? p : farthest;
        height = oc_max(own, height);
    }
    oc_worker_step(s->worker, 1 + (int64_t)s->count / 12);
    return *farthest;
}

OC_INLINE bool goes_forward(const search *s, oc_vec normal) {
    return oc_dot(normal, s->forward) >= -0x1p-30 * oc_magnitude(normal);
}

/* The greatest height along a normal that a move within the limit clears. */
OC_INLINE double room_along(const search *s, oc_vec normal) {
    return s->limit * oc_length(oc_box_world_normal(s->box, normal)) -
           oc_dot(oc_abs(normal), s->box->half_size);
}

OC_INLINE bool may_clear(const search *s, oc_vec normal, oc_vec p) {
    return oc_dot(normal, p) < room_along(s, normal);
}

OC_INLINE oc_halfspace move_along(const search *s, oc_vec normal, double height) {
    oc_vec world = oc_box_world_normal(s->box, normal);
    double length = oc_length(world), radius = oc_dot(oc_abs(normal), s->box->half_size);
    return (oc_halfspace){oc_add(oc_divide(world, length), oc_splat(0)),
                          oc_max((height + radius) / length, 0)};
}

/* Than the best so far. Depths are cut to a grid, as in oc_normal_order. */
static bool is_better(const search *s, oc_halfspace a) {
    if (!s->is_found) return true;
    oc_halfspace b = s->best;
    double step = s->box->resolution + 0x1p-500;
    double first = floor(a.offset / step + 0.3), second = floor(b.offset / step + 0.3);
    if (first != second) return first < second;
    int order = oc_normal_order(a.normal, b.normal);
    if (order) return order < 0;
    return oc_equal(a.normal, b.normal) ? a.offset < b.offset : oc_precedes(a.normal, b.normal);
}

OC_INLINE void offer(search *s, support way) {
    if (!goes_forward(s, way.normal) || !may_clear(s, way.normal, way.point)) return;
    oc_halfspace found = move_along(s, way.normal, oc_dot(way.normal, way.point));
    if (!is_better(s, found)) return;
    s->is_found = true;
    s->best = found;
    s->limit = oc_min(s->limit, found.offset + 2 * s->box->resolution);
}

/* Searches the normals between two that are at right angles to `edge`, anticlockwise about it.
 * Along those the move is no shorter than at the two, or than across their chord. */
static void search_between(search *s, oc_vec edge, support first, support last, int splits) {
    bool goes_first = goes_forward(s, first.normal), goes_last = goes_forward(s, last.normal);
    oc_vec normal = oc_cross(oc_sub(last.point, first.point), edge);
    if (!(goes_first || goes_last) || !(oc_magnitude(normal) > 0x1p-400)) return;
    support refused = goes_first ? last : first;
    if (!may_clear(s, normal, first.point) &&
        (goes_first == goes_last || !may_clear(s, refused.normal, refused.point)))
        return;
    support middle = {normal, farthest_along(s, normal)};
    offer(s, middle);
    double bulge = oc_dot(normal, oc_sub(middle.point, first.point));
    double rounding = 0x1p-48 * (oc_magnitude(first.point) + oc_magnitude(middle.point));
    if (splits == MAX_SPLITS || s->worker->status != OC_OK ||
        bulge <= (s->box->resolution + rounding) * oc_magnitude(normal))
        return;
    search_between(s, edge, first, middle, splits + 1);
    search_between(s, edge, middle, last, splits + 1);
}

/* The faces of a flat patch all tie, so each is first judged by the least move that it might give.
 * That is no worse than its true one, so the order of the faces does not matter. */
OC_INLINE void try_normal(search *s, oc_vec normal, oc_vec corner) {
    if (!goes_forward(s, normal)) return;
    double room = room_along(s, normal), height = oc_dot(normal, corner);
    for (size_t i = 0; i < MAX_WITNESSES && i < AXIS_WITNESSES + s->measured; i++)
        height = oc_max(height, oc_dot(normal, s->witnesses[i]));
    if (!(height < room) || !is_better(s, move_along(s, normal, height))) return;
    support way = {normal, farthest_along(s, normal)};
    s->witnesses[AXIS_WITNESSES + s->measured++ % (MAX_WITNESSES - AXIS_WITNESSES)] = way.point;
    offer(s, way);
}

bool oc_shortest_clearance(const oc_turned_box *box, const oc_triangle *triangles, size_t count,
                           oc_vec forward, double limit, oc_halfspace *shortest,
                           oc_worker *worker) {
    search s = {box,       (const oc_vec *)triangles,
                3 * count, oc_apply(&box->inverse, forward),
                worker,    .limit = limit};
    oc_vec distinct[MAX_DISTINCT];
    if (count > 1) drop_repeats(&s, distinct);
    support sides[AXIS_WITNESSES];
    for (int i = 0; i < AXIS_WITNESSES; i++) {
        sides[i].normal = oc_with_axis(oc_splat(0), i % 3, i < 3 ? 1 : -1);
        sides[i].point = s.witnesses[i] = farthest_along(&s, sides[i].normal);
        offer(&s, sides[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        int u = oc_next_corner(axis), v = oc_next_corner(u), around[5] = {u, v, u + 3, v + 3, u};
        for (int i = 0; i < 4; i++)
            search_between(&s, sides[axis].normal, sides[around[i]], sides[around[i + 1]], 0);
    }
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        oc_vec normal = oc_vector_area(&triangles[i]);
        if (!(oc_magnitude(normal) > 0x1p-400)) continue;
        try_normal(&s, normal, triangles[i].a);
        try_normal(&s, oc_negate(normal), triangles[i].a);
    }
    *shortest = s.best;
    return s.is_found;
}
