#include "octree/body.h"

/* The most that `m` can multiply a vector's magnitude by. */
static double gain(const oc_linear *m) {
    return oc_magnitude(oc_apply_to_size(m, oc_splat(1)));
}

static bool is_identity(const oc_matrix *m) {
    return oc_equal(m->translation, oc_splat(0)) && oc_equal(m->linear.row[0], oc_xyz(1, 0, 0)) &&
           oc_equal(m->linear.row[1], oc_xyz(0, 1, 0)) &&
           oc_equal(m->linear.row[2], oc_xyz(0, 0, 1));
}

oc_view oc_plain_view(const oc_tree *tree) {
    return (oc_view){.tree = tree,
                     .to_frame = oc_linear_scaled(&tree->axes, tree->scale),
                     .origin = tree->origin,
                     .slack = 32 * OC_ROUNDING,
                     .drift = 32 * OC_ROUNDING,
                     .stretch = oc_splat(1),
                     .world_length = 1 / tree->scale};
}

static oc_view placed_view(const oc_mesh *mesh, const oc_matrix *matrix) {
    const oc_tree *tree = &mesh->tree;
    oc_linear turned = oc_along_tree_axes(tree, &matrix->linear);
    oc_linear inverse = oc_inverse(&turned), residual = oc_linear_product(&inverse, &turned);
    residual.row[0].x -= 1, residual.row[1].y -= 1, residual.row[2].z -= 1;

    /* Going to the world and back multiplies by I + residual. That, and the rounding of the
     * residual itself, grow with the point; the rounding of placed vertices does not. The factors
     * are a few times what counting the roundings gives. */
    double condition = gain(&inverse) * gain(&turned);
    double drift = 4 * gain(&residual) + 64 * OC_ROUNDING * condition;
    double placing_error =
        16 * OC_ROUNDING * (mesh->face_count ? oc_placed_magnitude(matrix, mesh->bounds) : 0);
    oc_vec stretch = oc_least_stretch(&turned);
    double largest = oc_max(oc_magnitude(stretch), 0x1p-600);
    return (oc_view){.tree = tree,
                     .to_frame = oc_linear_scaled(&inverse, tree->scale),
                     .origin = oc_place(matrix, tree->origin),
                     .slack = 2 * drift + placing_error * gain(&inverse) * tree->scale,
                     .drift = drift,
                     .stretch = oc_scale(stretch, 1 / largest),
                     .world_length = largest / tree->scale};
}

void oc_body_place(oc_body *body, const oc_mesh *mesh, const oc_matrix *matrix, int64_t object) {
    body->mesh = mesh;
    body->matrix = *matrix;
    body->object = object;
    body->is_unmoved = is_identity(matrix);
    body->is_mirrored = oc_determinant(&matrix->linear) < 0;
    body->view = body->is_unmoved ? oc_plain_view(&mesh->tree) : placed_view(mesh, matrix);
    body->bounds =
        body->is_unmoved ? mesh->vertex_bounds : oc_place_box(matrix, mesh->vertex_bounds);
}
