/* Most faces near a face of the same mesh are its neighbours, which touch it, so no tighter bound
 * culls much more than boxes do. The walk of two trees, with its slabs and separating axes, is kept
 * for leaves whose boxes prove crowded, as among long slanted faces. */
#include "traversal/self_pairs.h"

#include "base/lanes.h"
#include "traversal/two_trees.h"

/* A leaf is crowded if its box meets more leaves or nodes, or its faces' boxes more faces. */
enum { MOST_LEAVES = 48, MOST_NODES = 96, MOST_PAIRS = 384 };

typedef struct {
    lanes3 low, high;
} boxes;

typedef struct {
    boxes faces;
    uint32_t first_slot;
    unsigned used; /* a bit for each lane that holds a face */
} near_leaf;

/* The leaves whose boxes meet that of one leaf, from its slots on. It is the first of them. */
typedef struct {
    const oc_tree *tree;
    boxes box; /* in every lane */
    oc_slots slots;
    unsigned leaf_count, node_count;
    near_leaf leaves[MOST_LEAVES];
} neighbourhood;

OC_INLINE unsigned overlapping(const boxes *a, const boxes *b) {
    return ~v_above(v3_largest(v3_max(v3_sub(a->low, b->high), v3_sub(b->low, a->high))), v_all(0));
}

OC_INLINE boxes box_in_lane(const oc_node *node, unsigned lane) {
    const float (*low)[OC_WIDTH] = node->low, (*high)[OC_WIDTH] = node->high;
    return (boxes){{v_all(low[0][lane]), v_all(low[1][lane]), v_all(low[2][lane])},
                   {v_all(high[0][lane]), v_all(high[1][lane]), v_all(high[2][lane])}};
}

OC_INLINE unsigned children_near(const neighbourhood *n, const oc_node *node) {
    boxes children = {v3_load(node->low[0], OC_WIDTH), v3_load(node->high[0], OC_WIDTH)};
    return overlapping(&n->box, &children) & node->used;
}

/* The faces' boxes are widened as the tree's are. Of the 16 roundings in OC_FLOAT_ERROR, one goes
 * to a corner's conversion to float32 and one to the widening. */
static void add_leaf(neighbourhood *n, oc_slots slots) {
    unsigned size = slots.end - slots.first;
    const float *corners = oc_leaf_corners(n->tree, slots.first);
    lanes3 a = v3_load(corners, size), b = v3_load(corners + 3 * size, size),
           c = v3_load(corners + 6 * size, size);
    lanes3 low = v3_min(v3_min(a, b), c), high = v3_max(v3_max(a, b), c);
    lanes magnitude = v3_largest(v3_max(v3_abs(low), v3_abs(high)));
    lanes margin = v_madd(magnitude, v_all(OC_FLOAT_ERROR), v_all(OC_FLOAT_FLOOR));
    lanes3 pad = {margin, margin, margin};
    n->leaves[n->leaf_count++] =
        (near_leaf){{v3_sub(low, pad), v3_add(high, pad)}, slots.first, (1u << size) - 1};
}

/* Returns false if the leaf is crowded. */
static bool gather_leaves(neighbourhood *n, const oc_node *node) {
    if (n->node_count++ == MOST_NODES) return false;
    for (unsigned left = children_near(n, node); left; left &= left - 1) {
        unsigned lane = oc_lowest_bit(left);
        oc_slots slots = oc_child_slots(n->tree, node, lane);
        if (slots.end <= n->slots.end) continue;
        if (!node->leaf_size[lane]) {
            if (!gather_leaves(n, &n->tree->nodes[node->child[lane]])) return false;
        } else {
            if (n->leaf_count == MOST_LEAVES) return false;
            add_leaf(n, slots);
        }
    }
    return true;
}

typedef struct {
    unsigned count;
    uint32_t slots[MOST_PAIRS + OC_WIDTH][2];
} pair_buffer;

/* Returns false if the leaf is crowded. */
static bool gather_pairs(const neighbourhood *n, pair_buffer *pairs) {
    oc_node own; /* only its bounds are set */
    const boxes *faces = &n->leaves[0].faces;
    v_store(own.low[0], faces->low.x);
    v_store(own.low[1], faces->low.y);
    v_store(own.low[2], faces->low.z);
    v_store(own.high[0], faces->high.x);
    v_store(own.high[1], faces->high.y);
    v_store(own.high[2], faces->high.z);
    unsigned count = 0;
    for (unsigned lane = 0; lane < n->slots.end - n->slots.first; lane++) {
        boxes box = box_in_lane(&own, lane);
        for (unsigned i = 0; i < n->leaf_count; i++) {
            const near_leaf *leaf = &n->leaves[i];
            unsigned left = overlapping(&box, &leaf->faces) & leaf->used;
            if (i == 0) left &= ~1u << lane;
            for (; left; left &= left - 1) {
                pairs->slots[count][0] = n->slots.first + lane;
                pairs->slots[count++][1] = leaf->first_slot + oc_lowest_bit(left);
            }
            if (count > MOST_PAIRS) return false;
        }
    }
    pairs->count = count;
    return true;
}

/* Goes down to the leaf, and walks it against each subtree of later slots beside the way. */
static bool walk_crowded(const neighbourhood *n, const oc_body *body, oc_child leaf, uint32_t index,
                         oc_pair_visitor *visitor) {
    const oc_node *node = &n->tree->nodes[index];
    for (unsigned left = children_near(n, node); left; left &= left - 1) {
        unsigned lane = oc_lowest_bit(left);
        oc_slots slots = oc_child_slots(n->tree, node, lane);
        if (slots.end <= n->slots.end) continue;
        bool goes_on = slots.first < n->slots.end
                           ? walk_crowded(n, body, leaf, node->child[lane], visitor)
                           : oc_walk_pair_from(body, leaf, body, (oc_child){index, lane}, visitor);
        if (!goes_on) return false;
    }
    return true;
}

bool oc_walk_self_pairs(const oc_body *body, oc_child leaf, oc_pair_visitor *visitor) {
    const oc_tree *tree = &body->mesh->tree;
    const oc_node *parent = &tree->nodes[leaf.node];
    neighbourhood n;
    n.tree = tree;
    n.box = box_in_lane(parent, leaf.lane);
    n.slots = oc_child_slots(tree, parent, leaf.lane);
    n.leaf_count = n.node_count = 0;
    add_leaf(&n, n.slots);

    pair_buffer pairs;
    bool is_crowded = !gather_leaves(&n, tree->nodes) || !gather_pairs(&n, &pairs);
    if (is_crowded) {
        n.leaf_count = 1;
        gather_pairs(&n, &pairs);
    }
    for (unsigned i = 0; i < pairs.count; i++)
        if (!oc_worker_step(visitor->worker, 1) ||
            !visitor->visit(visitor, pairs.slots[i][0], pairs.slots[i][1]))
            return false;
    return oc_worker_step(visitor->worker, n.node_count) &&
           (!is_crowded || walk_crowded(&n, body, leaf, 0, visitor));
}
