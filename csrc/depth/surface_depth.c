/* Branch and bound, over the cells of the body's tree and then over convex pieces of its faces.
 *
 * A face is first cut where the other surface crosses it, so that each piece is in the region or
 * not. The distance to any one triangle is convex, so a piece's corners bound it; and that bound is
 * tight once the piece is nearest to one triangle. So pieces are cut where the nearest triangle
 * changes, and a whole mating face costs no more than the triangles that it lies on. */
#include "depth/surface_depth.h"

#include "base/heap.h"
#include "depth/chords.h"
#include "depth/clear_cell.h"
#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "mesh/bounds.h"
#include "query/points.h"
#include "solid/shells.h"

#define ACCURACY 1.005
#define BUDGET 2000000 /* points measured, a few seconds' worth; and a few more for each face */
#define SAME_WAY 0.9   /* the cosine between faces that face alike */

/* A piece thinner than this part of the threshold is not worth cutting off. */
#define THINNEST (1.0 / 64)
#define THINNEST_AT_RIDGE (1.0 / 1024) /* finer than the accuracy */

/* From this many cuts on, every other one simply halves a piece, so that each surely shrinks. */
#define CLEVER_CUTS 24

/* One body's surface against the other body. */
typedef struct {
    const oc_body *body, *other;
    oc_relation relation;
} direction;

/* A cell or a piece that may hold a farther point. */
typedef struct {
    double bound;
    const direction *direction;
    oc_child cell; /* if the piece has no corners */
    uint32_t slot;
    int cuts;
    oc_closest nearest; /* to the piece's centre */
    oc_polygon piece;
} candidate;

typedef struct {
    oc_region region;
    double floor, noise;
    bool stops_at_floor;
    const oc_body *sampled; /* whose flush points are kept, if any */
    int64_t budget;
    oc_list candidates, chords;
    oc_surface_depth found;
    oc_worker *worker;
} search;

/* A candidate whose bound is no greater than this is pruned. */
static double threshold(const search *s) {
    return oc_max(s->found.distance * ACCURACY, s->floor);
}

static bool goes_on(const search *s) {
    return s->budget > 0 && s->worker->status == OC_OK &&
           !(s->stops_at_floor && s->found.distance > s->floor);
}

static bool is_in_region(search *s, const direction *d, oc_vec p) {
    s->budget--;
    return oc_body_contains(d->other, p, s->worker) == (s->region == OC_INSIDE);
}

static oc_closest nearest_within(search *s, const direction *d, oc_vec p, double max_distance) {
    s->budget--;
    return oc_closest_on_body(d->other, (oc_point_query){p, max_distance}, s->worker);
}

static void push(search *s, const candidate *c) {
    if (c->bound > threshold(s) && !oc_heap_push(&s->candidates, c, sizeof *c))
        oc_worker_needs(s->worker, NULL);
}

static void record(search *s, const direction *d, uint32_t slot, oc_vec p, double distance) {
    if (distance <= s->found.distance || distance <= s->noise) return;
    s->found.distance = distance;
    s->found.farthest = (oc_face_point){d->body, slot, p};
}

/* The greatest distance from a corner of the piece to one face of the other, and that corner. */
static double bound_by_face(const direction *d, const oc_polygon *piece, uint32_t other_slot,
                            int *corner) {
    oc_triangle t = oc_body_triangle(d->other, other_slot);
    oc_vec normal = oc_triangle_normal(&t);
    double bound = -1;
    for (int i = 0; i < piece->count; i++) {
        double distance = oc_nearest_to_point(&t, normal, piece->corner[i]).distance;
        if (distance > bound) {
            bound = distance;
            *corner = i;
        }
    }
    return bound;
}

static uint32_t hash_of(oc_face_point at) {
    return oc_face_hash(oc_face_number(at.body->mesh, at.slot));
}

/* Keeps one point on each of a fixed pseudo-random sample of the flush faces, so that the result
 * does not depend on the order of the search. They are flush on both bodies, so one is sampled. */
