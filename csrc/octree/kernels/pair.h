/* Two trees walked together. The larger of two parts is opened, and its eight children are tested
 * against the other at once. Each pair that passes is then tested along the 15 axes that can
 * separate two boxes (Gottschalk, Lin and Manocha, "OBBTree", 1996), which are the same for the
 * whole walk. */
#pragma once

#include "octree/kernels/gaps.h"
#include "octree/kernels/traversal.h"

/* A leaf is opened before a node only if it is this much longer, since each of its triangles then
 * walks the node on its own. */
#define LEAF_FIRST_RATIO 3.0f

#define AXIS_GROUPS 2 /* of eight lanes */

typedef struct {
    const oc_pair_probe *probe;
    oc_pair_visitor *visitor;
    float limit;
    lanes3 axes[AXIS_GROUPS];     /* in the shared frame */
    lanes3 radii[2][AXIS_GROUPS]; /* for each tree: what a unit of half size adds along them */
} pair_walk;

/* The rows in which an opened part keeps its children, one to a lane. Triangles use the first nine
 * for their corners. */
enum { CENTER = 0, HALF_SIZE = 3, NORMAL = 6, OFFSET = 9, THICKNESS, SQUARED_SIZE, PAD, ROWS };
enum { CORNER_A = 0, CORNER_B = 3, CORNER_C = 6 };

/* A cell or a triangle. */
typedef struct {
    const oc_pair_side *side;
    const float *column; /* its lane of row 0 */
    uint32_t index;      /* of a node, or a slot */
    unsigned leaf_size;  /* zero for a node */
    bool is_triangle;
    lanes middle[AXIS_GROUPS], radius[AXIS_GROUPS]; /* along the 15 axes */
} part;

OC_INLINE float value_of(const part *p, int row) {
    return p->column[row * OC_LANES];
}

OC_INLINE lanes3 vector_of(const part *p, int row) {
    return (lanes3){v_all(value_of(p, row)), v_all(value_of(p, row + 1)),
                    v_all(value_of(p, row + 2))};
}

OC_INLINE void keep_vectors(float rows[][OC_LANES], lanes3 v) {
    v_store(rows[0], v.x), v_store(rows[1], v.y), v_store(rows[2], v.z);
}

OC_INLINE cells cells_of_part(const part *p) {
    return (cells){p->side,
                   vector_of(p, CENTER),
                   vector_of(p, HALF_SIZE),
                   vector_of(p, NORMAL),
                   v_all(value_of(p, OFFSET)),
                   v_all(value_of(p, THICKNESS))};
}

OC_INLINE triangles triangles_of_part(const part *p) {
    return (triangles){vector_of(p, CORNER_A), vector_of(p, CORNER_B), vector_of(p, CORNER_C)};
}

OC_INLINE cells open_node(const oc_pair_side *side, uint32_t index, float rows[ROWS][OC_LANES]) {
    boxes b = child_boxes(&side->tree->nodes[index]);
    slabs s = child_slabs(&side->tree->slabs[index]);
    lanes3 center = center_of(b);
    lanes middle = v_mul(v_add(s.low, s.high), v_all(0.5f));
    cells c = {side,     to_shared_frame(side, center),           half_size_of(b),
               s.normal, v_sub(middle, v3_dot(s.normal, center)), v_sub(s.high, middle)};
    lanes3 size = v3_mul(c.half_size, v3_all(side->edge_lengths));
    lanes magnitude = v3_largest(v3_add(v3_abs(center), c.half_size));
    keep_vectors(rows + CENTER, c.center);
    keep_vectors(rows + HALF_SIZE, c.half_size);
    keep_vectors(rows + NORMAL, c.normal);
    v_store(rows[OFFSET], c.offset);
    v_store(rows[THICKNESS], c.thickness);
    v_store(rows[SQUARED_SIZE], v3_dot(size, size));
    v_store(rows[PAD], v_madd(magnitude, v_all(side->error_rate), v_all(side->error)));
    return c;
}

OC_INLINE triangles open_leaf(const part *leaf, float rows[ROWS][OC_LANES]) {
    const oc_pair_side *side = leaf->side;
    triangles t = leaf_triangles(oc_leaf_corners(side->tree, leaf->index), leaf->leaf_size);
    t = (triangles){to_shared_frame(side, t.a), to_shared_frame(side, t.b),
                    to_shared_frame(side, t.c)};
    keep_vectors(rows + CORNER_A, t.a);
    keep_vectors(rows + CORNER_B, t.b);
    keep_vectors(rows + CORNER_C, t.c);
    v_store(rows[PAD], v_all(value_of(leaf, PAD)));
    return t;
}

OC_INLINE void measure_along_axes(const pair_walk *w, part *p) {
    for (int i = 0; i < AXIS_GROUPS; i++) {
        if (p->is_triangle) {
            triangles t = triangles_of_part(p);
            slabs extent = extent_along(&t, w->axes[i]);
            p->middle[i] = v_mul(v_add(extent.low, extent.high), v_all(0.5f));
            p->radius[i] = v_sub(extent.high, p->middle[i]);
        } else {
            p->middle[i] = v3_dot(w->axes[i], vector_of(p, CENTER));
            p->radius[i] = v3_dot(w->radii[p->side - w->probe->sides][i], vector_of(p, HALF_SIZE));
        }
    }
}

