/* Branch and bound, over the cells of the body's tree and then over convex pieces of its faces.
 *
 * A face is first cut where the other surface crosses it, so that each piece is in the region or
 * not. The distance to any one triangle is convex, so a piece's corners bound it; and that bound is
 * tight once the piece is nearest to one triangle. So pieces are cut where the nearest triangle
 * changes, and a whole mating face costs no more than the triangles that it lies on.
 *
 * Two solids may be deeper in each other behind their faces than on them. The deepest point has a
 * nearest point on one of the skins that is inside the other solid, and this search meets every
 * such place. So each cell or piece that it is done with starts an ascent, if one could gain there.
 */
#include "depth/surface_depth.h"

#include "base/heap.h"
#include "depth/chords.h"
#include "depth/clear_cell.h"
#include "depth/interior.h"
#include "depth/pieces.h"
#include "depth/shifted_faces.h"
#include "depth/skin.h"
#include "depth/tolerance.h"
#include "mesh/bounds.h"
#include "solid/shells.h"

#define ACCURACY 1.005

/* The surfaces are searched down to this part of a depth that was found behind them. Where they are
 * as deep, their point is the one to give, since its depth is exact. */
#define SURFACE_PREFERENCE 0.98

/* A point behind the faces replaces one on them only if it is deeper by more than rounding. */
#define WORTHWHILE (1 + 0x1p-30)

/* Queries of the trees: a few seconds' worth, and some more for each face. */
#define BUDGET 2000000
#define BUDGET_PER_FACE 32

/* Fewer ascents than this may have missed a top, as between coarse meshes. */
#define FEW_SEEDS 40

#define OUTSIDE_SAMPLES 16

/* Chords do not cut off a piece that is thinner than this part of the floor. */
#define THINNEST (1.0 / 64)

/* One body's surface against the other body. */
typedef struct {
    const oc_body *body, *other;
    oc_relation relation;
} direction;

/* A cell or a piece that may hold a farther point, or have one behind it. */
typedef struct {
    double bound;
    const direction *direction;
    oc_child cell; /* if the piece has no corners */
    oc_vec center; /* of the cell, or of one around it. If that is in the region, the piece has its
                      nearest point */
    uint32_t slot;
    oc_piece piece;
} candidate;

typedef struct {
    oc_region region;
    double floor, tolerance, noise;
    double negligible; /* a depth that may be overlooked where it is costly to resolve */
    double ceiling;    /* no depth is greater */
    bool stops_at_floor, looks_behind;
    int64_t budget;
    oc_list candidates, chords;
    double farthest;
    oc_face_point farthest_at;
    oc_ascent ascent;
    oc_seeds seeds;
    oc_worker *worker;
} search;

/* The least distance that is worth finding next. The accuracy never steps over the tolerance. */
static double next_goal(const search *s, double found) {
    double goal = found * ACCURACY;
    if (found <= s->tolerance) goal = oc_min(goal, s->tolerance + 4 * s->noise);
    return oc_max(goal, s->floor);
}

/* A candidate whose bound is no greater than this is pruned. */
static double threshold(const search *s) {
    return oc_max(next_goal(s, s->farthest), SURFACE_PREFERENCE * s->ascent.best.depth);
}

static double goal_behind(const search *s) {
    return next_goal(s, oc_max(s->farthest, s->ascent.best.depth));
}

static bool may_gain_behind(const search *s) {
    return s->looks_behind && goal_behind(s) < s->ceiling;
}

static bool has_budget(const search *s) {
    return s->budget > s->ascent.queries;
}

static bool goes_on(const search *s) {
    return has_budget(s) && s->worker->status == OC_OK && s->farthest < s->ceiling - s->noise &&
           !(s->stops_at_floor && s->farthest > s->floor);
}

static bool is_in_region(search *s, const direction *d, oc_vec p) {
    s->budget--;
    return oc_body_contains(d->other, p, s->worker) == (s->region == OC_INSIDE);
}

static oc_closest nearest_within(search *s, const oc_body *body, oc_vec p, double max_distance) {
    s->budget--;
    return oc_closest_on_skin(body, p, max_distance, s->worker);
}

