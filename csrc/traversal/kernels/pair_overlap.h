/* Two trees walked together, for the triangles that may touch.
 *
 * The larger of two elements is opened, and its eight children are tested against the other at
 * once. Touching needs no lengths, so each test runs in the frame of one of the trees, where that
 * one's boxes lie along the axes. A test is a list of axes that may separate the two. */
#pragma once

#include "traversal/kernels/distance_bounds.h"

typedef struct {
    const oc_overlap_side *sides;
    oc_pair_visitor *visitor;
} overlap_walk;

/* How far a point of one element may be misplaced against another, on each axis of the other's
 * frame. The arguments are their magnitudes. The other is already in that frame, and meets only the
 * roundings of the test, as the offset in two_trees.c does. So it gets the same allowance. */
OC_INLINE lanes pad_between(const oc_overlap_side *side, lanes own, lanes other) {
    return v_madd(own, v_all(side->error_rate),
                  v_madd(other, v_all(4 * OC_FLOAT_ERROR), v_all(side->error)));
}

OC_INLINE lanes pad_along(lanes3 axis, lanes pad) {
    return v_madd(v3_sum(v3_abs(axis)), pad, v_all(TINY));
}

/* In the other tree's frame, and from the point `p` there. */
OC_INLINE triangles in_other_frame(const oc_overlap_side *side, const triangles *t, lanes3 p) {
    lanes3 origin = v3_sub(v3_all(side->origin), p);
    return (triangles){v3_combine_onto(side->edges, t->a, origin),
                       v3_combine_onto(side->edges, t->b, origin),
                       v3_combine_onto(side->edges, t->c, origin)};
}

/* For the cross products of one edge with the three axes: how far a box of `half_size` extends. */
OC_INLINE lanes3 extent_across(lanes3 edge_size, lanes3 half_size) {
    return (lanes3){v_madd(edge_size.y, half_size.z, v_mul(edge_size.z, half_size.y)),
                    v_madd(edge_size.z, half_size.x, v_mul(edge_size.x, half_size.z)),
                    v_madd(edge_size.x, half_size.y, v_mul(edge_size.y, half_size.x))};
}

/* Each test gives those of the lanes in `left` that may touch. */

/* Along the other's axes and normal, and then the cross products of the two boxes' edges
 * (Gottschalk, Lin and Manocha, "OBBTree", 1996). `offset` leads from the other's centre, in its
 * frame. */
OC_INLINE unsigned cells_near_cells(const oc_overlap_side *side, const cells *own,
                                    const cells *other, lanes3 offset, lanes pad, unsigned left) {
    lanes3 extent = v3_combine_onto(side->edge_sizes, own->half_size, other->half_size);
    span across = span_of(own, v3_transform(side->edges, other->normal));
    lanes height = v_add(v_sub(v3_dot(other->normal, offset), other->offset), across.middle);
    lanes slab_gap = v_sub(v_abs(height), v_add(across.radius, other->thickness));
    left &= ~v_above(v_max(v3_largest(v3_sub(v3_abs(offset), extent)), slab_gap), pad);
    if (!left) return 0;

    lanes3 other_size = padded(other->half_size, pad);
    lanes own_size[3] = {own->half_size.x, own->half_size.y, own->half_size.z}, gap = v_all(0);
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        extent = v3_madd(v3_all(side->face_sizes[next]), own_size[last],
                         v3_madd(v3_all(side->face_sizes[last]), own_size[next],
                                 extent_across(v3_all(side->edge_sizes[i]), other_size)));
        gap = v_max(gap,
                    v3_largest(v3_sub(v3_abs(v3_cross(v3_all(side->edges[i]), offset)), extent)));
    }
    return left & ~v_above(gap, v_all(TINY));
}

/* Along the cross products of an edge with the three axes. */
OC_INLINE lanes gap_past_edge(lanes3 start, lanes3 end, lanes3 opposite, lanes3 half_size) {
    lanes3 edge = v3_sub(end, start), u = v3_cross(edge, start), v = v3_cross(edge, opposite);
    lanes3 nearest = v3_max(v3_min(u, v), v3_negate(v3_max(u, v)));
    return v3_largest(v3_sub(nearest, extent_across(v3_abs(edge), half_size)));
}

