/* Each pair of faces is in contact for one interval of the line. The search steps to the end of any
 * interval that it is in, so which pairs it is shown does not change where it stops. Where no faces
 * are in contact, a point of one body may still be inside the other, until a ray from it gets out.
 */
#include "separation/line_search.h"

#include "depth/skin.h"
#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "geometry/triangle_intersection.h"
#include "query/rays.h"
#include "solid/seeds.h"
#include "solid/shells.h"

/* A step is the longest that this many pairs of faces give. */
#define PAIRS_PER_STEP 8

/* The step, as a part of a solid's diagonal, for a point whose ray leaves it through a hole. */
#define STEP_TO_HOLE (1.0 / 64)

#define REMEMBERED_FACES 128

/* A face of one body, against another body. */
typedef struct {
    oc_face_id face;
    int64_t other; /* 1 more than its object, and negated if it is of `a`; 0 for no key */
} face_key;

static int key_order(face_key a, face_key b) {
    return a.other != b.other ? OC_COMPARE(a.other, b.other) : oc_face_order(a.face, b.face);
}

typedef struct {
    oc_line line;
    double now;
    oc_parting next; /* its time is under `now` until something is found */
    int pairs_found;
    bool are_faces_near;
} step;

static void keep_latest(step *s, oc_parting parting) {
    oc_halfspace fresh = parting.beyond, old = s->next.beyond;
    bool wins_tie = oc_equal(fresh.normal, old.normal) ? fresh.offset > old.offset
                                                       : oc_precedes(fresh.normal, old.normal);
    if (parting.time > s->next.time || (parting.time == s->next.time && wins_tie))
        s->next = parting;
}

static bool step_past_faces(void *context, const oc_moved_pair *pair, uint32_t slot_a,
                            uint32_t slot_b) {
    step *s = context;
    oc_parting parting;
    s->are_faces_near = true;
    if (!oc_faces_part(pair, slot_a, slot_b, &s->line, s->now, &parting)) return true;
    keep_latest(s, parting);
    s->pairs_found += parting.time > s->now;
    return s->pairs_found < PAIRS_PER_STEP;
}

/* One body of a pair against the other. */
typedef struct {
    const oc_moved_pair *pair;
    const oc_body *own, *other;
    double way; /* 1 if `own` is the one that moves, and otherwise -1 */
} side;

static side side_of(const oc_moved_pair *pair, bool is_a) {
    return is_a ? (side){pair, &pair->moved, pair->b, 1} : (side){pair, pair->b, &pair->moved, -1};
}

/* Whether a point in or on its own body is deeper in the other than the fit allows. */
static bool is_sunk(const side *of, oc_vec p) {
    oc_worker *worker = of->pair->worker;
    if (!oc_body_contains(of->other, p, worker)) return false;
    double depth = 1.25 * of->pair->allowance;
    if (depth == 0) return true;
    double own = oc_closest_on_skin(of->own, p, depth, worker).distance;
    if (own > of->pair->clearance && !oc_body_contains(of->own, p, worker)) return false;
    return own + oc_closest_on_skin(of->other, p, depth, worker).distance > depth;
}

static oc_parting way_out_of_solid(const step *s, const side *of, oc_vec p) {
    oc_vec direction = s->line.direction;
    oc_ray_query ray = {p, oc_scale(direction, of->way), 0, INFINITY, OC_SIDE_DOUBLE};
    oc_ray_hit hit;
    oc_raycast(&(oc_group){.bodies = of->other, .count = 1}, &ray, 1, &hit, of->pair->worker);
    if (of->pair->worker->status != OC_OK) return s->next;
    bool is_hit = hit.distance < INFINITY;
    double time = s->now + of->pair->clearance / OC_GRAZING +
                  (is_hit ? hit.distance : STEP_TO_HOLE * oc_body_diagonal(of->other));
    time = oc_max(time, nextafter(s->now, INFINITY));
    oc_vec normal = is_hit ? hit.normal : direction;
    if (oc_dot(normal, direction) < 0) normal = oc_negate(normal);
    oc_vec move = oc_along(s->line.from, direction, time);
    return (oc_parting){time, {normal, oc_dot(normal, move)}};
}

