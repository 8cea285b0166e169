#include "octree/relation.h"

oc_relation oc_relate(const oc_body *source, const oc_body *other) {
    const oc_linear *to_frame = &other->view.to_frame;
    oc_matrix map = {oc_linear_product(to_frame, &source->matrix.linear),
                     oc_view_point(&other->view, source->view.origin)};
    double frame_size = 1 / source->mesh->tree.scale;
    for (int axis = 0; axis < 3; axis++)
        map.linear.row[axis] = oc_scale(map.linear.row[axis], frame_size);

    /* No number that was rounded on the way is larger than this, in the world. */
    oc_vec largest =
        oc_add(oc_apply_to_size(&source->matrix.linear, oc_splat(frame_size)),
               oc_splat(oc_placed_magnitude(&source->matrix, source->mesh->vertex_bounds) +
                        oc_magnitude(other->view.origin)));
    return (oc_relation){map, 32 * OC_ROUNDING * oc_magnitude(oc_apply_to_size(to_frame, largest))};
}
