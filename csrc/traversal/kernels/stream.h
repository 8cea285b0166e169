/* Stream traversal: many probes through one tree at once.
 *
 * One probe alone spends most of its time waiting: on memory, on its own last step, and on branches
 * that cannot be predicted. Here each takes one step in turn, and those that need the same kind of
 * step take it together, so that the processor overlaps them and has little to predict. */
#pragma once

#include "traversal/kernels/single_probe.h"

#define STACK_SIZE ((OC_STREAM_DEPTH + 2) * OC_WIDTH)

typedef struct {
    uint32_t *top; /* past the last of its tags */
    uint32_t next, next_size;
    float limit;
    const void *probe;
    const oc_walk *walk;
    uint32_t stack[2 * STACK_SIZE]; /* the tags, then their indices */
} stream_entry;

typedef struct {
    size_t count;
    stream_entry *entries[OC_STREAM_SIZE + 1];
} queue;

typedef struct {
    const oc_body *body;
    const oc_tree *tree;
    queue at_nodes, at_leaves, at_faces, choosing;
    stream_entry entries[OC_STREAM_SIZE];
} stream;

/* Takes each probe to the top of its stack. So that no branch depends on the data, each is
 * written to all queues but counted in one, or in none if its walk is over. */
OC_INLINE void choose(stream *s) {
    size_t nodes = 0, leaves = 0, faces = 0;
    for (size_t i = 0, count = s->choosing.count; i < count; i++) {
        stream_entry *p = s->choosing.entries[i];
        const uint32_t *top = --p->top;
        unsigned size = p->next_size = size_in(*top);
        p->next = top[STACK_SIZE];
        s->at_nodes.entries[nodes] = s->at_leaves.entries[leaves] = s->at_faces.entries[faces] = p;
        nodes += size == 0;
        leaves += size - 1 < OC_WIDTH;
        faces += size == FACE_SIZE;
    }
    s->at_nodes.count = nodes;
    s->at_leaves.count = leaves;
    s->at_faces.count = faces;
    s->choosing.count = 0;
}

/* Tests and sorts run in loops of their own, since short loops overlap better than long ones. */

OC_INLINE void open_nodes(stream *s, children_test *test) {
    lanes keys[OC_STREAM_SIZE];
    unsigned missed[OC_STREAM_SIZE];
    size_t count = s->at_nodes.count;
    for (size_t i = 0; i < count; i++) {
        const stream_entry *p = s->at_nodes.entries[i];
        missed[i] = test(p->probe, s->tree, p->next, v_all(p->limit), &keys[i]);
    }
    for (size_t i = 0; i < count; i++) {
        stream_entry *p = s->choosing.entries[s->choosing.count + i] = s->at_nodes.entries[i];
        const oc_node *node = &s->tree->nodes[p->next];
        p->top +=
            stack_children(p->top, p->top + STACK_SIZE, node, 0, node->used & ~missed[i], keys[i]);
    }
    s->choosing.count += count;
}

OC_INLINE void prefetch_leaves(const stream *s) {
    for (size_t i = 0; i < s->at_leaves.count; i++)
        for (int line = 0; line < 5; line++)
            OC_PREFETCH(oc_leaf_corners(s->tree, s->at_leaves.entries[i]->next) + 16 * line);
}

OC_INLINE void open_leaves(stream *s, triangles_test *test) {
    lanes keys[OC_STREAM_SIZE];
    unsigned missed[OC_STREAM_SIZE];
    size_t count = s->at_leaves.count;
    for (size_t i = 0; i < count; i++) {
        const stream_entry *p = s->at_leaves.entries[i];
        prefetch_faces(s->body->mesh, p->next, p->next_size);
        missed[i] = test(p->probe, oc_leaf_corners(s->tree, p->next), p->next_size, v_all(p->limit),
                         &keys[i]);
    }
    for (size_t i = 0; i < count; i++) {
        stream_entry *p = s->choosing.entries[s->choosing.count + i] = s->at_leaves.entries[i];
        p->top += stack_children(p->top, p->top + STACK_SIZE, &faces_of_a_leaf, p->next,
                                 first_lanes(p->next_size) & ~missed[i], keys[i]);
    }
    s->choosing.count += count;
}

OC_INLINE void drop_what_is_past_limit(stream_entry *p) {
    uint32_t *kept = p->stack + 1; /* the end of the walk stays */
    for (const uint32_t *next = kept; next < p->top; next++) {
        uint32_t tag = *next;
        kept[0] = tag;
        kept[STACK_SIZE] = next[STACK_SIZE];
        kept += !(key_in(tag) > p->limit);
    }
    p->top = kept;
}

OC_INLINE void visit_faces(stream *s, bool is_squared, bool *has_ended) {
    const oc_mesh *mesh = s->body->mesh;
    const queue *q = &s->at_faces;
    for (size_t i = 0; i < q->count; i++)
        for (int corner = 0; corner < 3; corner++)
            OC_PREFETCH(&mesh->vertices[mesh->faces[q->entries[i]->next].vertex[corner]]);
    for (size_t i = 0; i < q->count; i++) {
        stream_entry *p = s->choosing.entries[s->choosing.count] = q->entries[i];
        bool goes_on = p->walk->visitor->visit(p->walk->visitor, s->body, p->next);
        has_ended[p - s->entries] = !goes_on;
        s->choosing.count += goes_on;
        p->limit = key_limit(p->walk, is_squared);
    }
    for (size_t i = 0; i < q->count; i++)
        drop_what_is_past_limit(q->entries[i]);
}

/* All walks are of the same body. Probes are `probe_size` bytes apart. */
OC_INLINE void walk_stream(const oc_walk *walks, const char *probes, size_t probe_size,
                           unsigned count, bool *has_ended, children_test *test_children,
                           triangles_test *test_triangles, bool is_squared) {
    stream s;
    s.body = walks->body;
    s.tree = walks->tree;
    s.choosing.count = count;
    for (unsigned i = 0; i < count; i++) {
        stream_entry *p = s.choosing.entries[i] = &s.entries[i];
        has_ended[i] = false;
        p->walk = &walks[i];
        p->probe = probes + i * probe_size;
        p->limit = key_limit(p->walk, is_squared);
        p->stack[0] = tag_of(0, END_SIZE, 0);
        p->stack[STACK_SIZE] = 0;
        p->stack[1] = tag_of(0, s.tree->nodes[0].leaf_size[0], 0);
        p->stack[STACK_SIZE + 1] = s.tree->nodes[0].child[0];
        p->top = p->stack + 2;
    }
    while (s.choosing.count && oc_worker_step(walks->visitor->worker, (int64_t)s.choosing.count)) {
        choose(&s);
        prefetch_leaves(&s);
        open_nodes(&s, test_children);
        open_leaves(&s, test_triangles);
        visit_faces(&s, is_squared, has_ended);
    }
}
