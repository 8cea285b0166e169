#include "octree/tree.h"

#include "base/memory.h"

#define SAMPLE_SIZE 15

/* The median of a sample, on each axis. */
static oc_vec typical_point(size_t count, oc_item_point *point, const void *context) {
    oc_vec sorted[SAMPLE_SIZE];
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        oc_vec p = point(context, (size_t)((2 * i + 1) * (uint64_t)count / (2 * SAMPLE_SIZE)));
        for (size_t j = 0; j < i; j++) {
            oc_vec higher = oc_upper(sorted[j], p);
            sorted[j] = oc_lower(sorted[j], p);
            p = higher;
        }
        sorted[i] = p;
    }
    return sorted[SAMPLE_SIZE / 2];
}

oc_tree oc_tree_frame(size_t count, oc_item_point *point, const void *context, oc_aabb bounds,
                      const oc_linear *axes) {
    if (count == 0) return (oc_tree){.axes = *axes, .scale = 1};
    oc_vec origin = typical_point(count, point, context);
    double extent = oc_magnitude(
        oc_apply_to_size(axes, oc_upper(oc_sub(bounds.high, origin), oc_sub(origin, bounds.low))));
    int exponent = 0;
    if (extent > 0 && extent < INFINITY) frexp(oc_max(extent, 0x1p-300), &exponent);
    return (oc_tree){.origin = origin, .axes = *axes, .scale = ldexp(1, -exponent)};
}

oc_matrix oc_frame_placement(const oc_tree *tree, const oc_matrix *matrix) {
    oc_linear turned = oc_along_tree_axes(tree, &matrix->linear);
    return (oc_matrix){oc_linear_scaled(&turned, 1 / tree->scale), oc_place(matrix, tree->origin)};
}

size_t oc_tree_bytes(const oc_tree *tree) {
    size_t per_node = sizeof(oc_node) + (tree->slabs ? sizeof(oc_slabs) : 0);
    size_t per_item = sizeof(uint32_t) + (tree->corners ? 9 * sizeof(float) : 0) +
                      (tree->points ? 3 * sizeof(float) : 0);
    return per_node * oc_node_count(tree) + per_item * tree->item_count;
}

void oc_tree_free(oc_tree *tree) {
    oc_free_aligned(tree->nodes);
    oc_free_aligned(tree->slabs);
    oc_free(tree->item_in_slot);
    oc_free(tree->corners);
    oc_free(tree->points);
    *tree = (oc_tree){0};
}
