#include "mesh/vertex_tree.h"

#include "base/memory.h"
#include "octree/build.h"
#include "octree/slabs.h"

#define SAMPLE_SIZE 64

typedef struct {
    oc_derived derived;
    const oc_vec *vertices;
    oc_tree tree;
} vertex_tree;

static oc_vec vertex_of(const void *made, size_t number) {
    return ((const vertex_tree *)made)->vertices[number];
}

static oc_vec point_in_slot(const vertex_tree *made, size_t slot) {
    return oc_to_frame(&made->tree, made->vertices[made->tree.item_in_slot[slot]]);
}

static oc_bounds vertex_bounds(const void *made, size_t number) {
    oc_vec p = vertex_of(made, number);
    return oc_bounds_in_frame(&((const vertex_tree *)made)->tree, (oc_aabb){p, p});
}

/* The direction in which a sample of the vertices spreads least, roughly: a step of inverse
 * iteration on their covariance, by its adjugate. */
static oc_vec flattest_direction(const vertex_tree *made, oc_slots slots, oc_aabb box) {
    uint32_t stride = (slots.end - slots.first) / SAMPLE_SIZE + 1, count = 0;
    double per_size = 1 / oc_magnitude(oc_aabb_half_size(box));
    oc_vec sum = oc_splat(0), spread[3] = {sum, sum, sum};
    for (size_t slot = slots.first; slot < slots.end; slot += stride, count++) {
        oc_vec p = oc_scale(oc_sub(point_in_slot(made, slot), oc_aabb_center(box)), per_size);
        sum = oc_add(sum, p);
        for (int i = 0; i < 3; i++)
            spread[i] = oc_along(spread[i], p, oc_on_axis(p, i));
    }
    for (int i = 0; i < 3; i++)
        spread[i] = oc_along(spread[i], sum, -oc_on_axis(sum, i) / count);
    oc_linear adjugate;
    oc_vec direction = oc_splat(0);
    for (int i = 0; i < 3; i++) {
        adjugate.row[i] = oc_cross(spread[(i + 1) % 3], spread[(i + 2) % 3]);
        if (oc_magnitude(adjugate.row[i]) > oc_magnitude(direction)) direction = adjugate.row[i];
    }
    return oc_apply(&adjugate, direction);
}

static void fit_slabs(const void *context, oc_chunk chunk, oc_worker *worker) {
    const vertex_tree *made = context;
    for (size_t index = chunk.begin; index < chunk.end && worker->status == OC_OK; index++) {
        const oc_node *node = &made->tree.nodes[index];
        made->tree.slabs[index] = (oc_slabs){0};
        for (unsigned lane = 0; oc_has_child(node, lane); lane++) {
            oc_slots slots = oc_child_slots(&made->tree, node, lane);
            oc_child child = {(uint32_t)index, lane};
            oc_vec normal = oc_turn_slab(
                &made->tree, child, flattest_direction(made, slots, oc_child_aabb(node, lane)));
            double low = INFINITY, high = -INFINITY;
            for (uint32_t slot = slots.first; slot < slots.end && oc_worker_step(worker, 1);
                 slot++) {
                double height = oc_dot(normal, point_in_slot(made, slot));
                low = oc_min(low, height);
                high = oc_max(high, height);
            }
            oc_bound_slab(&made->tree, child, low, high);
        }
    }
}

static bool add_slabs(vertex_tree *made, oc_worker *worker) {
    size_t count = oc_node_count(&made->tree);
    made->tree.slabs = oc_worker_needs(worker, oc_allocate_aligned(count, sizeof(oc_slabs)));
    return oc_parallel_for(worker, count, 1, fit_slabs, made, NULL);
}

static bool add_points(vertex_tree *made, oc_worker *worker) {
    size_t stride = oc_point_stride(&made->tree);
    float *points = oc_worker_needs(worker, oc_allocate(stride, 3 * sizeof(float)));
    made->tree.points = points;
    for (size_t slot = 0; points && slot < stride && oc_worker_pass(worker, slot); slot++) {
        oc_vec p = slot < made->tree.item_count ? point_in_slot(made, slot) : oc_splat(0);
        for (int axis = 0; axis < 3; axis++)
            points[axis * stride + slot] = (float)oc_on_axis(p, axis);
    }
    return worker->status == OC_OK;
}

static void free_vertex_tree(oc_derived *derived) {
    oc_tree_free(&((vertex_tree *)derived)->tree);
    oc_free(derived);
}

static oc_derived *build_vertex_tree(const oc_mesh *mesh, oc_worker *worker) {
    vertex_tree *made = oc_worker_needs(worker, oc_allocate(1, sizeof *made));
    if (!made) return NULL;
    made->derived.free = free_vertex_tree;
    made->vertices = mesh->vertices;
    made->tree =
        oc_tree_frame(mesh->vertex_count, vertex_of, made, mesh->vertex_bounds, &mesh->tree.axes);
    oc_tree_plan plan = {mesh->vertex_count, vertex_bounds, made, OC_WIDTH, OC_SPLIT_ADAPTIVE};
    if (oc_tree_build(&made->tree, &plan, worker) && add_slabs(made, worker) &&
        add_points(made, worker))
        return &made->derived;
    free_vertex_tree(&made->derived);
    return NULL;
}

const oc_tree *oc_vertex_tree_of(const oc_mesh *mesh, oc_worker *worker) {
    const oc_derived *derived =
        oc_mesh_derived(mesh, OC_DERIVED_VERTEX_TREE, build_vertex_tree, worker);
    return derived ? &((const vertex_tree *)derived)->tree : NULL;
}
