/* Two surfaces cross if each, close by where they meet, is found on both sides of the other. One
 * pair of faces cannot tell, since they may cross along their edges or by way of a strip that they
 * share. */
#include "depth/crossing.h"

#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
#include "query/points.h"
#include "solid/shells.h"
#include "traversal/two_trees.h"

/* How far from the intersection a surface is looked at, in tolerances. */
#define CLOSE_BY 1000

enum { IN_FRONT = 1, BEHIND = 2, ON_BOTH_SIDES = 3 };

/* Of the faces nearest to a point, the one that faces it most squarely tells its side. */
typedef struct {
    oc_visitor base;
    oc_vec p;
    const oc_shells *shells;
    double front, back; /* the greatest heights on each side */
} side_search;

static bool measure_height(oc_visitor *self, const oc_body *body, uint32_t slot) {
    side_search *s = (side_search *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec normal = oc_triangle_normal(&t);
    oc_nearest nearest = oc_nearest_to_point(&t, normal, s->p);
    if (nearest.distance > self->limit) return true;
    double height = oc_dot(nearest.offset, normal) *
                    oc_face_weight(&s->shells->closure, oc_face_number(body->mesh, slot));
    s->front = oc_max(s->front, height);
    s->back = oc_max(s->back, -height);
    return true;
}

/* Returns 0 for a point on the surface, or beside its boundary. */
static int side_of(const oc_body *body, oc_vec p, double tolerance, oc_worker *worker) {
    double distance = oc_closest_on_body(body, (oc_point_query){p, INFINITY}, worker).distance;
    side_search s = {{measure_height, distance * (1 + 0x1p-20), worker},
                     p,
                     oc_shells_of(body->mesh, worker),
                     0,
                     0};
    if (distance <= tolerance || worker->status != OC_OK) return 0;
    oc_walk_near(body, (oc_segment){p, p}, &s.base);
    return oc_max(s.front, s.back) < distance / 4 ? 0 : s.front > s.back ? IN_FRONT : BEHIND;
}

typedef struct {
    oc_pair_visitor base;
    const oc_body *bodies[2];
    bool looks_for_crossing;
    double tolerance;
    int sides[2]; /* of the other, on which each has been found */
    bool share_a_line;
    oc_vec point;
    uint64_t lowest_faces;
} search;

static bool do_cross(const search *s) {
    return s->share_a_line && (s->sides[0] & s->sides[1]) == ON_BOTH_SIDES;
}

static void look_around(search *s, int own, const oc_triangle *t, oc_vec intersection) {
    for (int corner = 0; corner < 3 && s->sides[own] != ON_BOTH_SIDES; corner++) {
        oc_vec offset = oc_sub(t->corner[corner], intersection);
        oc_vec p = oc_along(intersection, oc_unit(offset),
                            oc_min(oc_length(offset), CLOSE_BY * s->tolerance));
        s->sides[own] |= side_of(s->bodies[!own], p, s->tolerance, s->base.worker);
    }
}

static bool note_intersection(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    search *s = (search *)self;
    uint64_t faces = (uint64_t)oc_face_number(s->bodies[0]->mesh, slot_a) << 32 |
                     oc_face_number(s->bodies[1]->mesh, slot_b);
    bool is_looking = s->looks_for_crossing && !do_cross(s);
    if (faces > s->lowest_faces && !is_looking) return true;
    oc_triangle a = oc_body_triangle(s->bodies[0], slot_a),
                b = oc_body_triangle(s->bodies[1], slot_b);
    oc_triangle_intersection m;
    if (oc_intersect_triangles(&a, &b, &m)) {
        if (faces < s->lowest_faces) {
            s->lowest_faces = faces;
            s->point = oc_midpoint(m.chord.start, m.chord.end);
        }
        s->share_a_line |= oc_length(oc_sub(m.chord.end, m.chord.start)) > s->tolerance;
    } else {
        /* A face across a hairline crack meets nothing, but belongs to the crossing. */
        oc_gap gap = is_looking ? oc_gap_between_triangles(&a, &b) : (oc_gap){.distance = INFINITY};
        if (gap.distance > s->tolerance) return true;
        m.chord = (oc_segment){gap.on_first, gap.on_second};
    }
    if (is_looking) {
        look_around(s, 0, &a, oc_midpoint(m.chord.start, m.chord.end));
        look_around(s, 1, &b, oc_midpoint(m.chord.start, m.chord.end));
    }
    return true;
}

oc_surface_contact oc_find_surface_contact(const oc_body *a, const oc_body *b,
                                           bool looks_for_crossing, oc_worker *worker) {
    search s = {.base = {note_intersection, 0, worker},
                .bodies = {a, b},
                .looks_for_crossing = looks_for_crossing,
                .tolerance = oc_max(oc_rounding_tolerance(a, b), oc_arithmetic_noise(a, b)),
                .point = oc_splat(NAN),
                .lowest_faces = UINT64_MAX};
    s.base.limit = looks_for_crossing ? s.tolerance : 0;
    oc_walk_pair(a, b, &s.base);
    return (oc_surface_contact){s.lowest_faces < UINT64_MAX, do_cross(&s), s.point};
}
