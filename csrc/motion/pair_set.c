#include "motion/pair_set.h"

oc_pair_set oc_pairs_in_motion(const oc_kinematic_tree *tree, const oc_target_pairs *pairs) {
    oc_pair_set set = {.tree = tree, .filter = pairs->filter};
    int64_t split = (int64_t)pairs->a->object_count;
    set.has_own_pairs = tree->pairs != NULL;
    if (tree->pairs || !tree->part_count || !split) return set;
    bool a_moves = tree->parts[0].object < split;
    bool b_moves = tree->parts[tree->part_count - 1].object >= split;
    if (!pairs->b || b_moves) set.obstacles[0] = (oc_obstacles){&pairs->a->still, 0};
    if (pairs->b && a_moves) set.obstacles[1] = (oc_obstacles){&pairs->b->still, split};
    set.has_own_pairs = !pairs->b || (a_moves && b_moves);
    set.second_side = pairs->b ? split : 0;
    return set;
}
