/* Two trees walked together, for the triangles that may be within a limit of each other.
 *
 * The larger of two elements is opened, and its eight children are measured against the other at
 * once. Each pair that passes is then tested along the 15 axes that can separate two boxes
 * (Gottschalk, Lin and Manocha, "OBBTree", 1996), which are the same for the whole walk. */
#pragma once

#include "base/memory.h"
#include "traversal/kernels/distance_bounds.h"
#include "traversal/kernels/tournament.h"

#define AXIS_GROUPS 2 /* of eight lanes */

typedef struct {
    const oc_distance_probe *probe;
    oc_pair_visitor *visitor;
    float limit;
    lanes3 axes[AXIS_GROUPS];     /* in the shared frame */
    lanes3 radii[2][AXIS_GROUPS]; /* for each tree: what a unit of half size adds along them */
} distance_walk;

typedef struct {
    element element;
    float error;
    lanes middle[AXIS_GROUPS], radius[AXIS_GROUPS]; /* along the 15 axes */
} measured;

/* The children of one element of a pair, measured against the other. */
typedef struct {
    row rows[ROWS], gaps, order;
    element opened;
    const measured *other;
    unsigned left; /* a bit for each child that is yet to be tried */
} opening;

OC_INLINE lanes error_at(const oc_distance_side *side, lanes magnitude) {
    return v_madd(magnitude, v_all(side->error_rate), v_all(side->error));
}

OC_INLINE void measure(const distance_walk *w, element p, measured *m) {
    const oc_distance_side *side = &w->probe->sides[p.side];
    m->element = p;
    m->error = p.column[MAGNITUDE * OC_LANES] * side->error_rate + side->error;
    for (int i = 0; i < AXIS_GROUPS; i++) {
        if (is_triangle(p)) {
            triangles t = triangles_of(p);
            slabs extent = extent_along(&t, w->axes[i]);
            m->middle[i] = v_mul(v_add(extent.low, extent.high), v_all(0.5f));
            m->radius[i] = v_sub(extent.high, m->middle[i]);
        } else {
            m->middle[i] = v3_dot(w->axes[i], vector_of(p, CENTER));
            m->radius[i] = v3_dot(w->radii[p.side][i], vector_of(p, HALF_SIZE));
        }
    }
}

OC_INLINE float gap_along_axes(const measured *a, const measured *b) {
    lanes overlaps[AXIS_GROUPS];
    for (int i = 0; i < AXIS_GROUPS; i++)
        overlaps[i] =
            v_sub(v_add(a->radius[i], b->radius[i]), v_abs(v_sub(a->middle[i], b->middle[i])));
    return -v_first_lane(v_least(v_min(overlaps[0], overlaps[1]))) - (a->error + b->error);
}

OC_INLINE placed_cells open_in_shared_frame(const oc_distance_side *side, uint32_t index,
                                            row rows[ROWS]) {
    cells children = open_node(&side->base, index, rows);
    children.center = to_shared_frame(side, children.center);
    keep_vectors(rows + CENTER, children.center);
    return (placed_cells){side, children};
}

OC_INLINE void keep_gaps(const distance_walk *w, opening *o, lanes gaps, unsigned children) {
    lanes error = error_at(&w->probe->sides[o->opened.side], v_load(o->rows[MAGNITUDE]));
    gaps = v_sub(gaps, v_add(error, v_all(o->other->error)));
    v_store(o->gaps, gaps);
    o->left = children & ~v_above(gaps, v_all(w->limit));
}

static void measure_node(const distance_walk *w, opening *o) {
    const oc_distance_side *side = &w->probe->sides[o->opened.side];
    placed_cells children = open_in_shared_frame(side, o->opened.index, o->rows);
    element other = o->other->element;
    lanes gaps;
    if (is_triangle(other)) {
        triangles t = triangles_of(other);
        v_store(o->order, gaps = gap_to_triangles(&children, &t));
    } else {
        placed_cells c = {&w->probe->sides[other.side], cells_of(other)};
        lanes3 offset = v3_sub(c.of_tree.center, children.of_tree.center);
        gaps = gap_between_cells(&children, &c, offset);
        v_store(o->order, v_add(gaps, v3_length(offset)));
    }
    keep_gaps(w, o, gaps, side->base.tree->nodes[o->opened.index].used);
}

