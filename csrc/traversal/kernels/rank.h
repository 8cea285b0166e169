/* Finds the two least keys of each probe among the faces of a list of leaves. As in a gather, each
 * loop runs over the items of all probes. */
#pragma once

#include <string.h>

#include "traversal/kernels/face_distance.h"
#include "traversal/kernels/gather.h"

OC_INLINE void measure_listed_leaf(oc_leaf_list *list, bool is_point, size_t number) {
    oc_list_probe *probe = &list->probes[list->leaves.probe[number]];
    uint32_t first_slot = list->leaves.index[number];
    if (probe->budget < 0 || !probe->face_frames) return;
    const oc_leaf_frames *faces = oc_frames_of_leaf(probe->face_frames, first_slot);
    lanes keys = is_point ? point_keys(probe, faces) : segment_keys(probe, faces);
    lanes least = v_load(probe->least);
    float slot_bits; /* only ever copied */
    memcpy(&slot_bits, &first_slot, sizeof slot_bits);
    v_store(probe->leaf_of_least,
            v_select(v_less(keys, least), v_all(slot_bits), v_load(probe->leaf_of_least)));
    v_store(probe->second, v_min(v_load(probe->second), v_max(least, keys)));
    v_store(probe->least, v_min(least, keys));
    v_store(list->keys[number], keys);
    list->previous_leaf[number] = probe->last_leaf;
    probe->last_leaf = (uint16_t)number;
}

/* With no leaf, the keys are infinite and the slot is 0. */
OC_INLINE void merge_lanes(oc_list_probe *probe) {
    lanes least = v_load(probe->least), nearest = v_least(least);
    unsigned lane = oc_lowest_bit(~v_above(least, nearest));
    uint32_t first_slot;
    memcpy(&first_slot, &probe->leaf_of_least[lane], sizeof first_slot);
    probe->nearest_slot = first_slot + lane;
    probe->nearest_key = v_first_lane(nearest);
    lanes others = v_select(v_mask(1u << lane), v_all(INFINITY), least);
    probe->second_key = v_first_lane(v_least(v_min(others, v_load(probe->second))));
}

OC_INLINE void rank_faces(oc_leaf_list *list, bool are_points) {
    oc_list_probe *end = list->probes + list->probe_count;
    for (oc_list_probe *probe = list->probes; probe < end; probe++) {
        v_store(probe->least, v_all(INFINITY));
        v_store(probe->second, v_all(INFINITY));
        v_store(probe->leaf_of_least, v_all(0));
        probe->last_leaf = OC_END_OF_CHAIN;
    }
    gather_leaves(list, are_points);
    for (size_t i = 0, count = list->leaf_count; i < count; i++)
        measure_listed_leaf(list, are_points, i);
    for (oc_list_probe *probe = list->probes; probe < end; probe++)
        merge_lanes(probe);
}

static void rank_for_points(oc_leaf_list *list) {
    rank_faces(list, true);
}

static void rank_for_segments(oc_leaf_list *list) {
    rank_faces(list, false);
}

/* The nearest face goes first, since it mostly lowers the limit below the others. */
static bool visit_ranked(const oc_leaf_list *list, const oc_list_probe *probe,
                         oc_visitor *visitor) {
    if (probe->nearest_key > oc_highest_key(probe, visitor->limit)) return true;
    if (!visitor->visit(visitor, probe->body, probe->nearest_slot)) return false;
    lanes limit = v_all(oc_highest_key(probe, visitor->limit));
    for (size_t i = probe->last_leaf; i != OC_END_OF_CHAIN; i = list->previous_leaf[i]) {
        lanes keys = v_load(list->keys[i]);
        for (unsigned left = first_lanes(OC_LANES); (left &= ~v_above(keys, limit));
             left &= left - 1) {
            uint32_t slot = list->leaves.index[i] + oc_lowest_bit(left);
            if (slot == probe->nearest_slot) continue;
            if (!visitor->visit(visitor, probe->body, slot)) return false;
            limit = v_all(oc_highest_key(probe, visitor->limit));
        }
    }
    return true;
}
