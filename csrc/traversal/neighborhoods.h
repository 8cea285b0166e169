/* The faces near each of a batch of segments, for limits that are small from the start.
 *
 * A walk sorts the children of each node, so that it finds a near face early and can lower its
 * limit. Where few leaves are within the first limit anyway, it is quicker to gather them all
 * unsorted, and measure each of their faces. */
#pragma once

#include "traversal/kernels/leaf_list.h"
#include "traversal/one_tree.h"

typedef struct {
    oc_segment segment;
    double limit;

    /* Once it is ranked: a probe for each body that is near, or NULL if it is to walk. */
    const oc_list_probe *probes, *end;
} oc_neighborhood;

/* Judges a batch by the probes and leaves that a sample of up to OC_STREAM_SIZE shapes needs. */
bool oc_gathering_pays(const oc_group *group, const oc_capsule *sample, size_t count,
                       size_t shapes_per_sample, oc_worker *worker);

/* Memory for oc_rank_neighborhoods, to be freed with oc_free_aligned. NULL if the worker fails. */
oc_leaf_list *oc_new_leaf_list(oc_worker *worker);

/* Finds the nearest face of each body for up to OC_STREAM_SIZE segments, as well as float32 can.
 * What it finds lasts until the list is used again. `are_points` may be true only if all are. */
void oc_rank_neighborhoods(const oc_group *group, oc_neighborhood *neighborhoods, size_t count,
                           bool are_points, oc_leaf_list *list, oc_worker *worker);

/* Counts the bodies that may have a face other than `ignored` within the limit, and gives the probe
 * of one of them. */
OC_INLINE unsigned oc_count_near_bodies(const oc_neighborhood *near, oc_face_id ignored,
                                        const oc_list_probe **one) {
    unsigned count = 0;
    for (const oc_list_probe *probe = near->probes; probe < near->end; probe++) {
        oc_face_id nearest = oc_body_face(probe->body, probe->nearest_slot);
        bool is_other = (nearest.face != ignored.face) | (nearest.object != ignored.object);
        if (!count) *one = probe;
        count +=
            (probe->second_key <= probe->limit) | (is_other & (probe->nearest_key <= probe->limit));
    }
    return count;
}

/* A guess at whether the second key is high enough to prove the nearest face nearest. */
OC_INLINE bool oc_nearest_stands_out(const oc_list_probe *probe) {
    double most = sqrtf(probe->nearest_key) + probe->error;
    return probe->second_key > most * most;
}

/* The proof: true only if no face of the body but the nearest is within `distance`, which may
 * exceed the limit. */
OC_INLINE bool oc_nearest_is_alone(const oc_list_probe *probe, double distance) {
    return probe->second_key > oc_highest_key(probe, distance);
}

/* Gives a visitor, whose limit is no higher, what a walk would. */
OC_INLINE bool oc_visit_neighborhood(const oc_leaf_list *list, const oc_neighborhood *near,
                                     oc_visitor *visitor) {
    for (const oc_list_probe *probe = near->probes; probe < near->end; probe++)
        if (!oc_kernels_in_use->list.visit(list, probe, visitor)) return false;
    return true;
}
