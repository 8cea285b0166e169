#include "octree/relation.h"

oc_relation oc_relate(const oc_tree *tree, const oc_matrix *matrix, const oc_body *body) {
    const oc_linear *to_frame = &body->view.to_frame;
    oc_matrix map = {oc_linear_product(to_frame, &matrix->linear),
                     oc_view_point(&body->view, oc_place(matrix, tree->origin))};
    for (int axis = 0; axis < 3; axis++)
        map.linear.row[axis] = oc_scale(map.linear.row[axis], 1 / tree->scale);

    /* No number that was rounded on the way is larger than this, in the world. */
    oc_box frame = oc_box_around(tree->origin, oc_splat(1 / tree->scale));
    oc_vec largest = oc_splat(oc_placed_magnitude(matrix, frame) + oc_magnitude(body->view.origin));
    return (oc_relation){map, 32 * OC_ROUNDING * oc_magnitude(oc_apply_to_size(to_frame, largest))};
}
