/* The broad phase of a query whose answer no repeat of a pair can change. */
#pragma once

#include "traversal/broad_phase.h"
#include "traversal/pair_filter.h"

/* The pairs between two targets or, if `b` is NULL, within one; less those of a filter, if any. */
typedef struct {
    const oc_target *a, *b;
    const oc_pair_filter *filter;
} oc_target_pairs;

/* As oc_walk_body_pairs, but where AABBs give many pairs for each body it starts again with
 * oriented boxes. So a pair may come more than once, and one whose AABBs alone are near may not
 * come at all. */
bool oc_walk_near_bodies(const oc_target_pairs *pairs, size_t pose, oc_body_pair_visitor *visitor);