OC_INLINE lanes gap_between_extents(slabs extent, span other) {
    return v_sub(v_max(v_sub(extent.low, other.middle), v_sub(other.middle, extent.high)),
                 other.radius);
}

/* The triangles are seen from the cells' centres. The axes are the cells' normals, and those of
 * Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001. */
OC_INLINE unsigned triangles_near_cells(const triangles *t, const cells *c, lanes pad,
                                        unsigned left, lanes *gaps) {
    lanes3 low = v3_min(v3_min(t->a, t->b), t->c), high = v3_max(v3_max(t->a, t->b), t->c);
    *gaps = v_max(v3_largest(v3_sub(v3_max(low, v3_negate(high)), c->half_size)),
                  gap_between_extents(extent_along(t, c->normal), (span){c->offset, c->thickness}));
    left &= ~v_above(*gaps, pad);
    if (!left) return 0;

    lanes3 normal = area_of(t), size = padded(c->half_size, pad);
    left &= ~v_above(gap_between_extents(extent_along(t, normal), span_of(c, normal)),
                     pad_along(normal, pad));
    if (!left) return 0;
    lanes gap = v_max3(gap_past_edge(t->a, t->b, t->c, size), gap_past_edge(t->b, t->c, t->a, size),
                       gap_past_edge(t->c, t->a, t->b, size));
    return left & ~v_above(gap, v_all(TINY));
}

/* Along the cross products of their edges. */
OC_INLINE unsigned are_apart_across_edges(const triangles *s, const triangles *t, lanes pad) {
    lanes3 first[3] = {v3_sub(s->b, s->a), v3_sub(s->c, s->b), v3_sub(s->a, s->c)};
    lanes3 second[3] = {v3_sub(t->b, t->a), v3_sub(t->c, t->b), v3_sub(t->a, t->c)};
    unsigned apart = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            lanes3 axis = v3_cross(first[i], second[j]);
            apart |= v_above(gap_along(s, t, axis), pad_along(axis, pad));
        }
    }
    return apart;
}

OC_INLINE unsigned triangles_near_triangles(const triangles *s, const triangles *t, lanes pad,
                                            unsigned left) {
    lanes3 first = area_of(s), second = area_of(t);
    lanes first_gap = gap_along(s, t, first), first_pad = pad_along(first, pad);
    lanes second_gap = gap_along(s, t, second), second_pad = pad_along(second, pad);
    left &= ~(v_above(first_gap, first_pad) | v_above(second_gap, second_pad));
    if (!left) return 0;
    /* Edges that lie in one plane have no cross product but its normal. */
    if (left &
        (v_above(first_gap, v_negate(first_pad)) | v_above(second_gap, v_negate(second_pad))))
        return left & ~v_above(gap_by_edges(s, t), v_add(pad, pad));
    return left & ~are_apart_across_edges(s, t, pad);
}

static inline bool overlap_elements(const overlap_walk *w, element a, element b);

OC_INLINE bool overlap_children(const overlap_walk *w, element node, row rows[ROWS], unsigned left,
                                lanes order, element other) {
    const oc_node *opened = &w->sides[node.side].base.tree->nodes[node.index];
    float keys[OC_LANES];
    v_store(keys, order);
    while (left) {
        element child = child_of_node(opened, node.side, rows, take_nearest(keys, &left));
        if (!overlap_elements(w, child, other)) return false;
    }
    return true;
}

OC_INLINE cells open_in_own_frame(const oc_overlap_side *side, uint32_t index, row rows[ROWS]) {
    cells children = open_node(&side->base, index, rows);
    keep_vectors(rows + CENTER, children.center);
    return children;
}

