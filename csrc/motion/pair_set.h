/* Which pairs a query of a kinematic tree is about. */
#pragma once

#include "motion/kinematic_tree.h"
#include "query/near_bodies.h"

/* Bodies that the tree does not move. Their objects are numbered from `first_object`. */
typedef struct {
    const oc_group *group; /* may be NULL */
    int64_t first_object;
} oc_obstacles;

typedef struct {
    const oc_kinematic_tree *tree;
    oc_obstacles obstacles[2];
    bool has_own_pairs;  /* whether the tree's parts are tested against each other */
    int64_t second_side; /* if over 0, only objects below it are tested, against those from it on */
    const oc_pair_filter *filter;
} oc_pair_set;

/* The pairs of one or two targets in which something moves. The tree has the objects that do, and
 * those of `b` are numbered after those of `a`. If the tree lists its own pairs, there are no
 * others. */
oc_pair_set oc_pairs_in_motion(const oc_kinematic_tree *tree, const oc_target_pairs *pairs);

OC_INLINE bool oc_is_pair_tested(const oc_pair_set *set, int64_t a, int64_t b) {
    return (set->second_side == 0 || (a < set->second_side) != (b < set->second_side)) &&
           !oc_is_ignored(set->filter, a, b);
}
