#include "octree/slabs.h"

#include "base/lanes.h"
#include "base/memory.h"

/* Up to eight vectors, each along a normal and as long as an area. */
typedef struct {
    float at[3][OC_WIDTH];
} areas;

typedef struct {
    oc_tree *tree;
    areas *child_areas; /* by node */
    size_t first_node;  /* of the level in hand */
} fitting;

/* Each vector is first turned to agree with the longest, so that the two sides of a thin wall, or
 * faces of mixed winding, add up and do not cancel. */
static oc_vec aligned_sum(const areas *vectors, unsigned count) {
    oc_vec each[OC_WIDTH], longest = oc_splat(0), sum = oc_splat(0);
    for (unsigned i = 0; i < count; i++) {
        each[i] = oc_xyz(vectors->at[0][i], vectors->at[1][i], vectors->at[2][i]);
        if (oc_dot(each[i], each[i]) > 2 * oc_dot(longest, longest)) longest = each[i];
    }
    for (unsigned i = 0; i < count; i++)
        sum = oc_along(sum, each[i], copysign(1, oc_dot(each[i], longest)));
    return sum;
}

static oc_vec leaf_area(const float *corners, unsigned size) {
    lanes3 a = v3_load(corners, size);
    lanes3 cross = v3_cross(v3_sub(v3_load(corners + 3 * size, size), a),
                            v3_sub(v3_load(corners + 6 * size, size), a));
    areas triangles;
    v_store(triangles.at[0], cross.x);
    v_store(triangles.at[1], cross.y);
    v_store(triangles.at[2], cross.z);
    return aligned_sum(&triangles, size);
}

typedef struct {
    lanes3 normal;
    lanes low, high;
} extent;

static void widen(extent *e, const oc_tree *tree, const oc_node *node, unsigned lane) {
    unsigned size = node->leaf_size[lane];
    if (size == 0) {
        const oc_node *child = &tree->nodes[node->child[lane]];
        for (unsigned inner = 0; oc_has_child(child, inner); inner++)
            widen(e, tree, child, inner);
        return;
    }
    const float *corners = oc_leaf_corners(tree, node->child[lane]);
    lanes a = v3_dot(e->normal, v3_load(corners, size));
    lanes b = v3_dot(e->normal, v3_load(corners + 3 * size, size));
    lanes c = v3_dot(e->normal, v3_load(corners + 6 * size, size));
    lanes is_real = v_first(size);
    e->low = v_min(e->low, v_select(is_real, v_min3(a, b, c), e->low));
    e->high = v_max(e->high, v_select(is_real, v_max3(a, b, c), e->high));
}

oc_vec oc_turn_slab(const oc_tree *tree, oc_child child, oc_vec direction) {
    oc_vec unit = oc_magnitude(direction) > 0 ? oc_unit(direction) : oc_xyz(1, 0, 0);
    for (int axis = 0; axis < 3; axis++)
        tree->slabs[child.node].normal[axis][child.lane] =
            (float)(oc_on_axis(unit, axis) * (1 - 0x1p-23));
    return oc_slab_normal(&tree->slabs[child.node], child.lane);
}

void oc_bound_slab(const oc_tree *tree, oc_child child, double low, double high) {
    double magnitude =
        oc_magnitude(oc_aabb_extent(oc_child_aabb(&tree->nodes[child.node], child.lane)));
    double margin = 2 * OC_FLOAT_ERROR * magnitude + OC_FLOAT_FLOOR;
    tree->slabs[child.node].low[child.lane] = (float)(low - margin);
    tree->slabs[child.node].high[child.lane] = (float)(high + margin);
}

static void fit_slab(const oc_tree *tree, oc_child child, oc_vec area) {
    oc_vec unit = oc_turn_slab(tree, child, area);
    float normal[3] = {(float)unit.x, (float)unit.y, (float)unit.z};
    extent e = {v3_all(normal), v_all(INFINITY), v_all(-INFINITY)};
    widen(&e, tree, &tree->nodes[child.node], child.lane);
    oc_bound_slab(tree, child, v_first_lane(v_least(e.low)),
                  -v_first_lane(v_least(v_sub(v_all(0), e.high))));
}

static void fit_children(const void *context, oc_chunk chunk, oc_worker *worker) {
    const fitting *f = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t index = f->first_node + i / OC_WIDTH;
        unsigned lane = i % OC_WIDTH;
        const oc_node *node = &f->tree->nodes[index];
        oc_vec area = oc_splat(0);
        if (oc_has_child(node, lane)) {
            oc_slots slots = oc_child_slots(f->tree, node, lane);
            if (!oc_worker_step(worker, slots.end - slots.first)) return;
            uint32_t child = node->child[lane];
            area = node->leaf_size[lane]
                       ? leaf_area(oc_leaf_corners(f->tree, child), node->leaf_size[lane])
                       : aligned_sum(&f->child_areas[child], OC_WIDTH);
            fit_slab(f->tree, (oc_child){(uint32_t)index, lane}, area);
        } else {
            oc_slabs *slabs = &f->tree->slabs[index];
            slabs->normal[0][lane] = slabs->normal[1][lane] = slabs->normal[2][lane] = 0;
            slabs->low[lane] = slabs->high[lane] = 0;
        }
        for (int axis = 0; axis < 3; axis++)
            f->child_areas[index].at[axis][lane] = (float)oc_on_axis(area, axis);
    }
}

bool oc_tree_fit_slabs(oc_tree *tree, oc_worker *worker) {
    size_t node_count = oc_node_count(tree);
    tree->slabs = oc_worker_needs(worker, oc_allocate_aligned(node_count, sizeof(oc_slabs)));
    fitting f = {tree, oc_worker_needs(worker, oc_allocate(node_count, sizeof(areas))), 0};
    for (int level = tree->depth; level >= 0; level--) {
        f.first_node = tree->level_start[level];
        size_t lane_count = (tree->level_start[level + 1] - f.first_node) * OC_WIDTH;
        oc_parallel_for(worker, lane_count, level > 2 ? 64 : 1, fit_children, &f, NULL);
    }
    oc_free(f.child_areas);
    return worker->status == OC_OK;
}