static void note_if_flush(search *s, const direction *d, uint32_t slot, oc_vec p,
                          const oc_closest *nearest) {
    oc_surface_depth *found = &s->found;
    if (d->body != s->sampled || nearest->distance > s->floor) return;
    oc_face_point at = {d->body, slot, p};
    int place = found->flush_count;
    while (place > 0 && hash_of(found->flush[place - 1]) > hash_of(at))
        place--;
    if (place == OC_MAX_FLUSH_POINTS || (place > 0 && found->flush[place - 1].slot == slot) ||
        oc_dot(oc_outward_normal(d->body, slot, s->worker),
               oc_outward_normal(d->other, nearest->slot, s->worker)) < SAME_WAY)
        return;
    for (int i = found->flush_count; i > place; i--)
        found->flush[i] = found->flush[i - 1];
    found->flush[place] = at;
    found->flush_count += found->flush_count < OC_MAX_FLUSH_POINTS;
}

/* Whether the face has its own solid on both sides, as where the shells of one mesh overlap. */
static bool is_buried_in_own_body(search *s, const candidate *c, oc_vec p) {
    const oc_body *body = c->direction->body;
    return oc_body_contains(
        body, oc_along(p, oc_outward_normal(body, c->slot, s->worker), s->floor), s->worker);
}

/* For a piece that the other surface does not cross. */
static void consider_piece(search *s, candidate *c) {
    const direction *d = c->direction;
    oc_vec center = oc_polygon_center(&c->piece);
    bool counts = is_in_region(s, d, center);
    /* Within the noise of the other surface, the centre's side says nothing of the rest. */
    c->nearest = nearest_within(s, d, center, counts ? INFINITY : s->noise);
    if (c->nearest.distance == INFINITY) return;
    if (s->stops_at_floor && s->region == OC_INSIDE && is_buried_in_own_body(s, c, center)) return;
    if (counts) record(s, d, c->slot, center, c->nearest.distance);
    note_if_flush(s, d, c->slot, center, &c->nearest);
    int corner = 0;
    c->bound = oc_min(c->bound, bound_by_face(d, &c->piece, c->nearest.slot, &corner));
    push(s, c);
}

/* Cuts where the prism over a face of the other ends, if `p` is beyond that. */
static bool cut_at_prism(const search *s, const candidate *c, uint32_t other_slot, oc_vec p,
                         oc_polygon parts[2]) {
    oc_triangle t = oc_body_triangle(c->direction->other, other_slot);
    oc_vec normal = oc_triangle_normal(&t);
    for (int i = 0; i < 3; i++) {
        oc_segment edge = oc_triangle_edge(&t, i);
        oc_plane wall = {edge.start, oc_unit(oc_cross(oc_sub(edge.end, edge.start), normal))};
        if (oc_height(wall, p) > 0 &&
            oc_polygon_cut(&c->piece, wall, THINNEST * threshold(s), parts))
            return true;
    }
    return false;
}

/* Cuts where two surfaces, each taken as flat about its nearest point, are equally far. */
static bool cut_at_ridge(const search *s, const candidate *c, oc_vec center, oc_vec corner,
                         const oc_closest *near_corner, oc_polygon parts[2]) {
    oc_plane first = {c->nearest.point, oc_unit(oc_sub(center, c->nearest.point))};
    oc_plane second = {near_corner->point, oc_unit(oc_sub(corner, near_corner->point))};
    double at_center = oc_height(first, center) - oc_height(second, center);
    double at_corner = oc_height(first, corner) - oc_height(second, corner);
    /* A point on a surface has no direction to it, and faces in one plane have no ridge. */
    double least = THINNEST_AT_RIDGE * threshold(s);
    if (oc_min(c->nearest.distance, near_corner->distance) < oc_max(least, 1024 * s->noise) ||
        !(at_center < 0 && at_corner > least))
        return false;
    oc_plane ridge = {oc_along(center, oc_sub(corner, center), at_center / (at_center - at_corner)),
                      oc_unit(oc_sub(first.normal, second.normal))};
    return oc_polygon_cut(&c->piece, ridge, THINNEST_AT_RIDGE * threshold(s), parts);
}