static void measure_leaf(const distance_walk *w, opening *o) {
    const oc_distance_side *side = &w->probe->sides[o->opened.side];
    triangles own = triangles_in(&side->base, o->opened);
    triangles children = {to_shared_frame(side, own.a), to_shared_frame(side, own.b),
                          to_shared_frame(side, own.c)};
    keep_triangles(o->rows, &children, o->opened);
    element other = o->other->element;
    unsigned all = first_lanes(o->opened.leaf_size);
    if (is_triangle(other)) {
        triangles t = triangles_of(other);
        lanes by_faces = gap_by_faces(&children, &t);
        keep_gaps(w, o, by_faces, all);
        if (o->left) keep_gaps(w, o, v_max(by_faces, gap_by_edges(&children, &t)), all);
    } else {
        placed_cells c = {&w->probe->sides[other.side], cells_of(other)};
        keep_gaps(w, o, gap_to_triangles(&c, &children), all);
    }
    v_store(o->order, v_load(o->gaps));
}

OC_INLINE bool are_triangles(const measured *a, const measured *b) {
    return is_triangle(a->element) && is_triangle(b->element);
}

/* They are not both triangles. */
OC_INLINE void open_pair(const distance_walk *w, const measured *a, const measured *b, opening *o) {
    bool opens_b = opens_second(a->element, b->element);
    o->opened = (opens_b ? b : a)->element;
    o->other = opens_b ? a : b;
    (o->opened.leaf_size ? measure_leaf : measure_node)(w, o);
}

/* Returns the child's gap along the 15 axes, which may exceed the one that the opening has. */
OC_INLINE float measure_child(const distance_walk *w, opening *o, unsigned lane, measured *child) {
    element p = o->opened;
    measure(w,
            p.leaf_size ? child_of_leaf(p, o->rows, lane)
                        : child_of_node(&w->probe->sides[p.side].base.tree->nodes[p.index], p.side,
                                        o->rows, lane),
            child);
    return gap_along_axes(child, o->other);
}

OC_INLINE void read_limit(distance_walk *w) {
    w->limit = oc_rounded_up(w->visitor->limit * w->probe->limit_scale);
}

static bool go_depth_first(distance_walk *w, const measured *a, const measured *b) {
    if (!oc_worker_step(w->visitor->worker, 2)) return false;
    if (are_triangles(a, b)) {
        bool goes_on = visit_triangles(w->visitor, a->element, b->element.index);
        read_limit(w);
        return goes_on;
    }
    opening o;
    measured child;
    open_pair(w, a, b, &o);
    while ((o.left &= ~v_above(v_load(o.gaps), v_all(w->limit))))
        if (!(measure_child(w, &o, take_nearest(o.order, &o.left), &child) > w->limit) &&
            !go_depth_first(w, &child, o.other))
            return false;
    return true;
}

/* A pair that stays open while nearer ones are tried. */
typedef struct {
    measured child; /* one of the two; the other is in an earlier entry */
    opening opening;
} entry;

/* Entries point to each other, so they cannot move. They come in blocks, since most walks need few,
 * and many allocators go to the system each time for as much as all of them. */
#define ENTRIES_PER_BLOCK 64

typedef struct {
    entry *blocks[TOURNAMENT_SIZE / ENTRIES_PER_BLOCK];
} entries;

OC_INLINE entry *entry_at(const entries *e, size_t place) {
    return &e->blocks[place / ENTRIES_PER_BLOCK][place % ENTRIES_PER_BLOCK];
}

/* Returns NULL, and fails the worker, if memory is exhausted. */
OC_INLINE entry *new_entry(entries *e, size_t place, oc_worker *worker) {
    entry **block = &e->blocks[place / ENTRIES_PER_BLOCK];
    if (!*block)
        *block = oc_worker_needs(worker, oc_allocate_aligned(ENTRIES_PER_BLOCK, sizeof(entry)));
    return *block ? entry_at(e, place) : NULL;
}

