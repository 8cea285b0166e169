/* The certified search for where parts first come within a margin during one step. */
#pragma once

#include "motion/pair_set.h"

typedef struct {
    oc_pair_set pairs;
    double margin, self_margin; /* against the obstacles, and between the tree's own parts */
    double resolution;          /* 0 for 1e-4 of the smaller part's diagonal */

    /* If not NULL, a pair's margin is that of its rank. The two above are then at least those. */
    const double *margin_by_rank;
    const oc_pair_filter *margin_rules;
} oc_sweep_query;

/* Before `time` the gap is proved to be over the margin, and at `time` it is at most the margin
 * plus the resolution, or plus a few placing errors if that is more. Where a part enters a solid by
 * a hole, that gap is to the inside, while `distance` and the points are of the faces. The lower
 * object comes first. */
typedef struct {
    int64_t step;
    bool is_hit;
    double time, distance;
    oc_vec point_a, point_b;
    int64_t object_a, object_b;
} oc_first_contact;

extern const oc_first_contact oc_no_contact;

/* `scratch` is a list of bytes, kept from step to step. */
oc_first_contact oc_find_first_contact(const oc_sweep_query *query, const oc_configuration *start,
                                       const oc_configuration *end, oc_list *scratch,
                                       oc_worker *worker);

/* Appends a row for each pair that moves against each other and is not proved to stay beyond the
 * margin, in the order of their objects. It is a hit, at its first contact, if it is not even
 * proved to stay apart. Otherwise it is the closest approach, to within 1% plus twice the
 * resolution. */
void oc_list_approaches(const oc_sweep_query *query, const oc_configuration *start,
                        const oc_configuration *end, int64_t step, oc_list *rows, oc_list *scratch,
                        oc_worker *worker);

/* The nearest of the pairs that stand still, at time 0, if it is within the margin. */
oc_first_contact oc_find_still_contact(const oc_target_pairs *pairs, double margin,
                                       oc_worker *worker);
