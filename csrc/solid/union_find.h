/* Union-find: disjoint sets of numbers, in which each member is either like its set's root or its
 * opposite. The root is the lowest member. */
#pragma once

#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
    uint32_t parent : 31;
    uint32_t is_opposite : 1;
} oc_link;

/* Each number on its own, in a block from oc_allocate. If the worker fails, it is only fit to free.
 */
static inline oc_link *oc_union_find_create(size_t count, oc_worker *worker) {
    oc_link *links = oc_worker_needs(worker, oc_allocate(count, sizeof *links));
    for (size_t i = 0; links && i < count && oc_worker_pass(worker, i); i++)
        links[i] = (oc_link){(uint32_t)i & INT32_MAX, 0};
    return links;
}

/* The link from a member straight to its root. Halves the path on the way. */
static inline oc_link oc_union_find_root(oc_link *links, uint32_t member) {
    unsigned is_opposite = 0;
    while (links[member].parent != member) {
        oc_link above = links[links[member].parent];
        links[member] = (oc_link){above.parent, links[member].is_opposite ^ above.is_opposite};
        is_opposite ^= links[member].is_opposite;
        member = above.parent;
    }
    return (oc_link){member & INT32_MAX, is_opposite & 1};
}

static inline uint32_t oc_union_find_set(oc_link *links, uint32_t member) {
    return oc_union_find_root(links, member).parent;
}

/* Members that are in one set already stay as they are. */
static inline void oc_union_find_join(oc_link *links, uint32_t first, uint32_t second,
                                      bool are_opposite) {
    oc_link a = oc_union_find_root(links, first), b = oc_union_find_root(links, second);
    unsigned is_opposite = a.is_opposite ^ b.is_opposite ^ are_opposite;
    if (a.parent < b.parent) links[b.parent] = (oc_link){a.parent, is_opposite & 1};
    if (b.parent < a.parent) links[a.parent] = (oc_link){b.parent, is_opposite & 1};
}