/* Children whose centres are nearest go first, which finds a crossing soonest. */
static bool overlap_node_and_cell(const overlap_walk *w, element node, element cell) {
    const oc_overlap_side *side = &w->sides[node.side];
    row rows[ROWS];
    cells children = open_in_own_frame(side, node.index, rows), other = cells_of(cell);
    lanes3 offset =
        v3_combine_onto(side->edges, children.center, v3_sub(v3_all(side->origin), other.center));
    lanes pad = pad_between(side, v_load(rows[MAGNITUDE]), value_of(cell, MAGNITUDE));
    unsigned left = cells_near_cells(side, &children, &other, offset, pad,
                                     side->base.tree->nodes[node.index].used);
    return !left || overlap_children(w, node, rows, left, v3_dot(offset, offset), cell);
}

static bool overlap_node_and_triangle(const overlap_walk *w, element node, element triangle) {
    const oc_overlap_side *side = &w->sides[node.side], *other_side = &w->sides[triangle.side];
    row rows[ROWS];
    cells children = open_in_own_frame(side, node.index, rows);
    triangles own = triangles_of(triangle), t = in_other_frame(other_side, &own, children.center);
    lanes gaps,
        pad = pad_between(other_side, value_of(triangle, MAGNITUDE), v_load(rows[MAGNITUDE]));
    unsigned left =
        triangles_near_cells(&t, &children, pad, side->base.tree->nodes[node.index].used, &gaps);
    return !left || overlap_children(w, node, rows, left, gaps, triangle);
}

static bool overlap_leaf_and_cell(const overlap_walk *w, element leaf, element cell) {
    const oc_overlap_side *side = &w->sides[leaf.side];
    cells other = cells_of(cell);
    triangles own = triangles_in(&side->base, leaf), t = in_other_frame(side, &own, other.center);
    lanes gaps, pad = pad_between(side, value_of(leaf, MAGNITUDE), value_of(cell, MAGNITUDE));
    unsigned left = triangles_near_cells(&t, &other, pad, first_lanes(leaf.leaf_size), &gaps);
    if (!left) return true;

    row rows[ROWS], keys;
    own = triangles_in(&side->base, leaf); /* quicker than keeping them through the test */
    keep_triangles(rows, &own, leaf);
    v_store(keys, gaps);
    while (left)
        if (!overlap_elements(w, child_of_leaf(leaf, rows, take_nearest(keys, &left)), cell))
            return false;
    return true;
}

static bool overlap_leaf_and_triangle(const overlap_walk *w, element leaf, element triangle) {
    const oc_overlap_side *other_side = &w->sides[triangle.side];
    triangles s = triangles_in(&w->sides[leaf.side].base, leaf), own = triangles_of(triangle);
    triangles t = in_other_frame(other_side, &own, (lanes3){v_all(0), v_all(0), v_all(0)});
    lanes pad = pad_between(other_side, value_of(triangle, MAGNITUDE), value_of(leaf, MAGNITUDE));
    unsigned left = triangles_near_triangles(&s, &t, pad, first_lanes(leaf.leaf_size));
    for (; left; left &= left - 1)
        if (!visit_triangles(w->visitor, triangle, leaf.index + oc_lowest_bit(left))) return false;
    return true;
}

/* They are not both triangles. */
static inline bool overlap_elements(const overlap_walk *w, element a, element b) {
    if (!oc_worker_step(w->visitor->worker, 2)) return false;
    bool opens_b = opens_second(a, b);
    element opened = opens_b ? b : a, other = opens_b ? a : b;
    if (is_triangle(other))
        return (opened.leaf_size ? overlap_leaf_and_triangle : overlap_node_and_triangle)(w, opened,
                                                                                          other);
    return (opened.leaf_size ? overlap_leaf_and_cell : overlap_node_and_cell)(w, opened, other);
}

static bool walk_overlap(const oc_overlap_side sides[2], oc_pair_visitor *visitor) {
    row rows[2][ROWS];
    element starts[2];
    for (unsigned i = 0; i < 2; i++) {
        oc_child start = sides[i].base.start;
        open_in_own_frame(&sides[i], start.node, rows[i]);
        starts[i] = child_of_node(&sides[i].base.tree->nodes[start.node], i, rows[i], start.lane);
    }
    return overlap_elements(&(overlap_walk){sides, visitor}, starts[0], starts[1]);
}