/* Gaps under 0 count as 0, and those of children that are done with are infinite. */
OC_INLINE void enter_opening(tournament *t, opening *o, size_t place) {
    lanes gaps = v_load(o->gaps);
    gaps = v_select(v_mask(o->left), v_select(v_less(v_all(0), gaps), gaps, v_all(0)),
                    v_all(INFINITY));
    v_store(o->gaps, gaps);
    enter_key(t, place, v_least(gaps));
}

/* Always goes on with the nearest pair of all. Depth first, a walk settles on many a nearest pair
 * before the true one; it takes over only when the entries run out. */
static bool go_nearest_first(distance_walk *w, const measured *a, const measured *b, entries *e) {
    entry *fresh = new_entry(e, 0, w->visitor->worker);
    if (!fresh) return false;
    tournament t;
    start_tournament(&t);
    open_pair(w, a, b, &fresh->opening);
    enter_opening(&t, &fresh->opening, 0);
    for (size_t count = 1; t.least <= w->limit && t.least < INFINITY;) {
        size_t place = place_of_least(&t);
        if (!(fresh = new_entry(e, count, w->visitor->worker))) return false;
        opening *o = &entry_at(e, place)->opening;
        measured *child = &fresh->child;
        unsigned lane = (unsigned)lane_of_key(o->gaps, t.least);
        float gap = measure_child(w, o, lane, child);
        if (gap > t.least) {
            o->gaps[lane] = gap; /* it waits its turn again */
            enter_opening(&t, o, place);
            continue;
        }
        o->left ^= 1u << lane;
        enter_opening(&t, o, place);
        if (count + 1 == TOURNAMENT_SIZE || are_triangles(child, o->other)) {
            if (!go_depth_first(w, child, o->other)) return false;
            continue;
        }
        open_pair(w, child, o->other, &fresh->opening);
        enter_opening(&t, &fresh->opening, count);
        count += fresh->opening.left != 0;
    }
    return oc_worker_step(w->visitor->worker, TOURNAMENT_SIZE);
}

/* The normals of both boxes' faces, and the cross products of their edges. The spare lane takes the
 * line between the origins. */
OC_INLINE void find_axes(distance_walk *w) {
    const oc_distance_side *sides = w->probe->sides;
    float axes[3][AXIS_GROUPS * OC_LANES];
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        for (int i = 0; i < 3; i++) {
            axes[k][i] = sides[0].faces[i][k];
            axes[k][3 + i] = sides[1].faces[i][k];
            for (int j = 0; j < 3; j++) {
                const float *u = sides[0].edges[i], *v = sides[1].edges[j];
                axes[k][6 + 3 * i + j] = u[next] * v[last] - u[last] * v[next];
            }
        }
        axes[k][15] = sides[1].origin[k] - sides[0].origin[k];
    }
    for (int i = 0; i < AXIS_GROUPS; i++) {
        w->axes[i] = v3_unit(v3_load(&axes[0][i * OC_LANES], AXIS_GROUPS * OC_LANES));
        for (int side = 0; side < 2; side++)
            w->radii[side][i] = v3_abs(v3_transform(sides[side].edges, w->axes[i]));
    }
}

static bool walk_distance(const oc_distance_probe *probe, oc_pair_visitor *visitor) {
    distance_walk w;
    w.probe = probe;
    w.visitor = visitor;
    read_limit(&w);
    find_axes(&w);
    row rows[2][ROWS];
    measured starts[2];
    for (unsigned i = 0; i < 2; i++) {
        const oc_pair_tree *t = &probe->sides[i].base;
        open_in_shared_frame(&probe->sides[i], t->start.node, rows[i]);
        measure(&w, child_of_node(&t->tree->nodes[t->start.node], i, rows[i], t->start.lane),
                &starts[i]);
    }
    if (gap_along_axes(&starts[0], &starts[1]) > w.limit) return true;
    if (!probe->seeks_least) return go_depth_first(&w, &starts[0], &starts[1]);
    entries e = {{NULL}};
    bool goes_on = go_nearest_first(&w, &starts[0], &starts[1], &e);
    for (size_t i = 0; i < TOURNAMENT_SIZE / ENTRIES_PER_BLOCK; i++)
        oc_free_aligned(e.blocks[i]);
    return goes_on;
}
