#include "octree/build.h"

#include "base/memory.h"

/* Below this depth runs are simply halved, which ends any input within OC_MAX_DEPTH. */
#define FREELY_CUT_DEPTH 26

/* The cuts within one node are shared among threads from this size on. */
#define SHARED_RUN_SIZE 8192

/* A node to be: its run, until that is cut into the runs of its children. */
typedef struct {
    oc_run runs[OC_WIDTH];
    unsigned count;
    uint32_t first_child_node;
} draft;

typedef struct {
    const oc_tree_plan *plan;
    oc_tree *tree;
    oc_item *items;
    oc_list drafts;
    int depth;
} builder;

/* One round of cuts within a node. Run i leaves its high side, perhaps empty, in highs[i]. */
typedef struct {
    const builder *b;
    int axis; /* for the regular split; -1 to halve by count */
    oc_run *lows[OC_WIDTH];
    oc_run *highs;
} cut_round;

static uint32_t boundary_of(const cut_round *round, const oc_run *run) {
    const builder *b = round->b;
    uint32_t half = run->first + oc_run_size(run) / 2;
    if (round->axis < 0) return half;
    if (b->plan->split == OC_SPLIT_REGULAR) return oc_cut_at_middle(b->items, run, round->axis);
    uint32_t boundary = oc_cut_by_area(b->items, run, b->plan->leaf_size);
    return boundary == run->first || boundary == run->end ? half : boundary;
}

static void cut_runs(const void *context, oc_chunk chunk, oc_worker *worker) {
    const cut_round *round = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        oc_run *run = round->lows[i];
        round->highs[i].first = round->highs[i].end = 0;
        if (!oc_worker_step(worker, oc_run_size(run))) return;
        uint32_t boundary = boundary_of(round, run);
        if (boundary == run->first || boundary == run->end) continue;
        round->highs[i] = oc_run_of(round->b->items, boundary, run->end);
        *run = oc_run_of(round->b->items, run->first, boundary);
    }
}

/* Picks runs that are too long for a leaf, the largest first, while there are free lanes. With
 * `by_area`, those far smaller than the largest wait, so that the lanes go where they cull most. */
static unsigned pick_runs(draft *d, uint32_t leaf_size, bool by_area, oc_run *picked[OC_WIDTH]) {
    float sizes[OC_WIDTH];
    unsigned count = 0;
    for (unsigned i = 0; i < d->count; i++) {
        if (oc_run_size(&d->runs[i]) <= leaf_size) continue;
        float size = by_area ? oc_run_area(&d->runs[i]) : (float)oc_run_size(&d->runs[i]);
        unsigned place = count++;
        for (; place > 0 && sizes[place - 1] < size; place--) {
            picked[place] = picked[place - 1];
            sizes[place] = sizes[place - 1];
        }
        picked[place] = &d->runs[i];
        sizes[place] = size;
    }
    while (by_area && count > 1 && sizes[count - 1] < 0.6f * sizes[0])
        count--;
    return count < OC_WIDTH - d->count ? count : OC_WIDTH - d->count;
}

/* Returns false if there was nothing left to cut. */
static bool cut_once(const builder *b, draft *d, int axis, oc_worker *worker) {
    oc_run highs[OC_WIDTH];
    cut_round round = {.b = b, .axis = axis, .highs = highs};
    bool by_area = axis >= 0 && b->plan->split == OC_SPLIT_ADAPTIVE;
    unsigned count = pick_runs(d, b->plan->leaf_size, by_area, round.lows);
    if (count > 1 && oc_run_size(round.lows[0]) >= SHARED_RUN_SIZE)
        oc_parallel_for(worker, count, 1, cut_runs, &round, NULL);
    else
        cut_runs(&round, (oc_chunk){0, count, NULL}, worker);
    if (worker->status != OC_OK) return false;
    for (unsigned i = 0; i < count; i++)
        if (oc_run_size(&highs[i])) d->runs[d->count++] = highs[i];
    return count > 0;
}

static void cut_draft(const builder *b, draft *d, oc_worker *worker) {

    if (b->depth <= FREELY_CUT_DEPTH) {
        int rounds = b->plan->split == OC_SPLIT_REGULAR ? 3 : OC_WIDTH;
        for (int i = 0; i < rounds && cut_once(b, d, i % 3, worker); i++) {
        }
    }
    if (d->count == 1)
        while (cut_once(b, d, -1, worker)) {
        }
}

static void cut_drafts(const void *context, oc_chunk chunk, oc_worker *worker) {
    const builder *b = context;
    draft *level = (draft *)b->drafts.items + b->tree->level_start[b->depth];
    for (size_t i = chunk.begin; i < chunk.end && worker->status == OC_OK; i++)
        cut_draft(b, &level[i], worker);
}

static bool add_draft(builder *b, oc_run run, oc_worker *worker) {
    draft *d = OC_APPEND(worker, &b->drafts, draft);
    if (d) {
        d->runs[0] = run;
        d->count = 1;
    }
    return d;
}

