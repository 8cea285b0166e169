#include "octree/relation.h"

#include "octree/walk.h"

oc_relation oc_relate(const oc_tree *tree, const oc_matrix *matrix, const oc_body *body) {
    const oc_linear *to_frame = &body->view.to_frame;
    oc_matrix placement = oc_frame_placement(tree, matrix);
    oc_matrix map = {oc_linear_product(to_frame, &placement.linear),
                     oc_view_point(&body->view, placement.translation)};

    /* No number that was rounded on the way is larger than this, in the world. */
    oc_box frame = oc_box_around(tree->origin, oc_splat(2 / tree->scale));
    oc_vec largest = oc_splat(oc_placed_magnitude(matrix, frame) + oc_magnitude(body->view.origin));
    return (oc_relation){map, 32 * OC_ROUNDING * oc_magnitude(oc_apply_to_size(to_frame, largest))};
}

typedef struct {
    oc_visitor base;
    oc_vec center, half_size; /* in the body's frame */
} box_search;

static bool stop_if_in_box(oc_visitor *self, const oc_body *body, uint32_t slot) {
    const box_search *box = (box_search *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    for (int corner = 0; corner < 3; corner++)
        t.corner[corner] = oc_view_point(&body->view, t.corner[corner]);
    return !oc_triangle_meets_box(&t, box->center, box->half_size);
}

bool oc_is_cell_clear(const oc_body *body, const oc_relation *relation, oc_box cell,
                      oc_worker *worker) {
    oc_vec center = oc_place(&relation->map, oc_box_center(cell));
    oc_vec half_size = oc_add(oc_apply_to_size(&relation->map.linear, oc_box_half_size(cell)),
                              oc_splat(relation->slack + 4 * body->view.slack));
    box_search box = {{stop_if_in_box, 1, worker}, center, half_size};
    return oc_walk_beam_in_frame(body, &(oc_beam){center, center, half_size, half_size}, 0,
                                 &box.base);
}
