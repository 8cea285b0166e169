#include "motion/placed_part.h"

#include "query/collides.h"

/* Of the largest number in a part's placing. A corner of its box is within 6 roundings of the true
 * one and a placed vertex within 4, and a gap along an axis adds 16. As a length that is 26
 * sqrt(3). */
#define GAP_ERROR (256 * OC_ROUNDING)

oc_placed_box oc_place_box(const oc_matrix *matrix, oc_aabb box) {
    oc_vec half = oc_aabb_half_size(box);
    const oc_linear *m = &matrix->linear;
    return (oc_placed_box){oc_place(matrix, oc_aabb_center(box)),
                           {oc_scale(oc_column(m, 0), half.x), oc_scale(oc_column(m, 1), half.y),
                            oc_scale(oc_column(m, 2), half.z)}};
}

void oc_place_part(oc_placed_part *part, const oc_mesh *mesh, const oc_matrix *matrix,
                   int64_t object) {
    part->box = oc_place_box(matrix, mesh->vertex_bounds);
    const oc_vec *edges = part->box.half_edges;
    oc_vec half = oc_add(oc_add(oc_abs(edges[0]), oc_abs(edges[1])), oc_abs(edges[2]));
    part->error = GAP_ERROR * oc_placed_magnitude(matrix, mesh->vertex_bounds);
    part->bounds = oc_aabb_around(part->box.center, oc_add(half, oc_splat(part->error)));
    part->mesh = mesh;
    part->matrix = matrix;
    part->object = object;
    part->body = NULL;
}

void oc_view_body_as_part(oc_placed_part *part, const oc_body *body, int64_t object) {
    oc_place_part(part, body->mesh, &body->matrix, object);
    part->body = body;
}

const oc_body *oc_part_body(oc_placed_part *part) {
    if (!part->body) {
        oc_body_place(&part->own_body, part->mesh, part->matrix, part->object);
        part->body = &part->own_body;
    }
    return part->body;
}

static double extent_along(const oc_placed_box *box, oc_vec axis) {
    return fabs(oc_dot(box->half_edges[0], axis)) + fabs(oc_dot(box->half_edges[1], axis)) +
           fabs(oc_dot(box->half_edges[2], axis));
}

/* Any axis gives a lower bound. The matrices' columns are the boxes' normals, unless they shear. */
double oc_least_part_gap(const oc_placed_part *a, const oc_placed_part *b, double enough) {
    double least = oc_aabb_gap(a->bounds, b->bounds) * (1 - GAP_ERROR);
    oc_vec offset = oc_sub(b->box.center, a->box.center);
    for (int i = 0; i < 6 && least <= enough; i++) {
        oc_vec axis = oc_column(&(i < 3 ? a : b)->matrix->linear, i % 3);
        double gap =
            fabs(oc_dot(offset, axis)) - extent_along(&a->box, axis) - extent_along(&b->box, axis);
        if (gap > 0) least = oc_max(least, gap / oc_length(axis) - a->error - b->error);
    }
    return least;
}

bool oc_parts_collide(oc_placed_part *a, oc_placed_part *b, double margin, oc_worker *worker) {
    return oc_least_part_gap(a, b, margin) <= margin &&
           oc_bodies_collide(oc_part_body(a), oc_part_body(b), margin, worker);
}
