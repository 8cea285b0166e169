/* Many probes through one tree at once.
 *
 * One probe alone spends most of its time waiting: on memory, on its own last step, and on branches
 * that cannot be predicted. Here each takes one step in turn, and those that need the same kind of
 * step take it together, so that the processor overlaps them and has little to predict. */
#pragma once

#include "octree/kernels/traversal.h"

/* A face and the end of a walk pose as children, with leaf sizes that no leaf has. */
enum { FACE_SIZE = OC_WIDTH + 1, END_SIZE, NOTHING_SIZE };

typedef struct {
    unsigned count;
    uint16_t probes[OC_FLIGHT_SIZE + 1];
} queue;

/* The children of one node, or the faces of one leaf, that a probe has yet to try. */
typedef struct {
    float keys[OC_LANES]; /* past the limit in the lanes that are not left */
    const oc_node *node;
    uint32_t first; /* added to the node's `child` */
    uint32_t left;  /* a bit for each lane */
} choices;

typedef struct {
    const oc_walk *walks;
    bool is_squared;
    choices *top[OC_FLIGHT_SIZE];
    uint32_t next[OC_FLIGHT_SIZE];
    float limit[OC_FLIGHT_SIZE];
    uint32_t leaf_size[OC_FLIGHT_SIZE];
    queue at_nodes, at_leaves, at_faces, choosing;
    choices stacks[OC_FLIGHT_DEPTH + 3][OC_FLIGHT_SIZE]; /* a probe's stack is one column */
} flight;

static const oc_node faces_of_a_leaf = {.child = {0, 1, 2, 3, 4, 5, 6, 7},
                                        .leaf_size = {FACE_SIZE, FACE_SIZE, FACE_SIZE, FACE_SIZE,
                                                      FACE_SIZE, FACE_SIZE, FACE_SIZE, FACE_SIZE}};
static const oc_node end_of_a_walk = {.leaf_size = {END_SIZE}};

/* Takes each probe to its nearest choice, or up its stack if none is within its limit. Three short
 * loops overlap better than one long one: they find the least keys, take those lanes, and sort the
 * probes into queues. So that no branch depends on the data, a probe with no choice left takes the
 * last lane and masks its size to NOTHING_SIZE, and each is written to all queues but counted in
 * one. */
OC_INLINE void choose(flight *f) {
    unsigned count = f->choosing.count, nearest[OC_FLIGHT_SIZE];
    queue waiting = f->choosing;
    const uint16_t *probes = waiting.probes;
    for (unsigned i = 0; i < count; i++) {
        choices *top = f->top[probes[i]];
        lanes keys = v_load(top->keys);
        top->left &= ~v_above(keys, v_all(f->limit[probes[i]]));
        nearest[i] = ~v_above(keys, v_least(keys));
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned probe = probes[i];
        choices *top = f->top[probe];
        unsigned left = top->left, is_spent = 0u - (left == 0);
        unsigned lane = oc_lowest_bit((nearest[i] & left) | 1u << (OC_LANES - 1));
        f->leaf_size[probe] = (top->node->leaf_size[lane] & ~is_spent) | (NOTHING_SIZE & is_spent);
        f->next[probe] = top->first + top->node->child[lane];
        top->keys[lane] = INFINITY;
        top->left = left &= ~(1u << lane);
        f->top[probe] = top - OC_FLIGHT_SIZE * (size_t)(left == 0);
    }
    unsigned nodes = 0, leaves = 0, faces = 0, again = 0;
    for (unsigned i = 0; i < count; i++) {
        uint16_t probe = probes[i];
        unsigned size = f->leaf_size[probe];
        f->at_nodes.probes[nodes] = f->at_leaves.probes[leaves] = probe;
        f->at_faces.probes[faces] = f->choosing.probes[again] = probe;
        nodes += size == 0, leaves += size - 1 < OC_WIDTH;
        faces += size == FACE_SIZE, again += size == NOTHING_SIZE;
    }
    f->at_nodes.count = nodes, f->at_leaves.count = leaves;
    f->at_faces.count = faces, f->choosing.count = again;
}