typedef struct {
    oc_seed_visitor base;
    step *step;
    side of;
} buried_search;

static bool step_past_seed(oc_seed_visitor *self, int32_t vertex) {
    const buried_search *s = (buried_search *)self;
    oc_vec seed = oc_body_vertex(s->of.own, (size_t)vertex);
    if (is_sunk(&s->of, seed)) keep_latest(s->step, way_out_of_solid(s->step, &s->of, seed));
    return true;
}

static bool step_past_buried_pieces(void *context, const oc_moved_pair *pair) {
    for (int is_a = 0; is_a < 2; is_a++) {
        buried_search s = {{step_past_seed, pair->worker}, context, side_of(pair, is_a)};
        oc_walk_seeds(s.of.own, s.of.other, 0, &s.base);
    }
    return true;
}

static bool are_within_limit(const oc_moved_pair *pair, uint32_t slot_a, uint32_t slot_b) {
    oc_triangle s = oc_body_triangle(&pair->moved, slot_a), t = oc_body_triangle(pair->b, slot_b);
    if (oc_are_surely_farther(&s, &t, pair->limit)) return false;
    return oc_triangles_intersect(&s, &t) ||
           oc_gap_between_triangles(&s, &t).distance <= pair->limit;
}

typedef struct {
    step *step;
    face_key first;                      /* the lowest that is sunk */
    face_key not_sunk[REMEMBERED_FACES]; /* since each face is in many pairs */
} sunk_face_search;

/* Surfaces may cross where their faces only touch, as along a ring of edges, or coincide. A point
 * just behind each such face tells. */
static bool step_past_sunk_face(void *context, const oc_moved_pair *pair, uint32_t slot_a,
                                uint32_t slot_b) {
    sunk_face_search *s = context;
    for (int is_a = 0; is_a < 2; is_a++) {
        side of = side_of(pair, is_a);
        uint32_t slot = is_a ? slot_a : slot_b;
        face_key key = {oc_body_face(of.own, slot), (is_a ? 1 : -1) * (of.other->object + 1)};
        face_key *known = &s->not_sunk[(2 * slot + (uint32_t)is_a) % REMEMBERED_FACES];
        if (!key_order(key, *known) || (s->first.other && key_order(key, s->first) >= 0)) continue;

        oc_triangle t = oc_body_triangle(of.own, slot);
        oc_vec p = oc_triangle_centroid(&t);
        if (oc_solid_of(of.own->mesh, pair->worker))
            p = oc_along(p, oc_outward_normal(of.own, slot, pair->worker), -2 * pair->allowance);
        if (!is_sunk(&of, p)) {
            *known = key;
        } else if (are_within_limit(pair, slot_a, slot_b)) {
            s->first = key;
            s->step->next = way_out_of_solid(s->step, &of, p);
        }
    }
    return true;
}

/* The time of the result is `now` or less if the place is free. */
static oc_parting step_from(const oc_mover *mover, oc_line line, double now) {
    step s = {line, now, .next.time = -INFINITY};
    oc_vec move = oc_along(line.from, line.direction, now);
    oc_walk_intersecting_faces(mover, move, step_past_faces, &s);
    if (s.next.time <= now) oc_walk_moved_faces(mover, move, step_past_faces, &s);
    if (s.next.time <= now) oc_walk_moved_bodies(mover, move, step_past_buried_pieces, &s);
    if (s.next.time <= now && s.are_faces_near && mover->fit == OC_MAY_TOUCH)
        oc_walk_moved_faces(mover, move, step_past_sunk_face, &(sunk_face_search){.step = &s});
    return s.next;
}

oc_parting oc_first_free_place(const oc_mover *mover, oc_line line, double start, double latest) {
    oc_parting place = {.time = start};
    while (place.time <= latest && place.time < INFINITY && mover->worker->status == OC_OK) {
        oc_parting next = step_from(mover, line, place.time);
        if (next.time < place.time) return place;
        if (next.time == place.time) return next;
        place = next;
    }
    return (oc_parting){.time = INFINITY};
}
