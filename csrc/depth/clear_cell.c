#include "depth/clear_cell.h"

#include "traversal/one_tree.h"

typedef struct {
    oc_visitor base;
    oc_vec center, half_size; /* in the body's frame */
} box_search;

static bool stop_if_in_box(oc_visitor *self, const oc_body *body, uint32_t slot) {
    const box_search *box = (box_search *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    for (int corner = 0; corner < 3; corner++)
        t.corner[corner] = oc_point_in_frame(&body->frame, t.corner[corner]);
    return !oc_triangle_intersects_box(&t, box->center, box->half_size);
}

bool oc_is_cell_clear(const oc_body *body, const oc_relation *relation, oc_aabb cell,
                      oc_worker *worker) {
    oc_vec center = oc_place(&relation->map, oc_aabb_center(cell));
    oc_vec half_size = oc_add(oc_apply_to_size(&relation->map.linear, oc_aabb_half_size(cell)),
                              oc_splat(relation->slack + 4 * body->frame.slack));
    box_search box = {{stop_if_in_box, 1, worker}, center, half_size};
    return oc_walk_swept_box_in_frame(body, &(oc_swept_box){center, center, half_size, half_size},
                                      0, &box.base);
}
