/* Seeds are in the order of their slots, so each cell of the inner body's tree owns a run of them.
 * A cell is passed over if it misses the solid's box, or if it is clear of the solid's surface and
 * one of its seeds is outside. So the cost follows the seeds that are close to that surface. */
#include "solid/seeds.h"

#include "geometry/nearest.h"
#include "mesh/bounds.h"
#include "scene/relation.h"
#include "scene/repeats.h"
#include "solid/shells.h"
#include "traversal/one_tree.h"

/* So few seeds are visited sooner than culled. */
#define FEW_SEEDS 8

/* As a part of the solid's diagonal: the distance to a needle may be off by the square root of a
 * rounding. */
#define DISTANCE_ERROR 0x1p-20

/* Indices into the seeds, [first, end). */
typedef struct {
    size_t first, end;
} run;

typedef struct {
    const oc_body *inner, *outer;
    const oc_tree *tree; /* of the inner body */
    const oc_shells *pieces, *solid;
    oc_aabb region;       /* the solid's bounds and the margin, in the inner tree's frame */
    oc_relation to_outer; /* from that frame to the solid's */
    oc_seed_visitor *visitor;
} walk;

static bool is_short(run seeds) {
    return seeds.end - seeds.first <= FEW_SEEDS;
}

static bool visit_run(const walk *w, run seeds) {
    for (size_t i = seeds.first; i < seeds.end; i++)
        OC_PREFETCH(&w->inner->mesh->vertices[w->pieces->seeds[i]]);
    for (size_t i = seeds.first; i < seeds.end; i++)
        if (!oc_worker_step(w->visitor->worker, 1) ||
            !w->visitor->visit(w->visitor, w->pieces->seeds[i]))
            return false;
    return true;
}

/* The first of the seeds whose slot is not before `slot`. */
static size_t first_from(const walk *w, run seeds, uint32_t slot) {
    if (w->inner->mesh->is_cloud) return slot;
    while (seeds.first < seeds.end) {
        size_t middle = seeds.first + (seeds.end - seeds.first) / 2;
        if (w->pieces->seed_slots[middle] < slot)
            seeds.first = middle + 1;
        else
            seeds.end = middle;
    }
    return seeds.first;
}

/* Widens a box in a frame by the frame's own error and by `slack`. A frame that drifts too much
 * rules nothing out. */
static oc_aabb widened(const oc_frame *frame, oc_aabb box, double slack) {
    double error = slack + frame->slack + frame->drift * oc_magnitude(oc_aabb_extent(box));
    return frame->drift < 0.125 && error < INFINITY
               ? oc_aabb_grown(box, 4 * error)
               : (oc_aabb){oc_splat(-INFINITY), oc_splat(INFINITY)};
}

/* Finding the box's centre and half size rounds twice, and growing it once. */
static oc_aabb in_frame(const oc_frame *frame, oc_aabb box) {
    box = oc_aabb_grown(box, 4 * OC_ROUNDING * oc_magnitude(oc_aabb_extent(box)));
    oc_vec center = oc_point_in_frame(frame, oc_aabb_center(box));
    oc_vec half_size = oc_apply_to_size(&frame->to_frame, oc_aabb_half_size(box));
    return widened(frame, oc_aabb_around(center, half_size), 0);
}

/* It has no branches, since most of a walk is spent here. */
static unsigned lanes_in_region(const walk *w, const oc_node *node) {
    oc_vec low = w->region.low, high = w->region.high;
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < OC_WIDTH; lane++)
        lanes |= (unsigned)((node->low[0][lane] <= high.x) & (node->high[0][lane] >= low.x) &
                            (node->low[1][lane] <= high.y) & (node->high[1][lane] >= low.y) &
                            (node->low[2][lane] <= high.z) & (node->high[2][lane] >= low.z))
                 << lane;
    return lanes & node->used;
}

static bool misses_own_box_of_solid(const walk *w, oc_aabb cell) {
    oc_aabb placed = oc_place_aabb(&w->to_outer.map, cell);
    return !oc_aabbs_overlap(widened(&w->outer->frame, placed, w->to_outer.slack),
                             oc_child_aabb(w->outer->mesh->tree.nodes, 0));
}