/* Gives each run of the last level that is too long for a leaf a draft in the next. */
static bool add_level(builder *b, oc_worker *worker) {
    size_t end = b->drafts.count;
    b->tree->level_start[b->depth + 1] = (uint32_t)end;
    for (size_t i = b->tree->level_start[b->depth]; i < end && oc_worker_step(worker, 4); i++) {
        if (!oc_list_reserve(&b->drafts, OC_WIDTH, sizeof(draft)))
            return oc_worker_needs(worker, NULL);
        draft *parent = (draft *)b->drafts.items + i;
        parent->first_child_node = (uint32_t)b->drafts.count;
        for (unsigned lane = 0; lane < parent->count; lane++)
            if (oc_run_size(&parent->runs[lane]) > b->plan->leaf_size)
                add_draft(b, parent->runs[lane], worker);
    }
    return worker->status == OC_OK && b->drafts.count > end;
}

static void set_bounds(oc_node *node, unsigned lane, const oc_bounds *bounds) {
    double magnitude = 0;
    for (int axis = 0; axis < 3; axis++)
        magnitude = oc_max(magnitude, oc_max(-bounds->low[axis], bounds->high[axis]));
    float margin = (float)magnitude * OC_FLOAT_ERROR + OC_FLOAT_FLOOR;
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis][lane] = bounds->low[axis] - margin;
        node->high[axis][lane] = bounds->high[axis] + margin;
    }
}

static void write_nodes(const void *context, oc_chunk chunk, oc_worker *worker) {
    const builder *b = context;
    for (size_t i = chunk.begin; i < chunk.end && oc_worker_step(worker, 8); i++) {
        const draft *d = (const draft *)b->drafts.items + i;
        oc_node *node = &b->tree->nodes[i];
        *node = (oc_node){.used = (1u << d->count) - 1, .first_slot = d->runs[0].first};
        uint32_t next_node = d->first_child_node;
        for (unsigned lane = 0; lane < d->count; lane++) {
            const oc_run *run = &d->runs[lane];
            bool is_leaf = oc_run_size(run) <= b->plan->leaf_size;
            set_bounds(node, lane, &run->bounds);
            node->child[lane] = is_leaf ? run->first : next_node++;
            node->leaf_size[lane] = is_leaf ? (uint8_t)oc_run_size(run) : 0;
            node->leaves |= (uint32_t)is_leaf << lane;
            if (run->end > node->end_slot) node->end_slot = run->end;
            for (uint32_t slot = run->first; is_leaf && slot < run->end; slot++)
                b->tree->item_in_slot[slot] = oc_item_number(&b->items[slot]);
        }
    }
}

static void make_items(const void *context, oc_chunk chunk, oc_worker *worker) {
    const builder *b = context;
    for (size_t i = chunk.begin; i < chunk.end && oc_worker_step(worker, 1); i++) {
        b->items[i] = b->plan->bounds(b->plan->context, i);
        oc_item_set_number(&b->items[i], (uint32_t)i);
    }
}

static bool build(builder *b, oc_worker *worker) {
    oc_tree *tree = b->tree;
    size_t count = b->plan->count;
    if (!oc_parallel_for(worker, count, 1024, make_items, b, NULL)) return false;
    if (!add_draft(b, oc_run_of(b->items, 0, (uint32_t)count), worker)) return false;
    while (add_level(b, worker)) {
        size_t level_size = b->drafts.count - tree->level_start[++b->depth];
        if (!oc_parallel_for(worker, level_size, 1, cut_drafts, b, NULL)) return false;
    }
    tree->depth = b->depth;
    tree->item_count = count;
    tree->nodes = oc_worker_needs(worker, oc_allocate_aligned(b->drafts.count, sizeof(oc_node)));
    tree->item_in_slot = oc_worker_needs(worker, oc_allocate(count, sizeof(uint32_t)));
    return oc_parallel_for(worker, b->drafts.count, 64, write_nodes, b, NULL);
}

bool oc_tree_build(oc_tree *tree, const oc_tree_plan *plan, oc_worker *worker) {
    if (plan->count == 0) return true;
    builder b = {.plan = plan, .tree = tree};
    b.items = oc_worker_needs(worker, oc_allocate_aligned(plan->count, sizeof(oc_item)));
    bool is_built = b.items && build(&b, worker);
    oc_free_aligned(b.items);
    oc_list_free(&b.drafts);
    return is_built;
}

oc_bounds oc_bounds_in_frame(const oc_tree *tree, oc_aabb box) {
    oc_vec low = oc_to_frame(tree, box.low), high = oc_to_frame(tree, box.high);
    return (oc_bounds){{(float)low.x, (float)low.y, (float)low.z, 0},
                       {(float)high.x, (float)high.y, (float)high.z, 0}};
}
