#include "octree/subtrees.h"

/* Starting all the subtrees takes some 20 microseconds, which a smaller tree would seldom repay. */
#define FEWEST_ITEMS 50000

#define SUBTREE_LEVEL 2

typedef struct {
    oc_subtree_task *task;
    const void *context;
    size_t count;
    oc_child starts[OC_WIDTH * OC_WIDTH];
} subtrees;

static void list_subtrees(subtrees *p, const oc_tree *tree, oc_child child, int level) {
    const oc_node *node = &tree->nodes[child.node];
    if (level == SUBTREE_LEVEL || node->leaf_size[child.lane]) {
        p->starts[p->count++] = child;
        return;
    }
    uint32_t index = node->child[child.lane];
    for (unsigned lane = 0; oc_has_child(&tree->nodes[index], lane); lane++)
        list_subtrees(p, tree, (oc_child){index, lane}, level + 1);
}

static void walk_subtrees(const void *context, oc_chunk chunk, oc_worker *worker) {
    const subtrees *p = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        p->task(p->context, p->starts[i], chunk.rows, worker);
}

bool oc_walk_subtrees(const oc_tree *tree, bool is_only_walk, oc_subtree_task *task,
                      const void *context, oc_list *rows, size_t row_size, oc_worker *worker) {
    if (!is_only_walk || tree->item_count < FEWEST_ITEMS || !oc_worker_can_share(worker)) {
        task(context, OC_ROOT, rows, worker);
        return worker->status == OC_OK;
    }
    subtrees p = {.task = task, .context = context};
    list_subtrees(&p, tree, OC_ROOT, 0);
    return oc_parallel_append(worker, p.count, walk_subtrees, &p, rows, row_size);
}
