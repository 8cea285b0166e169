/* The layout of an octree, over triangles, vertices or placed meshes.
 *
 * A tree is float32. It has a frame of its own, in which its items lie within
 * [-1, 1]^3, so that neither their size nor their place costs precision. Building sorts the items
 * into slots, and every child owns a run of them. */
#pragma once

#include "base/parallel.h"
#include "geometry/matrix.h"

#define OC_WIDTH 8 /* the most children of a node, and the most items of a leaf */
#define OC_MAX_DEPTH 40
#define OC_MAX_ITEMS INT32_MAX

/* Bounds are widened by this part of their magnitude. That covers the rounding of the items to
 * float32, and the share of each kernel's error that grows with the items' coordinates. */
#define OC_FLOAT_ERROR 0x1p-20f

/* Nothing in a tree is resolved more finely, which keeps the kernels clear of underflow. */
#define OC_FLOAT_FLOOR 0x1p-50f

typedef enum { OC_SPLIT_ADAPTIVE, OC_SPLIT_REGULAR } oc_split;

/* Children side by side, in the first lanes. Four cache lines. */
typedef struct {
    float low[3][OC_WIDTH], high[3][OC_WIDTH];
    uint32_t child[OC_WIDTH];    /* a node's index, or a leaf's first slot */
    uint8_t leaf_size[OC_WIDTH]; /* zero for a node */
    uint32_t used;               /* a bit for each lane that holds a child */
    uint32_t leaves;             /* and for each that holds a leaf */
    uint32_t first_slot, end_slot;
    uint32_t padding[2];
} oc_node;

/* One more bound for each child: low <= normal . x <= high. No normal is longer than 1. */
typedef struct {
    float normal[3][OC_WIDTH], low[OC_WIDTH], high[OC_WIDTH];
} oc_slabs;

typedef struct {
    oc_vec origin;  /* a point p stands at axes * (p - origin) * scale */
    oc_linear axes; /* orthonormal, but for rounding */
    double scale;   /* a power of two */

    /* Level by level. Node 0 has the root as its only child, so the root too has bounds. */
    oc_node *nodes;
    int depth;                              /* of the deepest leaf; the root is at 0 */
    uint32_t level_start[OC_MAX_DEPTH + 2]; /* the nodes whose children are at each depth */
    uint32_t *item_in_slot;
    size_t item_count;

    oc_slabs *slabs; /* NULL if the items are meshes */
    float *corners;  /* NULL unless they are triangles */
    float *points;   /* NULL unless they are vertices */
} oc_tree;

OC_INLINE size_t oc_node_count(const oc_tree *tree) {
    return tree->level_start[tree->depth + 1];
}

OC_INLINE bool oc_has_child(const oc_node *node, unsigned lane) {
    return node->used >> lane & 1;
}

typedef struct {
    uint32_t node;
    unsigned lane;
} oc_child;

#define OC_ROOT ((oc_child){0, 0})

/* The slots [first, end) under a child. */
typedef struct {
    uint32_t first, end;
} oc_slots;

OC_INLINE oc_slots oc_child_slots(const oc_tree *tree, const oc_node *node, unsigned lane) {
    uint32_t child = node->child[lane];
    if (node->leaf_size[lane]) return (oc_slots){child, child + node->leaf_size[lane]};
    return (oc_slots){tree->nodes[child].first_slot, tree->nodes[child].end_slot};
}

/* In the tree's frame. */
OC_INLINE oc_aabb oc_child_aabb(const oc_node *node, unsigned lane) {
    return (oc_aabb){oc_xyz(node->low[0][lane], node->low[1][lane], node->low[2][lane]),
                     oc_xyz(node->high[0][lane], node->high[1][lane], node->high[2][lane])};
}

OC_INLINE oc_vec oc_slab_normal(const oc_slabs *slabs, unsigned lane) {
    return oc_xyz(slabs->normal[0][lane], slabs->normal[1][lane], slabs->normal[2][lane]);
}

/* A leaf's corners are nine rows, ax ay az bx ... cz, each of as many floats as it has triangles.
 * Eight floats may be read from the start of any row. */
OC_INLINE float *oc_leaf_corners(const oc_tree *tree, uint32_t first_slot) {
    return tree->corners + 9 * (size_t)first_slot;
}

/* The points are rows of x, y and z by slot, this far apart. Any slot starts eight floats. */
OC_INLINE size_t oc_point_stride(const oc_tree *tree) {
    return tree->item_count + OC_WIDTH;
}

OC_INLINE oc_vec oc_to_frame(const oc_tree *tree, oc_vec p) {
    return oc_scale(oc_apply(&tree->axes, oc_sub(p, tree->origin)), tree->scale);
}

/* `m` for vectors that are given along the tree's axes. */
OC_INLINE oc_linear oc_along_tree_axes(const oc_tree *tree, const oc_linear *m) {
    return (oc_linear){{oc_apply(&tree->axes, m->row[0]), oc_apply(&tree->axes, m->row[1]),
                        oc_apply(&tree->axes, m->row[2])}};
}

/* The map from the tree's frame to the world, where `matrix` places its items. */
oc_matrix oc_frame_placement(const oc_tree *tree, const oc_matrix *matrix);

typedef oc_vec oc_item_point(const void *context, size_t number);

/* An empty tree, with a frame that holds `bounds`. Float32 is finest about the origin, so that is
 * put where most of the items are. */
oc_tree oc_tree_frame(size_t count, oc_item_point *point, const void *context, oc_aabb bounds,
                      const oc_linear *axes);

size_t oc_tree_bytes(const oc_tree *tree);

/* Also safe on a tree that is all zeros or half built. */
void oc_tree_free(oc_tree *tree);