static void record(search *s, const direction *d, uint32_t slot, oc_vec p, double distance) {
    if (distance <= s->farthest || distance <= s->noise) return;
    s->farthest = distance;
    s->farthest_at = (oc_face_point){d->body, slot, p};
}

static oc_aabb placed_cell(const oc_body *body, oc_child cell) {
    return oc_place_child(body->mesh, &body->mesh->tree.nodes[cell.node], cell.lane, &body->matrix);
}

static void look_behind(search *s, const direction *d, oc_face_point at, const oc_closest *nearest,
                        double bound, double extent) {
    double goal = goal_behind(s);
    if (oc_may_be_deeper_behind(at, d->other, nearest, bound, goal, s->worker) &&
        oc_ascend_behind(&s->ascent, at, extent, goal, 2 * s->floor))
        oc_add_seed(&s->seeds, at);
}

static void look_behind_cell(search *s, const candidate *c) {
    const direction *d = c->direction;
    oc_aabb box = placed_cell(d->body, c->cell);
    double radius = oc_aabb_diagonal(box) / 2;
    if (oc_is_near_seed(&s->seeds, d->body, oc_aabb_center(box), radius, goal_behind(s))) return;
    oc_closest own = nearest_within(s, d->body, oc_aabb_center(box), radius + s->noise);
    if (own.distance == INFINITY) return;
    oc_closest nearest = nearest_within(s, d->other, own.point, INFINITY);
    if (nearest.distance == INFINITY) return;
    if (nearest.distance <= s->floor || is_in_region(s, d, own.point))
        look_behind(s, d, (oc_face_point){d->body, own.slot, own.point}, &nearest, c->bound,
                    radius);
    else if (oc_body_contains(d->body, nearest.point, s->worker))
        look_behind(s, &(direction){.body = d->other, .other = d->body},
                    (oc_face_point){d->other, nearest.slot, nearest.point}, &own, c->bound, radius);
}

/* For a candidate that has no farther point on it. */
static void prune(search *s, const candidate *c) {
    if (!may_gain_behind(s)) return;
    const direction *d = c->direction;
    const oc_polygon *polygon = &c->piece.polygon;
    if (polygon->count == 0) {
        look_behind_cell(s, c);
        return;
    }
    oc_face_point at = {d->body, c->slot, oc_polygon_center(polygon)};
    oc_plane skin = {c->piece.nearest.point,
                     oc_outward_normal(d->other, c->piece.nearest.slot, s->worker)};
    double extent = 0, depth = c->piece.nearest.distance;
    for (int i = 0; i < polygon->count; i++) {
        extent = oc_max(extent, oc_length(oc_sub(polygon->corner[i], at.point)));
        depth = oc_max(depth, -oc_height(skin, polygon->corner[i]));
    }
    if (!oc_is_near_seed(&s->seeds, d->body, at.point, extent, goal_behind(s)))
        look_behind(s, d, at, &c->piece.nearest, oc_min(depth, c->bound), extent);
}

/* Pruning waits for the end where it starts an ascent, since a higher goal makes most needless. */
static void push(search *s, const candidate *c) {
    if ((s->looks_behind || c->bound > threshold(s)) && !oc_heap_push(&s->candidates, c, sizeof *c))
        oc_worker_needs(s->worker, NULL);
}

/* Whether the face has its own solid on both sides, as where the shells of one mesh overlap. */
static bool is_buried_in_own_body(search *s, const candidate *c, oc_vec p) {
    const oc_body *body = c->direction->body;
    return oc_body_contains(
        body, oc_along(p, oc_outward_normal(body, c->slot, s->worker), s->floor), s->worker);
}

/* For a piece that the other surface does not cross. `nearest` is that of its centre, if it is
 * known. */
