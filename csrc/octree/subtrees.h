/* One walk of a large tree, shared among threads. */
#pragma once

#include "octree/tree.h"

/* Walks what is under `start`, and appends what it finds to `rows`. */
typedef void oc_subtree_task(const void *context, oc_child start, oc_list *rows, oc_worker *worker);

/* Runs `task` on children that together hold each item once, and appends their rows to `rows`.
 * That is the root alone if the tree is small, or the threads are busy with other poses, or the
 * walk is not the only one of its pose: many short walks would not repay the cost of starting
 * subtrees. */
bool oc_walk_subtrees(const oc_tree *tree, bool is_only_walk, oc_subtree_task *task,
                      const void *context, oc_list *rows, size_t row_size, oc_worker *worker);
