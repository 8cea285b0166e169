/* One walk of a large tree, shared among threads. */
#pragma once

#include "octree/tree.h"

/* Walks what is under `start`, and appends what it finds to `rows`. */
typedef void oc_portion_task(const void *context, oc_child start, oc_list *rows, oc_worker *worker);

/* Runs `task` on children that together hold each item once, and appends their rows to `rows`.
 * If the tree is small, or the threads are busy with other poses, that is the root alone. */
bool oc_walk_in_portions(const oc_tree *tree, oc_portion_task *task, const void *context,
                         oc_list *rows, size_t row_size, oc_worker *worker);