static void consider_piece(search *s, candidate *c, const oc_closest *nearest) {
    const direction *d = c->direction;
    oc_piece *piece = &c->piece;
    oc_vec center = oc_polygon_center(&piece->polygon);
    bool counts = is_in_region(s, d, center);
    /* Within the noise of the other surface, the centre's side says nothing of the rest. */
    piece->nearest =
        nearest ? *nearest : nearest_within(s, d->other, center, counts ? INFINITY : s->noise);
    if (piece->nearest.distance == INFINITY || (!counts && piece->nearest.distance > s->noise))
        return;
    if (s->stops_at_floor && s->region == OC_INSIDE && is_buried_in_own_body(s, c, center)) return;
    if (counts) record(s, d, c->slot, center, piece->nearest.distance);
    c->bound = oc_min(c->bound,
                      oc_farthest_from_face(&piece->polygon, d->other, piece->nearest.slot, NULL));
    push(s, c);
}

static void refine_piece(search *s, candidate *c) {
    const direction *d = c->direction;
    const oc_piece *piece = &c->piece;
    int index = 0;
    oc_farthest_from_face(&piece->polygon, d->other, piece->nearest.slot, &index);
    oc_vec corner = piece->polygon.corner[index];
    oc_closest nearest = nearest_within(s, d->other, corner, INFINITY);
    if (nearest.distance == INFINITY) return;
    if (nearest.distance > s->farthest && is_in_region(s, d, corner))
        record(s, d, c->slot, corner, nearest.distance);
    c->bound =
        oc_min(c->bound, oc_farthest_from_face(&piece->polygon, d->other, nearest.slot, NULL));

    oc_polygon parts[2];
    if (c->bound <= threshold(s)) {
        push(s, c);
    } else if (oc_cut_piece(piece, d->other, corner, &nearest, threshold(s), s->noise, parts)) {
        for (int i = 0; i < 2; i++)
            consider_piece(s,
                           &(candidate){.bound = c->bound,
                                        .direction = d,
                                        .slot = c->slot,
                                        .piece = {.polygon = parts[i], .cuts = piece->cuts + 1}},
                           NULL);
    }
}

typedef struct {
    search *search;
    const candidate *leaf;
    uint32_t slot;
    oc_vec center;
    const oc_closest *nearest; /* to the centre, if that is within the threshold */
} face_in_hand;

static bool take_piece(void *context, const oc_polygon *polygon) {
    const face_in_hand *f = context;
    bool is_whole = oc_equal(oc_polygon_center(polygon), f->center);
    consider_piece(f->search,
                   &(candidate){.bound = f->leaf->bound,
                                .direction = f->leaf->direction,
                                .slot = f->slot,
                                .piece = {.polygon = *polygon}},
                   is_whole && f->nearest->distance < INFINITY ? f->nearest : NULL);
    return goes_on(f->search);
}

static double farthest_corner(const oc_triangle *t, oc_vec q) {
    oc_vec a = oc_sub(t->a, q), b = oc_sub(t->b, q), c = oc_sub(t->c, q);
    return sqrt(oc_max(oc_max(oc_dot(a, a), oc_dot(b, b)), oc_dot(c, c)));
}

/* False for a face that is clear of the other's bounds, or that lies within the threshold of one of
 * its faces. For any other it gives what is nearest to its centre, within the threshold. */
static bool may_matter(search *s, const candidate *leaf, uint32_t slot, oc_closest *nearest) {
    const direction *d = leaf->direction;
    oc_triangle t = oc_body_triangle(d->body, slot);
    if (s->region == OC_INSIDE && !oc_aabbs_overlap(oc_triangle_aabb(&t), d->other->bounds))
        return false;
    candidate whole = {.direction = d, .slot = slot, .piece = {.polygon = oc_polygon_of(&t)}};
    oc_piece *piece = &whole.piece;
    piece->nearest = leaf->piece.nearest;
    whole.bound =
        piece->nearest.distance < INFINITY ? farthest_corner(&t, piece->nearest.point) : INFINITY;
    if (whole.bound > threshold(s)) {
        *nearest = nearest_within(s, d->other, oc_polygon_center(&piece->polygon), threshold(s));
        if (nearest->distance == INFINITY) return true;
        piece->nearest = *nearest;
        whole.bound = oc_farthest_from_face(&piece->polygon, d->other, nearest->slot, NULL);
        if (whole.bound > threshold(s)) return true;
    }
    prune(s, &whole);
    return false;
}

