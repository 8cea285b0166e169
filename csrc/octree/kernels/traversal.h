/* The one traversal of a tree, which each kernel inlines with its own two tests. */
#pragma once

#include "octree/kernels/kernels.h"
#include "octree/kernels/shapes.h"

/* Each test gives a key for each lane, and a bit for each that is ruled out. */
typedef unsigned children_test(const void *probe, const oc_tree *tree, uint32_t node, lanes limit,
                               lanes *keys);
typedef unsigned triangles_test(const void *probe, const float *corners, unsigned size, lanes limit,
                                lanes *keys);

/* A child yet to be walked. From the top: its key less the lowest four bits, its leaf size, its
 * index. Keys are not negative, so these sort as their keys do. */
typedef uint64_t pending;

OC_INLINE uint32_t key_bits(float key) {
    uint32_t bits;
    memcpy(&bits, &key, sizeof bits);
    return bits & 0x7ffffff0;
}

OC_INLINE float key_of(uint64_t entry) {
    uint32_t bits = (uint32_t)(entry >> 32) & 0x7ffffff0;
    float key;
    memcpy(&key, &bits, sizeof key);
    return key;
}

OC_INLINE pending pending_child(const oc_node *node, unsigned lane, float key) {
    return (pending)(key_bits(key) | node->leaf_size[lane]) << 32 | node->child[lane];
}

OC_INLINE unsigned leaf_size_of(pending child) {
    return (unsigned)(child >> 32) & 15;
}

OC_INLINE unsigned first_lanes(unsigned count) {
    return (1u << count) - 1;
}

/* Past the range of float32 it is infinite. */
OC_INLINE float rounded_up(double limit) {
    return limit < 0x1p120 ? (float)(limit * (1 + 4 * OC_FLOAT_ERROR)) + TINY : INFINITY;
}

OC_INLINE float key_limit(const oc_walk *walk, bool is_squared) {
    double limit = walk->visitor->limit * walk->limit_scale + walk->limit_offset;
    return rounded_up(is_squared ? limit * limit : limit);
}

/* Takes the lane with the least key out of `remaining`. */
OC_INLINE unsigned take_nearest(const float keys[OC_LANES], unsigned *remaining) {
    unsigned nearest = oc_lowest_bit(*remaining);
    for (unsigned others = *remaining & (*remaining - 1); others; others &= others - 1) {
        unsigned lane = oc_lowest_bit(others);
        nearest = keys[lane] < keys[nearest] ? lane : nearest;
    }
    *remaining ^= 1u << nearest;
    return nearest;
}

OC_INLINE void prefetch_faces(const oc_mesh *mesh, uint32_t first, unsigned size) {
    OC_PREFETCH(&mesh->faces[first]);
    OC_PREFETCH(&mesh->faces[first + size - 1]);
    OC_PREFETCH(&mesh->tree.item_in_slot[first]);
}

OC_INLINE bool visit_leaf(const oc_walk *walk, const void *probe, triangles_test *test,
                          bool is_squared, pending leaf, float *limit) {
    oc_visitor *visitor = walk->visitor;
    uint32_t first = (uint32_t)leaf;
    unsigned size = leaf_size_of(leaf), remaining = first_lanes(size);
    lanes key_lanes = v_all(0);
    if (walk->body) prefetch_faces(walk->body->mesh, first, size);
    if (walk->tree->corners)
        remaining &=
            ~test(probe, oc_leaf_corners(walk->tree, first), size, v_all(*limit), &key_lanes);
    float keys[OC_LANES];
    v_store(keys, key_lanes);
    while (remaining) {
        if (!visitor->visit(visitor, walk->body, first + take_nearest(keys, &remaining)))
            return false;
        *limit = key_limit(walk, is_squared);
        remaining &= ~v_above(key_lanes, v_all(*limit));
    }
    return oc_worker_step(visitor->worker, 2);
}

/* Returns the nearest of the children in `mask`, and stacks the others with the nearest on top. */
OC_INLINE pending sort_children(const oc_node *node, unsigned mask, lanes key_lanes,
                                pending **top) {
    unsigned lane = oc_lowest_bit(mask);
    mask &= mask - 1;
    if (!mask) return pending_child(node, lane, 0);

    float keys[OC_LANES];
    v_store(keys, key_lanes);
    pending nearest = pending_child(node, lane, keys[lane]), *bottom = *top;
    for (; mask; mask &= mask - 1) {
        lane = oc_lowest_bit(mask);
        pending child = pending_child(node, lane, keys[lane]);
        for (pending *place = bottom; place < *top; place++) {
            pending other = *place;
            *place = other > child ? other : child;
            child = other > child ? child : other;
        }
        *(*top)++ = nearest > child ? nearest : child;
        nearest = nearest > child ? child : nearest;
    }
    return nearest;
}

OC_INLINE bool walk_tree(const oc_walk *walk, const void *probe, children_test *test_children,
                         triangles_test *test_triangles, bool is_squared) {
    const oc_tree *tree = walk->tree;
    pending stack[OC_MAX_DEPTH * OC_WIDTH], *top = stack;
    pending next = pending_child(&tree->nodes[0], 0, 0);
    float limit = key_limit(walk, is_squared);
    for (;;) {
        if (leaf_size_of(next)) {
            if (!visit_leaf(walk, probe, test_triangles, is_squared, next, &limit)) return false;
        } else {
            const oc_node *node = &tree->nodes[(uint32_t)next];
            lanes keys;
            unsigned mask =
                node->used & ~test_children(probe, tree, (uint32_t)next, v_all(limit), &keys);
            if (mask) {
                next = sort_children(node, mask, keys, &top);
                continue;
            }
        }
        do {
            if (top == stack) return true;
            next = *--top;
        } while (key_of(next) > limit);
    }
}