typedef struct {
    oc_visitor base;
    oc_vec center;
} ball_search;

static bool stop_if_in_ball(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec center = ((ball_search *)self)->center;
    return oc_nearest_to_point(&t, oc_triangle_normal(&t), center).distance > self->limit;
}

/* For a solid without caps, whose winding number changes only at its faces. */
static bool is_clear_and_outside(const walk *w, const oc_node *node, unsigned lane, run seeds) {
    oc_worker *worker = w->visitor->worker;
    oc_aabb box = oc_place_child(w->inner->mesh, node, lane, &w->inner->matrix);
    double radius = oc_aabb_diagonal(box) / 2, size = oc_aabb_diagonal(w->outer->bounds);
    if (radius > size / 4) return false; /* it is seldom clear */
    double error =
        DISTANCE_ERROR * size + 32 * OC_ROUNDING * oc_magnitude(oc_aabb_extent(w->outer->bounds));
    ball_search ball = {{stop_if_in_ball, radius + error, worker}, oc_aabb_center(box)};
    oc_vec seed = oc_body_vertex(w->inner, (size_t)w->pieces->seeds[seeds.first]);
    return oc_walk_near(w->outer, (oc_segment){ball.center, ball.center}, &ball.base) &&
           !oc_body_contains(w->outer, seed, worker);
}

typedef struct {
    unsigned lane;
    run seeds;
} open_child;

/* One seed of each child goes first, which soon ends a search for any that is inside. */
static bool walk_node(const walk *w, const oc_node *node, run all) {
    const oc_closure *closure = &w->solid->closure;
    if (!oc_worker_step(w->visitor->worker, 2)) return false;
    open_child children[OC_WIDTH];
    unsigned count = 0;
    for (unsigned lanes = lanes_in_region(w, node); lanes; lanes &= lanes - 1) {
        unsigned lane = oc_lowest_bit(lanes);
        /* The inside may bulge out of a hole, and so out of the solid's own box. */
        if (!closure->fan_count && misses_own_box_of_solid(w, oc_child_aabb(node, lane))) continue;
        oc_slots slots = oc_child_slots(w->tree, node, lane);
        run seeds = {first_from(w, all, slots.first), first_from(w, all, slots.end)};
        if (seeds.first < seeds.end) children[count++] = (open_child){lane, seeds};
    }
    for (const open_child *c = children; c < children + count; c++)
        if (!is_short(c->seeds) && !visit_run(w, (run){c->seeds.first, c->seeds.first + 1}))
            return false;
    for (const open_child *c = children; c < children + count; c++) {
        if (node->leaf_size[c->lane] || is_short(c->seeds)) {
            if (!visit_run(w, c->seeds)) return false;
        } else if (closure->caps || !is_clear_and_outside(w, node, c->lane, c->seeds)) {
            if (!walk_node(w, &w->tree->nodes[node->child[c->lane]], c->seeds)) return false;
        }
    }
    return true;
}

bool oc_walk_seeds(const oc_body *inner, const oc_body *outer, double margin,
                   oc_seed_visitor *visitor) {
    oc_worker *worker = visitor->worker;
    oc_aabb region = oc_aabb_grown(outer->bounds, margin);
    walk w;
    w.inner = inner;
    w.outer = outer;
    w.visitor = visitor;
    w.solid = oc_aabbs_overlap(inner->bounds, region) ? oc_solid_of(outer->mesh, worker) : NULL;
    w.pieces = w.solid ? oc_shells_of(inner->mesh, worker) : NULL;
    if (!w.pieces) return worker->status == OC_OK;
    run all = {0, w.pieces->seed_count};
    if (is_short(all)) return visit_run(&w, all);
    w.region = in_frame(&inner->frame, region);
    w.to_outer = oc_relate(&inner->mesh->tree, &inner->matrix, outer);
    oc_body room;
    w.tree = &oc_without_repeats(inner, &room, worker)->mesh->tree;
    return walk_node(&w, w.tree->nodes, all) && worker->status == OC_OK;
}
