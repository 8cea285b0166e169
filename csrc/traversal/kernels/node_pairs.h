/* What the walks of two trees work on: cells and triangles.
 *
 * A cell is a child's box cut by its slab. To open a node or a leaf is to lay its children out in
 * rows, one to a lane; an element is one such lane. */
#pragma once

#include "traversal/kernels/single_probe.h"

/* A leaf is opened before a node only if it has this much more area, since each of its triangles
 * then walks the node on its own. */
#define LEAF_FIRST_RATIO 3.0f

typedef struct {
    lanes3 center, half_size, normal;
    lanes offset, thickness; /* the slab's middle, from the centre, and half its width */
} cells;

/* Triangles keep their corners where cells keep their three vectors. MAGNITUDE bounds an element's
 * coordinates in its tree's frame. */
enum { CENTER = 0, HALF_SIZE = 3, NORMAL = 6, OFFSET = 9, THICKNESS, AREA, MAGNITUDE, ROWS };
enum { CORNER_A = 0, CORNER_B = 3, CORNER_C = 6 };

typedef float row[OC_LANES];

typedef struct {
    const float *column; /* its lane of row 0 */
    uint32_t index;      /* of a node, or a slot */
    uint8_t leaf_size;   /* zero for a node, and FACE_SIZE for a triangle */
    uint8_t side;        /* which of the two trees it is in */
} element;

OC_INLINE bool is_triangle(element p) {
    return p.leaf_size == FACE_SIZE;
}

OC_INLINE lanes value_of(element p, int row_number) {
    return v_all(p.column[row_number * OC_LANES]);
}

OC_INLINE lanes3 vector_of(element p, int first_row) {
    return (lanes3){value_of(p, first_row), value_of(p, first_row + 1), value_of(p, first_row + 2)};
}

OC_INLINE cells cells_of(element p) {
    return (cells){vector_of(p, CENTER), vector_of(p, HALF_SIZE), vector_of(p, NORMAL),
                   value_of(p, OFFSET), value_of(p, THICKNESS)};
}

OC_INLINE triangles triangles_of(element p) {
    return (triangles){vector_of(p, CORNER_A), vector_of(p, CORNER_B), vector_of(p, CORNER_C)};
}

OC_INLINE void keep_vectors(row *rows, lanes3 v) {
    v_store(rows[0], v.x);
    v_store(rows[1], v.y);
    v_store(rows[2], v.z);
}

/* Gives a node's children in the tree's frame, and keeps all but their centres. */
OC_INLINE cells open_node(const oc_pair_tree *t, uint32_t index, row rows[ROWS]) {
    boxes b = child_boxes(&t->tree->nodes[index]);
    slabs s = child_slabs(&t->tree->slabs[index]);
    lanes middle = v_mul(v_add(s.low, s.high), v_all(0.5f));
    cells c = {center_of(b), half_size_of(b), s.normal,
               v_sub(middle, v3_dot(s.normal, center_of(b))), v_sub(s.high, middle)};
    lanes3 faces = {v_mul(c.half_size.y, c.half_size.z), v_mul(c.half_size.z, c.half_size.x),
                    v_mul(c.half_size.x, c.half_size.y)};
    keep_vectors(rows + HALF_SIZE, c.half_size);
    keep_vectors(rows + NORMAL, c.normal);
    v_store(rows[OFFSET], c.offset);
    v_store(rows[THICKNESS], c.thickness);
    v_store(rows[AREA], v3_dot(faces, v3_all(t->face_areas)));
    v_store(rows[MAGNITUDE],
            v_max(v3_largest(b.high), v_negate(v_min3(b.low.x, b.low.y, b.low.z))));
    return c;
}

OC_INLINE triangles triangles_in(const oc_pair_tree *t, element leaf) {
    return leaf_triangles(oc_leaf_corners(t->tree, leaf.index), leaf.leaf_size);
}

OC_INLINE void keep_triangles(row rows[ROWS], const triangles *t, element leaf) {
    keep_vectors(rows + CORNER_A, t->a);
    keep_vectors(rows + CORNER_B, t->b);
    keep_vectors(rows + CORNER_C, t->c);
    v_store(rows[MAGNITUDE], value_of(leaf, MAGNITUDE));
}

OC_INLINE element child_of_node(const oc_node *node, unsigned side, row rows[ROWS], unsigned lane) {
    return (element){&rows[0][lane], node->child[lane], node->leaf_size[lane], (uint8_t)side};
}

OC_INLINE element child_of_leaf(element leaf, row rows[ROWS], unsigned lane) {
    return (element){&rows[0][lane], leaf.index + lane, FACE_SIZE, leaf.side};
}

/* Of two cells, the one with more of this is opened. By length, a long thin one would be cut into
 * ever more that are just as long. */
OC_INLINE float descent_priority(element cell) {
    return cell.column[AREA * OC_LANES] * (cell.leaf_size ? 1 : LEAF_FIRST_RATIO);
}

/* They are not both triangles. */
OC_INLINE bool opens_second(element first, element second) {
    return is_triangle(first) ||
           (!is_triangle(second) && descent_priority(second) > descent_priority(first));
}

OC_INLINE bool visit_triangles(oc_pair_visitor *visitor, element one, uint32_t slot_of_other) {
    return one.side ? visitor->visit(visitor, slot_of_other, one.index)
                    : visitor->visit(visitor, one.index, slot_of_other);
}

OC_INLINE lanes3 padded(lanes3 half_size, lanes pad) {
    return v3_add(half_size, (lanes3){pad, pad, pad});
}

/* The rows times `v`, and the rows weighted by `v`: a matrix and its transpose. */

OC_INLINE lanes3 v3_transform(const float (*rows)[3], lanes3 v) {
    return (lanes3){v3_dot(v3_all(rows[0]), v), v3_dot(v3_all(rows[1]), v),
                    v3_dot(v3_all(rows[2]), v)};
}

OC_INLINE lanes3 v3_combine(const float (*rows)[3], lanes3 v) {
    return v3_madd(v3_all(rows[0]), v.x,
                   v3_madd(v3_all(rows[1]), v.y, v3_scale(v3_all(rows[2]), v.z)));
}

OC_INLINE lanes3 v3_combine_onto(const float (*rows)[3], lanes3 v, lanes3 sum) {
    return v3_madd(v3_all(rows[0]), v.x,
                   v3_madd(v3_all(rows[1]), v.y, v3_madd(v3_all(rows[2]), v.z, sum)));
}

/* Along some axis, and from a cell's centre. */
typedef struct {
    lanes middle, radius;
} span;

/* The slab bounds the part of the axis that lies along its normal, and the box the rest. Between
 * nearly parallel surfaces little is left. */
OC_INLINE span span_of(const cells *c, lanes3 own_axis) {
    lanes across = v3_dot(own_axis, c->normal);
    lanes by_rest = v3_dot(v3_abs(v3_nmadd(c->normal, across, own_axis)), c->half_size);
    return (span){v_mul(across, c->offset), v_madd(v_abs(across), c->thickness, by_rest)};
}
