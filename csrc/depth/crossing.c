/* Two surfaces cross if one face goes clean through another. They also do if each, close by where
 * they meet, is found on both sides of the other: they may cross along their edges, or by way of a
 * strip that they share, and then no one pair of faces can tell. */
#include "depth/crossing.h"

#include "depth/near_leaves.h"
#include "depth/skin.h"
#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
#include "solid/shells.h"
#include "traversal/two_trees.h"

/* An inside counts if it is this many tolerances thick. */
#define LEAST_THICKNESS 2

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
    uint8_t flags = s->shells->flags[oc_face_number(body->mesh, slot)];
    if (nearest.distance > self->limit || flags & OC_REDUNDANT) return true;
    double height = oc_dot(nearest.offset, normal) * (flags & OC_REVERSED ? -1 : 1);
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

/* One body's faces against the other body. */
typedef struct {
    oc_pair_visitor base; /* its limit is the tolerance */
    const oc_body *body, *other;
    uint32_t first_slot;
    unsigned wanted;
    oc_vec last_contact[OC_WIDTH]; /* a fan meets many faces at one point */
    int sides;                     /* of the other, on which the body has been found */
    bool shares_a_line, goes_through;
} search;

/* A bit for each side of the plane of `t` on which `s` has a corner beyond the tolerance. */
static int sides_of_plane(const oc_triangle *s, const oc_triangle *t, double tolerance) {
    oc_plane plane = {t->a, oc_triangle_normal(t)};
    int sides = 0;
    for (int corner = 0; corner < 3; corner++) {
        double height = oc_height(plane, s->corner[corner]);
        sides |= (height > tolerance ? IN_FRONT : 0) | (height < -tolerance ? BEHIND : 0);
    }
    return sides;
}

static bool is_well_within(const oc_triangle *t, oc_vec p, double tolerance) {
    oc_vec normal = oc_triangle_normal(t);
    for (int edge = 0; edge < 3; edge++)
        if (!(oc_height(oc_prism_wall(t, normal, edge), p) < -tolerance)) return false;
    return true;
}

static oc_vec step_toward(oc_vec from, oc_vec to, double length) {
    oc_vec offset = oc_sub(to, from);
    return oc_along(from, oc_unit(offset), oc_min(oc_length(offset), length));
}

/* It looks a little way into the face, since a solid is thin at a sharp edge. */
static bool has_inside_near(const search *s, const oc_body *body, uint32_t slot,
                            const oc_triangle *t, oc_vec p) {
    double step = LEAST_THICKNESS * s->base.limit;
    return oc_has_inside_beside(body, slot, step_toward(p, oc_triangle_centroid(t), 16 * step),
                                step, s->base.worker);
}

static bool note_contact(oc_pair_visitor *self, uint32_t slot, uint32_t other_slot) {
    search *s = (search *)self;
    unsigned lane = slot - s->first_slot;
    if (!(s->wanted >> lane & 1)) return true;
    double tolerance = self->limit;
    oc_triangle own = oc_body_triangle(s->body, slot), t = oc_body_triangle(s->other, other_slot);
    int own_sides = sides_of_plane(&own, &t, tolerance);
    if (!own_sides) return true;

    oc_triangle_intersection shared;
    bool is_line = false;
    if (oc_intersect_triangles(&own, &t, &shared)) {
        is_line = oc_length(oc_sub(shared.chord.end, shared.chord.start)) > tolerance;
    } else {
        /* A face across a hairline crack meets nothing, but belongs to the crossing. */
        oc_gap gap = oc_gap_between_triangles(&own, &t);
        if (gap.distance > tolerance) return true;
        shared.chord = (oc_segment){gap.on_first, gap.on_second};
    }
    oc_vec p = oc_midpoint(shared.chord.start, shared.chord.end);
    if (!is_line && oc_equal(p, s->last_contact[lane])) return true;
    if (has_inside_near(s, s->body, slot, &own, p) ||
        has_inside_near(s, s->other, other_slot, &t, p))
        return true;
    s->last_contact[lane] = p;

    s->shares_a_line |= is_line;
    s->goes_through |= own_sides == ON_BOTH_SIDES &&
                       sides_of_plane(&t, &own, tolerance) == ON_BOTH_SIDES &&
                       is_well_within(&own, p, tolerance) && is_well_within(&t, p, tolerance);
    for (int corner = 0; corner < 3 && s->sides != ON_BOTH_SIDES; corner++)
        s->sides |= side_of(s->other, step_toward(p, own.corner[corner], CLOSE_BY * tolerance),
                            tolerance, self->worker);
    return !s->goes_through;
}

/* Such a face is on neither side. */
static bool lies_on_other(const search *s, uint32_t slot) {
    oc_triangle t = oc_body_triangle(s->body, slot);
    oc_polygon whole = oc_polygon_of(&t);
    oc_closest nearest = oc_closest_on_body(
        s->other, (oc_point_query){oc_triangle_centroid(&t), s->base.limit}, s->base.worker);
    return nearest.distance < INFINITY &&
           oc_farthest_from_face(&whole, s->other, nearest.slot, NULL) <= s->base.limit;
}

static search search_along(const oc_body *body, const oc_body *other, double tolerance,
                           oc_worker *worker) {
    search s = {.base = {note_contact, tolerance, worker}, .body = body, .other = other};
    oc_list list = {0};
    oc_list_near_leaves(body, other, tolerance, &list, worker);
    const oc_leaf *leaves = list.items;
    for (size_t i = 0; i < list.count && oc_worker_step(worker, 1); i++) {
        s.first_slot = leaves[i].slots.first;
        s.wanted = 0;
        for (uint32_t lane = 0; s.first_slot + lane < leaves[i].slots.end; lane++) {
            s.wanted |= (unsigned)!lies_on_other(&s, s.first_slot + lane) << lane;
            s.last_contact[lane] = oc_splat(NAN);
        }
        if (s.wanted && !oc_walk_pair_from(body, leaves[i].cell, other, OC_ROOT, &s.base)) break;
    }
    oc_list_free(&list);
    return s;
}

bool oc_surfaces_cross(const oc_body *a, const oc_body *b, oc_worker *worker) {
    if (a->mesh->is_cloud || b->mesh->is_cloud) return false;
    if (oc_is_sound(a, worker) || oc_is_sound(b, worker)) return false;
    double tolerance = oc_max(oc_negligible_length(a, b, worker), oc_arithmetic_noise(a, b));
    search first = search_along(a, b, tolerance, worker);
    if (first.goes_through || first.sides != ON_BOTH_SIDES) return first.goes_through;
    search second = search_along(b, a, tolerance, worker);
    return second.sides == ON_BOTH_SIDES && (first.shares_a_line || second.shares_a_line);
}