OC_INLINE void stack_choices(flight *f, unsigned probe, lanes keys, const oc_node *node,
                             uint32_t first, unsigned left) {
    choices *added = f->top[probe] + OC_FLIGHT_SIZE;
    v_store(added->keys, v_select(v_mask(left), keys, v_all(INFINITY)));
    added->node = node, added->first = first, added->left = left;
    f->top[probe] += OC_FLIGHT_SIZE * (size_t)(left != 0);
}

OC_INLINE void visit_faces(flight *f, bool *has_ended) {
    const oc_mesh *mesh = f->walks->body->mesh;
    const queue *q = &f->at_faces;
    for (unsigned i = 0; i < q->count; i++)
        for (int corner = 0; corner < 3; corner++)
            OC_PREFETCH(&mesh->vertices[mesh->faces[f->next[q->probes[i]]].vertex[corner]]);
    for (unsigned i = 0; i < q->count; i++) {
        uint16_t probe = q->probes[i];
        const oc_walk *walk = &f->walks[probe];
        has_ended[probe] = !walk->visitor->visit(walk->visitor, walk->body, f->next[probe]);
        f->limit[probe] = key_limit(walk, f->is_squared);
        f->choosing.probes[f->choosing.count] = probe;
        f->choosing.count += !has_ended[probe];
    }
}

/* All walks are of the same body. Probes are `probe_size` bytes apart. */
OC_INLINE void fly(const oc_walk *walks, const char *probes, size_t probe_size, unsigned count,
                   bool *has_ended, children_test *test_children, triangles_test *test_triangles,
                   bool is_squared) {
    const oc_tree *tree = walks->tree;
    flight f;
    f.walks = walks, f.is_squared = is_squared;
    f.at_nodes.count = f.at_leaves.count = f.at_faces.count = f.choosing.count = 0;
    queue *at_root = tree->nodes[0].leaf_size[0] ? &f.at_leaves : &f.at_nodes;
    at_root->count = count;
    for (unsigned probe = 0; probe < count; probe++) {
        has_ended[probe] = false;
        f.limit[probe] = key_limit(&walks[probe], is_squared);
        f.top[probe] = &f.stacks[0][probe];
        stack_choices(&f, probe, v_all(-INFINITY), &end_of_a_walk, 0, 1);
        f.next[probe] = tree->nodes[0].child[0], f.leaf_size[probe] = tree->nodes[0].leaf_size[0];
        at_root->probes[probe] = (uint16_t)probe;
    }
    do {
        unsigned choosing = f.choosing.count;
        for (unsigned i = 0; i < f.at_leaves.count; i++) {
            const float *corners = oc_leaf_corners(tree, f.next[f.at_leaves.probes[i]]);
            for (int line = 0; line < 5; line++)
                OC_PREFETCH(corners + 16 * line);
        }
        for (unsigned i = 0; i < f.at_nodes.count; i++) {
            unsigned probe = f.choosing.probes[choosing++] = f.at_nodes.probes[i];
            const oc_node *node = &tree->nodes[f.next[probe]];
            lanes keys;
            unsigned missed = test_children(probes + probe * probe_size, tree, f.next[probe],
                                            v_all(f.limit[probe]), &keys);
            stack_choices(&f, probe, keys, node, 0, node->used & ~missed);
        }
        for (unsigned i = 0; i < f.at_leaves.count; i++) {
            unsigned probe = f.choosing.probes[choosing++] = f.at_leaves.probes[i];
            unsigned first = f.next[probe], size = f.leaf_size[probe];
            prefetch_faces(walks->body->mesh, first, size);
            lanes keys;
            unsigned missed =
                test_triangles(probes + probe * probe_size, oc_leaf_corners(tree, first), size,
                               v_all(f.limit[probe]), &keys);
            stack_choices(&f, probe, keys, &faces_of_a_leaf, first, first_lanes(size) & ~missed);
        }
        f.choosing.count = choosing;
        visit_faces(&f, has_ended);
        count = f.choosing.count;
        choose(&f);
    } while (count && oc_worker_step(walks->visitor->worker, count));
}
