#include "scene/relation.h"

oc_relation oc_relate(const oc_tree *tree, const oc_matrix *matrix, const oc_body *body) {
    const oc_linear *to_frame = &body->frame.to_frame;
    oc_matrix placement = oc_frame_placement(tree, matrix);
    oc_matrix map = {oc_linear_product(to_frame, &placement.linear),
                     oc_point_in_frame(&body->frame, placement.translation)};

    /* No number that was rounded on the way is larger than this, in the world. There are
     * 15 roundings: 3 in the placement, 4 in its origin, 4 in the map and 4 in a placed item. */
    oc_aabb whole = oc_aabb_around(tree->origin, oc_splat(2 / tree->scale));
    oc_vec largest =
        oc_splat(oc_placed_magnitude(matrix, whole) + oc_magnitude(body->frame.origin));
    return (oc_relation){map, 32 * OC_ROUNDING * oc_magnitude(oc_apply_to_size(to_frame, largest))};
}