OC_INLINE bool are_apart_along_axes(const pair_walk *w, const part *a, const part *b) {
    lanes gaps[AXIS_GROUPS];
    for (int i = 0; i < AXIS_GROUPS; i++)
        gaps[i] =
            v_sub(v_abs(v_sub(a->middle[i], b->middle[i])), v_add(a->radius[i], b->radius[i]));
    return v_above(v_max(gaps[0], gaps[1]), v_all(w->limit + value_of(a, PAD) + value_of(b, PAD)));
}

OC_INLINE void read_limit(pair_walk *w) {
    w->limit = rounded_up(w->visitor->limit * w->probe->limit_scale);
}

static bool walk_parts(pair_walk *w, const part *a, const part *b);

/* Goes on with each child of `opened` that may be within the limit of `other`, nearest first. */
OC_INLINE bool walk_children(pair_walk *w, const part *opened, float rows[ROWS][OC_LANES],
                             lanes gaps, const part *other) {
    const oc_node *node = opened->leaf_size ? NULL : &opened->side->tree->nodes[opened->index];
    unsigned left = node ? node->used : first_lanes(opened->leaf_size);
    float keys[OC_LANES];
    gaps = v_sub(gaps, v_add(v_load(rows[PAD]), v_all(value_of(other, PAD))));
    v_store(keys, gaps);
    part child;
    child.side = opened->side, child.is_triangle = !node;
    while ((left &= ~v_above(gaps, v_all(w->limit)))) {
        unsigned lane = take_nearest(keys, &left);
        child.column = &rows[0][lane];
        child.index = node ? node->child[lane] : opened->index + lane;
        child.leaf_size = node ? node->leaf_size[lane] : 0;
        measure_along_axes(w, &child);
        if (!are_apart_along_axes(w, &child, other) && !walk_parts(w, &child, other)) return false;
    }
    return true;
}

static bool walk_node(pair_walk *w, const part *node, const part *other) {
    float rows[ROWS][OC_LANES];
    cells children = open_node(node->side, node->index, rows);
    lanes gaps;
    if (other->is_triangle) {
        triangles t = triangles_of_part(other);
        gaps = gap_to_triangles(&children, &t);
    } else {
        cells c = cells_of_part(other);
        gaps = gap_between_cells(&children, &c);
    }
    return walk_children(w, node, rows, gaps, other);
}

static bool walk_leaf(pair_walk *w, const part *leaf, const part *other) {
    float rows[ROWS][OC_LANES];
    triangles children = open_leaf(leaf, rows);
    lanes gaps;
    if (other->is_triangle) {
        triangles t = triangles_of_part(other);
        gaps = gap_by_faces(&children, &t);
        lanes reach = v_all(w->limit + value_of(leaf, PAD) + value_of(other, PAD));
        if (!(first_lanes(leaf->leaf_size) & ~v_above(gaps, reach))) return true;
        gaps = v_max(gaps, gap_by_edges(&children, &t));
    } else {
        cells c = cells_of_part(other);
        gaps = gap_to_triangles(&c, &children);
    }
    return walk_children(w, leaf, rows, gaps, other);
}

OC_INLINE float urgency(const part *p) {
    if (p->is_triangle) return -1;
    return value_of(p, SQUARED_SIZE) * (p->leaf_size ? 1 : LEAF_FIRST_RATIO * LEAF_FIRST_RATIO);
}

static bool walk_parts(pair_walk *w, const part *a, const part *b) {
    if (!oc_worker_step(w->visitor->worker, 2)) return false;
    if (a->is_triangle && b->is_triangle) {
        bool is_in_order = a->side == &w->probe->sides[0];
        bool goes_on = w->visitor->visit(w->visitor, (is_in_order ? a : b)->index,
                                         (is_in_order ? b : a)->index);
        read_limit(w);
        return goes_on;
    }
    bool opens_b = a->is_triangle || urgency(b) > urgency(a);
    const part *opened = opens_b ? b : a, *other = opens_b ? a : b;
    return opened->leaf_size ? walk_leaf(w, opened, other) : walk_node(w, opened, other);
}

/* The normals of both boxes' faces, and the cross products of their edges. The spare lane takes the
 * line between the origins. */
OC_INLINE void find_axes(pair_walk *w) {
    const oc_pair_side *sides = w->probe->sides;
    float axes[3][AXIS_GROUPS * OC_LANES];
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        for (int i = 0; i < 3; i++) {
            axes[k][i] = sides[0].faces[i][k], axes[k][3 + i] = sides[1].faces[i][k];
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

static bool walk_pair(const oc_pair_probe *probe, oc_pair_visitor *visitor) {
    pair_walk w;
    w.probe = probe, w.visitor = visitor;
    read_limit(&w);
    find_axes(&w);
    float rows[2][ROWS][OC_LANES];
    part starts[2];
    for (int i = 0; i < 2; i++) {
        const oc_pair_side *side = &probe->sides[i];
        const oc_node *node = &side->tree->nodes[side->start.node];
        open_node(side, side->start.node, rows[i]);
        starts[i].side = side, starts[i].is_triangle = false;
        starts[i].column = &rows[i][0][side->start.lane];
        starts[i].index = node->child[side->start.lane];
        starts[i].leaf_size = node->leaf_size[side->start.lane];
        measure_along_axes(&w, &starts[i]);
    }
    return are_apart_along_axes(&w, &starts[0], &starts[1]) ||
           walk_parts(&w, &starts[0], &starts[1]);
}
