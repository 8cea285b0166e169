/* Fills a list with the leaves that its probes reach.
 *
 * Each loop runs over the items of all probes, and keeps an item by advancing a count. So the
 * processor has next to no branch to guess, and overlaps the work of many probes. */
#pragma once

#include <string.h>

#include "traversal/kernels/leaf_list.h"
#include "traversal/kernels/shapes.h"

/* Appends base + i for each bit i of four, and returns how many. It always writes four numbers. */
OC_INLINE unsigned append_positions(uint16_t *to, unsigned bits, unsigned base) {
    static const uint16_t positions[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    uint64_t four;
    memcpy(&four, positions[bits], sizeof four);
    four += base * UINT64_C(0x0001000100010001);
    memcpy(to, &four, sizeof four);
    return counts[bits];
}

/* By their boxes and their slabs. In the terms of face_distance.h, rounding the probe and finding
 * its end cost 5 u M, and a height 3 u M more. The tree's bounds cover the error of its items. */
OC_INLINE unsigned children_within_limit(const oc_list_probe *probe, bool is_point, uint32_t node) {
    lanes3 start = v3_all(probe->start);
    lanes3 end = is_point ? start : v3_add(start, v3_all(probe->along));
    lanes3 low = is_point ? start : v3_min(start, end);
    lanes3 high = is_point ? start : v3_max(start, end);
    boxes b = child_boxes(&probe->nodes[node]);
    lanes3 gap = v3_max(v3_sub(b.low, high), v3_sub(low, b.high));
    gap = (lanes3){v_positive_part(gap.x), v_positive_part(gap.y), v_positive_part(gap.z)};

    slabs s = child_slabs(&probe->slabs[node]);
    lanes first = v3_dot(s.normal, start), last = is_point ? first : v3_dot(s.normal, end);
    lanes below = v_sub(s.low, is_point ? first : v_max(first, last));
    lanes above = v_sub(is_point ? first : v_min(first, last), s.high);
    lanes off_slab = v_positive_part(v_max(below, above));
    lanes keys = v_max(v3_dot(gap, gap), v_mul(off_slab, off_slab));
    return probe->nodes[node].used & ~v_above(keys, v_all(probe->limit));
}

/* Tests the queued nodes from `first` to `end`, and returns how many children they keep, which is
 * at most `room`. A child is noted as 8 times its parent's place in the queue, plus its lane. */
OC_INLINE size_t test_level(oc_leaf_list *list, bool are_points, size_t first, size_t end,
                            size_t room) {
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        oc_list_probe *probe = list->queue[i].probe;
        unsigned kept = children_within_limit(probe, are_points, list->queue[i].index);
        uint16_t *to = list->children + count;
        unsigned added = append_positions(to, kept & 15, OC_WIDTH * (unsigned)i);
        added += append_positions(to + added, kept >> 4, OC_WIDTH * (unsigned)i + 4);
        probe->budget -= (int)added;
        if (probe->budget >= 0 && count + added <= room)
            count += added;
        else
            probe->budget = -1;
    }
    return count;
}

/* Breadth first. */
OC_INLINE void gather_leaves(oc_leaf_list *list, bool are_points) {
    size_t queued = list->probe_count, listed = 0;
    for (size_t i = 0; i < queued; i++) {
        const oc_node *top = list->probes[i].nodes;
        list->queue[i] = (oc_reached){&list->probes[i], top->leaf_size[0] ? 0 : top->child[0]};
    }
    for (size_t tested = 0; tested < queued;) {
        size_t room = OC_MAX_LISTED - (queued > listed ? queued : listed);
        size_t child_count = test_level(list, are_points, tested, queued, room);
        tested = queued;
        for (size_t i = 0; i < child_count; i++) {
            size_t lane = list->children[i] % OC_WIDTH;
            oc_reached parent = list->queue[list->children[i] / OC_WIDTH];
            const oc_node *node = &parent.probe->nodes[parent.index];
            size_t is_leaf = node->leaf_size[lane] != 0;
            uint32_t child = node->child[lane];
            list->leaves[listed] = (oc_reached){parent.probe, child};
            list->queue[queued] = (oc_reached){parent.probe, child};
            listed += is_leaf;
            queued += 1 - is_leaf;
        }
    }
    list->leaf_count = listed;
}
