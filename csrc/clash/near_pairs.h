/* The pairs that a clash report must judge: those that are near enough to matter. */
#pragma once

#include "clash/findings.h"
#include "scene/target.h"

typedef struct {
    int64_t pose, a, b;
} oc_near_pair;

typedef struct {
    const oc_target *a, *b; /* the same one, for the pairs within it */
    bool is_one_set;
    oc_check_rules rules;
    double still_rounding; /* set by oc_near_pairs_prepare, if the tolerance depends on it */
} oc_near_pair_query;

void oc_near_pairs_prepare(oc_near_pair_query *query);

/* Appends an oc_near_pair for each, by a and then b. Pose -1 has the pairs that stand still, and
 * any other those in which something moves. A part within the convex hull of a surface that is not
 * closed counts as near it. */
void oc_list_near_pairs(const oc_near_pair_query *query, int64_t pose, oc_list *rows,
                        oc_worker *worker);