/* Parts the piece's centre from the corner that sets its bound. Returns false if it is too small.
 */
static bool cut_piece(const search *s, const candidate *c, oc_vec corner,
                      const oc_closest *near_corner, oc_polygon parts[2]) {
    if (c->piece.count == OC_POLYGON_CORNERS) {
        oc_polygon_halve(&c->piece, parts);
        return true;
    }
    oc_vec center = oc_polygon_center(&c->piece);
    if (c->cuts < CLEVER_CUTS || c->cuts % 2) {
        if (cut_at_ridge(s, c, center, corner, near_corner, parts)) return true;
        if (cut_at_prism(s, c, c->nearest.slot, corner, parts)) return true;
        if (cut_at_prism(s, c, near_corner->slot, center, parts)) return true;
    }
    return oc_polygon_cut(&c->piece, oc_polygon_bisector(&c->piece),
                          THINNEST_AT_RIDGE * threshold(s), parts);
}

static void refine_piece(search *s, const candidate *c) {
    const direction *d = c->direction;
    int index = 0;
    bound_by_face(d, &c->piece, c->nearest.slot, &index);
    oc_vec corner = c->piece.corner[index];
    oc_closest nearest = nearest_within(s, d, corner, INFINITY);
    if (nearest.distance == INFINITY) return;
    if (nearest.distance > s->found.distance && is_in_region(s, d, corner))
        record(s, d, c->slot, corner, nearest.distance);
    double bound = oc_min(c->bound, bound_by_face(d, &c->piece, nearest.slot, &index));
    if (bound <= threshold(s)) return;

    oc_polygon parts[2];
    if (!cut_piece(s, c, corner, &nearest, parts)) return;
    for (int i = 0; i < 2; i++)
        consider_piece(s, &(candidate){.bound = bound,
                                       .direction = d,
                                       .slot = c->slot,
                                       .cuts = c->cuts + 1,
                                       .piece = parts[i]});
}

typedef struct {
    search *search;
    const candidate *leaf;
    uint32_t slot;
} face_in_hand;

static bool take_piece(void *context, const oc_polygon *piece) {
    const face_in_hand *f = context;
    consider_piece(f->search, &(candidate){.bound = f->leaf->bound,
                                           .direction = f->leaf->direction,
                                           .slot = f->slot,
                                           .piece = *piece});
    return goes_on(f->search);
}

/* False for a face that is clear of the other's bounds, or that lies within the threshold of one of
 * its faces. */
static bool may_matter(search *s, const direction *d, uint32_t slot) {
    oc_triangle t = oc_body_triangle(d->body, slot);
    if (s->region == OC_INSIDE && !oc_aabbs_overlap(oc_triangle_aabb(&t), d->other->bounds))
        return false;
    oc_polygon whole = oc_polygon_of(&t);
    oc_vec center = oc_polygon_center(&whole);
    oc_closest nearest = nearest_within(s, d, center, threshold(s));
    int corner = 0;
    if (nearest.distance == INFINITY ||
        bound_by_face(d, &whole, nearest.slot, &corner) > threshold(s))
        return true;
    note_if_flush(s, d, slot, center, &nearest);
    return false;
}

static void open_leaf(search *s, const candidate *leaf, oc_slots slots) {
    const direction *d = leaf->direction;
    unsigned wanted = 0;
    for (uint32_t slot = slots.first; slot < slots.end; slot++)
        wanted |= (unsigned)may_matter(s, d, slot) << (slot - slots.first);
    if (wanted) oc_list_chords(d->body, leaf->cell, wanted, d->other, &s->chords, s->worker);
    for (; wanted && goes_on(s); wanted &= wanted - 1) {
        face_in_hand f = {s, leaf, slots.first + oc_lowest_bit(wanted)};
        oc_triangle t = oc_body_triangle(d->body, f.slot);
        oc_cut_along_chords(&t, f.slot, &s->chords, THINNEST * s->floor, take_piece, &f, s->worker);
    }
}

