/* Fills a list with the leaves that its probes reach.
 *
 * One loop runs over the nodes of all probes, and keeps children by advancing a count. So the
 * processor has next to no branch to guess, and overlaps the work of many probes. */
#pragma once

#include "base/compress.h"
#include "traversal/kernels/leaf_list.h"
#include "traversal/kernels/shapes.h"

/* The gap between two ranges, with either sign. The first is one number if `is_point`. */
OC_INLINE lanes gap_to_range(bool is_point, lanes first, lanes last, lanes low, lanes high) {
    if (is_point) return v_sub(v_min(v_max(first, low), high), first);
    return v_positive_part(v_max(v_sub(low, v_max(first, last)), v_sub(v_min(first, last), high)));
}

/* By their boxes and their slabs. In the terms of face_distance.h, rounding the probe and finding
 * its end cost 5 u M, and a height 3 u M more. The tree's bounds cover the error of its items. */
OC_INLINE lanes keys_of_children(const oc_list_probe *probe, bool is_point, const oc_node *node,
                                 const oc_slabs *node_slabs) {
    lanes3 start = v3_all(probe->start);
    lanes3 end = is_point ? start : v3_add(start, v3_all(probe->along));
    boxes b = child_boxes(node);
    lanes3 gap = {gap_to_range(is_point, start.x, end.x, b.low.x, b.high.x),
                  gap_to_range(is_point, start.y, end.y, b.low.y, b.high.y),
                  gap_to_range(is_point, start.z, end.z, b.low.z, b.high.z)};
    slabs s = child_slabs(node_slabs);
    lanes off_slab =
        gap_to_range(is_point, v3_dot(s.normal, start), v3_dot(s.normal, end), s.low, s.high);
    return v_max(v3_dot(gap, gap), v_mul(off_slab, off_slab));
}

/* Returns a bit for each child within the limit. The keys of the rest go into `second`. */
OC_INLINE unsigned cull_children(oc_list_probe *probe, const oc_node *node, lanes keys) {
    unsigned culled = node->used & v_above(keys, v_all(probe->limit));
    v_store(probe->second,
            v_min(v_select(v_mask(culled), keys, v_all(INFINITY)), v_load(probe->second)));
    return node->used ^ culled;
}

OC_INLINE size_t append_children(oc_reached *to, size_t count, uint32_t probe, const oc_node *node,
                                 unsigned children) {
    oc_fill_lanes(to->probe + count, probe);
    return oc_compress(to->index + count, node->child, children);
}

/* Breadth first. */
OC_INLINE void gather_leaves(oc_leaf_list *list, bool are_points) {
    size_t queued = list->probe_count, listed = 0;
    for (size_t i = 0; i < queued; i++) {
        const oc_node *top = list->probes[i].nodes;
        list->queue.probe[i] = (uint32_t)i;
        list->queue.index[i] = top->leaves ? 0 : top->child[0];
    }
    for (size_t i = 0; i < queued; i++) {
        uint32_t number = list->queue.probe[i], index = list->queue.index[i];
        oc_list_probe *probe = &list->probes[number];
        const oc_node *node = &probe->nodes[index];
        unsigned kept = cull_children(
            probe, node, keys_of_children(probe, are_points, node, &probe->slabs[index]));
        unsigned leaves = kept & node->leaves;
        size_t new_leaves = append_children(&list->leaves, listed, number, node, leaves);
        size_t new_nodes = append_children(&list->queue, queued, number, node, kept ^ leaves);
        probe->budget -= (int)(new_leaves + new_nodes);
        if (probe->budget < 0 || listed + queued > OC_MAX_REACHED - OC_WIDTH) {
            probe->budget = -1;
            list->are_all_ranked = false;
            continue;
        }
        listed += new_leaves;
        queued += new_nodes;
    }
    list->leaf_count = listed;
}