static void open_leaf(search *s, const candidate *leaf, oc_slots slots) {
    const direction *d = leaf->direction;
    unsigned wanted = 0;
    oc_closest nearest[OC_WIDTH];
    for (uint32_t slot = slots.first; slot < slots.end; slot++)
        wanted |= (unsigned)may_matter(s, leaf, slot, &nearest[slot - slots.first])
                  << (slot - slots.first);
    double most =
        oc_min(threshold(s) + s->negligible, s->farthest <= s->tolerance ? s->tolerance : INFINITY);
    oc_shift shift = {threshold(s), most, s->region == OC_OUTSIDE};
    wanted &= ~oc_faces_freed_by_shift(d->body, leaf->cell, wanted, d->other, shift, s->worker);
    if (wanted) oc_list_chords(d->body, leaf->cell, wanted, d->other, &s->chords, s->worker);
    for (; wanted && goes_on(s); wanted &= wanted - 1) {
        face_in_hand f = {s, leaf, slots.first + oc_lowest_bit(wanted),
                          .nearest = &nearest[oc_lowest_bit(wanted)]};
        oc_triangle t = oc_body_triangle(d->body, f.slot);
        oc_polygon whole = oc_polygon_of(&t);
        f.center = oc_polygon_center(&whole);
        if (!oc_cut_along_chords(&t, f.slot, &s->chords, THINNEST * s->floor, take_piece, &f,
                                 s->worker) &&
            goes_on(s))
            s->budget = 0;
    }
}

/* The greatest distance from anything in the cell to `q`. */
static double farthest_in_cell(const oc_body *body, oc_child cell, oc_aabb box, oc_vec q) {
    const oc_tree *tree = &body->mesh->tree;
    const oc_node *node = &tree->nodes[cell.node];
    if (!node->leaf_size[cell.lane])
        return oc_length(oc_add(oc_abs(oc_sub(oc_aabb_center(box), q)), oc_aabb_half_size(box)));
    double farthest = 0;
    oc_slots slots = oc_child_slots(tree, node, cell.lane);
    for (uint32_t slot = slots.first; slot < slots.end; slot++) {
        oc_triangle t = oc_body_triangle(body, slot);
        farthest = oc_max(farthest, farthest_corner(&t, q));
    }
    return farthest;
}

static void consider_cell(search *s, const candidate *parent, oc_child cell) {
    const direction *d = parent->direction;
    oc_aabb box = placed_cell(d->body, cell);
    if (s->region == OC_INSIDE && !oc_aabbs_overlap(box, d->other->bounds)) return;
    candidate c = *parent;
    c.cell = cell;
    oc_closest *nearest = &c.piece.nearest;
    bool has_nearest = nearest->distance < INFINITY;
    if (has_nearest)
        c.bound = oc_min(c.bound, farthest_in_cell(d->body, cell, box, nearest->point));
    if (c.bound <= threshold(s)) {
        push(s, &c);
        return;
    }

    oc_vec center = oc_aabb_center(box);
    double radius = oc_aabb_diagonal(box) / 2;
    if ((has_nearest && oc_length(oc_sub(center, c.center)) < nearest->distance) ||
        is_in_region(s, d, center)) {
        c.center = center;
        *nearest = nearest_within(s, d->other, center, INFINITY);
        if (nearest->distance < INFINITY)
            c.bound = oc_min(c.bound, farthest_in_cell(d->body, cell, box, nearest->point));
        /* An early ascent raises the threshold, which spares the surfaces a fine search. */
        if (s->looks_behind && s->ascent.best.depth < 0 && nearest->distance > threshold(s) &&
            oc_body_contains(d->body, center, s->worker))
            oc_ascend(&s->ascent, center, goal_behind(s), radius, true);
    } else if ((!s->looks_behind && radius <= threshold(s)) ||
               oc_is_cell_clear(d->other, &d->relation,
                                oc_child_aabb(&d->body->mesh->tree.nodes[cell.node], cell.lane),
                                s->worker)) {
        return;
    } else {
        c.bound = oc_min(c.bound, radius);
    }
    push(s, &c);
}