static void consider_cell(search *s, const direction *d, oc_child cell, double bound) {
    const oc_tree *tree = &d->body->mesh->tree;
    oc_aabb box =
        oc_place_child(d->body->mesh, &tree->nodes[cell.node], cell.lane, &d->body->matrix);
    if (s->region == OC_INSIDE && !oc_aabbs_overlap(box, d->other->bounds)) return;
    oc_vec center = oc_aabb_center(box);
    double radius = oc_aabb_diagonal(box) / 2;
    if (is_in_region(s, d, center))
        radius += nearest_within(s, d, center, bound).distance;
    else if (radius <= threshold(s) ||
             oc_is_cell_clear(d->other, &d->relation,
                              oc_child_aabb(&tree->nodes[cell.node], cell.lane), s->worker))
        return;
    push(s, &(candidate){.bound = oc_min(bound, radius), .direction = d, .cell = cell});
}

static void open_cell(search *s, const candidate *c) {
    const oc_tree *tree = &c->direction->body->mesh->tree;
    const oc_node *node = &tree->nodes[c->cell.node];
    uint32_t child = node->child[c->cell.lane];
    if (node->leaf_size[c->cell.lane])
        open_leaf(s, c, oc_child_slots(tree, node, c->cell.lane));
    else
        for (unsigned lane = 0; oc_has_child(&tree->nodes[child], lane); lane++)
            consider_cell(s, c->direction, (oc_child){child, lane}, c->bound);
}

static void start_direction(search *s, direction *d, const oc_body *body, const oc_body *other) {
    *d = (direction){body, other, oc_relate(&body->mesh->tree, &body->matrix, other)};
    push(s, &(candidate){.bound = INFINITY, .direction = d, .cell = OC_ROOT});
}

static void run(search *s) {
    candidate c;
    while (goes_on(s) && oc_heap_pop(&s->candidates, &c, sizeof c) && c.bound > threshold(s))
        (c.piece.count ? refine_piece : open_cell)(s, &c);
    s->found.converged = s->budget > 0;
    oc_list_free(&s->candidates);
    oc_list_free(&s->chords);
}

static search search_of(const oc_body *a, const oc_body *b, oc_region region, double floor,
                        oc_worker *worker) {
    double noise = oc_arithmetic_noise(a, b);
    return (search){.region = region,
                    .floor = oc_max(floor, 4 * noise),
                    .noise = noise,
                    .budget = BUDGET + 4 * (int64_t)(a->mesh->face_count + b->mesh->face_count),
                    .worker = worker};
}

oc_surface_depth oc_deepest_surface_point(const oc_body *a, const oc_body *b, double floor,
                                          oc_worker *worker) {
    search s = search_of(a, b, OC_INSIDE, floor, worker);
    direction directions[2];
    s.sampled = a;
    if (oc_solid_of(b->mesh, worker)) start_direction(&s, &directions[0], a, b);
    if (oc_solid_of(a->mesh, worker)) start_direction(&s, &directions[1], b, a);
    run(&s);
    return s.found;
}

bool oc_extends_beyond(const oc_body *body, const oc_body *other, oc_region region, double distance,
                       oc_worker *worker) {
    search s = search_of(body, other, region, distance, worker);
    s.stops_at_floor = true;
    direction d;
    start_direction(&s, &d, body, other);
    run(&s);
    return s.found.distance > s.floor || !s.found.converged;
}

oc_vec oc_outward_normal(const oc_body *body, uint32_t slot, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec normal = oc_triangle_normal(&t);
    return solid && solid->faces_inward[oc_face_number(body->mesh, slot)] ? oc_negate(normal)
                                                                          : normal;
}
