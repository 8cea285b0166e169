/* The walk of one probe through a tree, which each kind of probe inlines with its own two tests. */
#pragma once

#include "base/compress.h"
#include "traversal/kernels/kernels.h"
#include "traversal/kernels/stack.h"

/* Each test gives a key for each lane, and a bit for each that is ruled out. */
typedef unsigned children_test(const void *probe, const oc_tree *tree, uint32_t node, lanes limit,
                               lanes *keys);
typedef unsigned triangles_test(const void *probe, const float *corners, unsigned size, lanes limit,
                                lanes *keys);

OC_INLINE unsigned first_lanes(unsigned count) {
    return (1u << count) - 1;
}

OC_INLINE float key_limit(const oc_walk *walk, bool is_squared) {
    double limit = walk->visitor->limit * walk->limit_scale + walk->limit_offset;
    return oc_rounded_up(is_squared ? limit * limit : limit);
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
                          bool is_squared, uint32_t first, unsigned size, float *limit) {
    oc_visitor *visitor = walk->visitor;
    unsigned remaining = first_lanes(size);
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

OC_INLINE bool walk_tree(const oc_walk *walk, const void *probe, children_test *test_children,
                         triangles_test *test_triangles, bool is_squared) {
    const oc_tree *tree = walk->tree;
    uint32_t tags[(OC_MAX_DEPTH + 1) * OC_WIDTH], indices[(OC_MAX_DEPTH + 1) * OC_WIDTH];
    uint32_t next = tree->nodes[0].child[0], size = tree->nodes[0].leaf_size[0];
    float limit = key_limit(walk, is_squared);
    for (size_t top = 0;; next = indices[top], size = size_in(tags[top])) {
        while (size == 0) {
            const oc_node *node = &tree->nodes[next];
            lanes keys;
            unsigned kept = node->used & ~test_children(probe, tree, next, v_all(limit), &keys);
            if (kept == 0 || kept & (kept - 1)) {
                if (kept) top += stack_children(tags + top, indices + top, node, 0, kept, keys);
                break;
            }
            next = node->child[oc_lowest_bit(kept)];
            size = node->leaf_size[oc_lowest_bit(kept)];
        }
        if (size && !visit_leaf(walk, probe, test_triangles, is_squared, next, size, &limit))
            return false;
        do {
            if (top == 0) return true;
        } while (key_in(tags[--top]) > limit);
    }
}

/* For a visitor that wants all within a fixed limit. A node's leaves are tested together. Each
 * item's key is put in `key` before its visit. */
OC_INLINE bool walk_tree_unsorted(const oc_walk *walk, const void *probe, float *key,
                                  children_test *test_children, triangles_test *test_triangles) {
    const oc_tree *tree = walk->tree;
    uint32_t stack[(OC_MAX_DEPTH + 2) * OC_WIDTH];
    lanes limit = v_all(key_limit(walk, false)), keys;
    stack[0] = tree->nodes[0].leaves ? 0 : tree->nodes[0].child[0];
    for (size_t top = 1; top;) {
        const oc_node *node = &tree->nodes[stack[--top]];
        unsigned kept = node->used & ~test_children(probe, tree, stack[top], limit, &keys);
        top += oc_compress(stack + top, node->child, kept & ~node->leaves);
        float item_keys[OC_WIDTH * OC_WIDTH];
        uint32_t leaf_lanes[OC_WIDTH * OC_WIDTH], places[OC_WIDTH * OC_WIDTH];
        size_t count = 0;
        for (unsigned leaves = kept & node->leaves; leaves; leaves &= leaves - 1) {
            unsigned lane = oc_lowest_bit(leaves), size = node->leaf_size[lane];
            unsigned near = first_lanes(size);
            if (walk->body) prefetch_faces(walk->body->mesh, node->child[lane], size);
            keys = v_all(0);
            if (tree->corners)
                near &= ~test_triangles(probe, oc_leaf_corners(tree, node->child[lane]), size,
                                        limit, &keys);
            v_store(item_keys + lane * OC_WIDTH, keys);
            oc_fill_lanes(leaf_lanes + count, lane);
            count += oc_compress(places + count, faces_of_a_leaf.child, near);
        }
        for (size_t i = 0; i < count; i++) {
            *key = item_keys[leaf_lanes[i] * OC_WIDTH + places[i]];
            if (!walk->visitor->visit(walk->visitor, walk->body,
                                      node->child[leaf_lanes[i]] + places[i]))
                return false;
        }
        if (!oc_worker_step(walk->visitor->worker, 8)) return false;
    }
    return true;
}