static void open_cell(search *s, candidate *c) {
    const oc_tree *tree = &c->direction->body->mesh->tree;
    const oc_node *node = &tree->nodes[c->cell.node];
    uint32_t child = node->child[c->cell.lane];
    if (node->leaf_size[c->cell.lane])
        open_leaf(s, c, oc_child_slots(tree, node, c->cell.lane));
    else
        for (unsigned lane = 0; oc_has_child(&tree->nodes[child], lane); lane++)
            consider_cell(s, c, (oc_child){child, lane});
}

static void start_direction(search *s, direction *d, const oc_body *body, const oc_body *other) {
    *d = (direction){body, other, oc_relate(&body->mesh->tree, &body->matrix, other)};
    push(s, &(candidate){.bound = INFINITY,
                         .direction = d,
                         .cell = OC_ROOT,
                         .piece.nearest.distance = INFINITY});
}

static void run(search *s) {
    candidate c;
    while (goes_on(s) && oc_heap_pop(&s->candidates, &c, sizeof c)) {
        if (c.bound > threshold(s))
            (c.piece.polygon.count ? refine_piece : open_cell)(s, &c);
        else if (may_gain_behind(s))
            prune(s, &c);
        else
            break;
    }
    oc_list_free(&s->candidates);
    oc_list_free(&s->chords);
}

static void start_search(search *s, const oc_body *a, const oc_body *b, oc_region region,
                         double floor, oc_worker *worker) {
    double noise = oc_arithmetic_noise(a, b);
    *s = (search){.region = region,
                  .floor = oc_max(floor, 4 * noise),
                  .noise = noise,
                  .ceiling = INFINITY,
                  .budget = BUDGET +
                            BUDGET_PER_FACE * (int64_t)(a->mesh->face_count + b->mesh->face_count),
                  .worker = worker};
    oc_ascent_start(&s->ascent, a, b, worker);
}

oc_deepest oc_find_deepest_point(const oc_body *a, const oc_body *b, double floor, double ceiling,
                                 double tolerance, oc_worker *worker) {
    search s;
    start_search(&s, a, b, OC_INSIDE, floor, worker);
    bool is_a_solid = oc_solid_of(a->mesh, worker), is_b_solid = oc_solid_of(b->mesh, worker);
    s.tolerance = tolerance;
    s.ceiling = ceiling;
    s.negligible = 0.75 * oc_negligible_length(a, b, worker);
    s.looks_behind = is_a_solid && is_b_solid;
    direction directions[2];
    if (is_b_solid) start_direction(&s, &directions[0], a, b);
    if (is_a_solid) start_direction(&s, &directions[1], b, a);
    run(&s);

    if (may_gain_behind(&s) && s.seeds.count < FEW_SEEDS &&
        s.ascent.best.depth > SURFACE_PREFERENCE * s.farthest)
        oc_ascend_around_best(&s.ascent);

    oc_deepest found = {s.farthest, s.farthest_at.point, has_budget(&s)};
    if (s.ascent.best.depth <= oc_max(s.farthest * WORTHWHILE, s.noise)) return found;

    oc_polish_ascent(&s.ascent);
    return (oc_deepest){s.ascent.best.depth, s.ascent.best.point, found.converged};
}

/* Settles most pairs that overlap before any search. */
static bool has_sample_outside(search *s, const direction *d) {
    size_t count = d->body->mesh->face_count;
    for (size_t slot = 0; slot < count; slot += 1 + count / OUTSIDE_SAMPLES) {
        oc_vec p = oc_body_triangle(d->body, (uint32_t)slot).a;
        if (is_in_region(s, d, p) && nearest_within(s, d->other, p, s->floor).distance == INFINITY)
            return true;
    }
    return false;
}

bool oc_extends_beyond(const oc_body *body, const oc_body *other, oc_region region, double distance,
                       oc_worker *worker) {
    search s;
    start_search(&s, body, other, region, distance, worker);
    s.stops_at_floor = true;
    direction d = {.body = body, .other = other};
    if (region == OC_OUTSIDE && has_sample_outside(&s, &d)) return true;
    start_direction(&s, &d, body, other);
    run(&s);
    return s.farthest > s.floor || !has_budget(&s);
}
