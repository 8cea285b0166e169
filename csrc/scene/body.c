#include "scene/body.h"

/* The most that `m` can multiply a vector's magnitude by. */
static double inf_norm(const oc_linear *m) {
    return oc_magnitude(oc_apply_to_size(m, oc_splat(1)));
}

static bool is_identity(const oc_matrix *m) {
    return oc_equal(m->translation, oc_splat(0)) && oc_equal(m->linear.row[0], oc_xyz(1, 0, 0)) &&
           oc_equal(m->linear.row[1], oc_xyz(0, 1, 0)) &&
           oc_equal(m->linear.row[2], oc_xyz(0, 0, 1));
}

/* With u = OC_ROUNDING: taking a point into the frame rounds four times, in a difference and a dot
 * product, over terms that add up to at most sqrt(3) times its magnitude m there: 7 u m. The axes
 * are orthonormal to 8 u (two normalisations of 2.5 u and a cross product of 3 u, in mesh/axes.c),
 * which adds 14 u m to a length. The items came the same way, with m <= 1. So 21 u would do for
 * both `drift` and `slack`. */
oc_frame oc_unplaced_frame(const oc_tree *tree) {
    return (oc_frame){.tree = tree,
                      .to_frame = oc_linear_scaled(&tree->axes, tree->scale),
                      .origin = tree->origin,
                      .slack = 32 * OC_ROUNDING,
                      .drift = 32 * OC_ROUNDING,
                      .stretch = oc_splat(1),
                      .world_length = 1 / tree->scale};
}

static oc_frame placed_frame(const oc_mesh *mesh, const oc_matrix *matrix) {
    const oc_tree *tree = &mesh->tree;
    oc_linear turned = oc_along_tree_axes(tree, &matrix->linear);
    oc_linear inverse = oc_inverse(&turned), residual = oc_linear_product(&inverse, &turned);
    residual.row[0].x -= 1;
    residual.row[1].y -= 1;
    residual.row[2].z -= 1;

    /* Going to the world and back multiplies a point by I + residual, so that error grows with the
     * point. Walks of two trees need it only at the items, whose magnitude is known. Walks of one
     * tree go by a probe's computed magnitude, which may be short by that same error; they use a
     * frame only while drift < 1/8, so the factor 4 is nearly all spare. The computed residual
     * leaves out these, in roundings times the condition number: 33 for `turned` (3 in each entry
     * and 8 for the axes, times 3 for the change of norm), 3 for the residual's own product, and 4
     * for taking a point in. That makes 40, under 64.
     *
     * The rounding of placed vertices does not grow with the point. Placing a vertex rounds 4
     * times, placing the origin 4 more, and their difference is up to twice as large: 10, under 16.
     * `slack` adds the drift of the items themselves, which lie within sqrt(3) < 2 of the origin.
     */
    double condition = inf_norm(&inverse) * inf_norm(&turned);
    double drift = 4 * inf_norm(&residual) + 64 * OC_ROUNDING * condition;
    double placing_error =
        16 * OC_ROUNDING * (mesh->face_count ? oc_placed_magnitude(matrix, mesh->bounds) : 0);
    oc_vec stretch = oc_least_stretch(&turned);
    double largest = oc_max(oc_magnitude(stretch), 0x1p-600);
    return (oc_frame){.tree = tree,
                      .to_frame = oc_linear_scaled(&inverse, tree->scale),
                      .origin = oc_place(matrix, tree->origin),
                      .slack = 2 * drift + placing_error * inf_norm(&inverse) * tree->scale,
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
    body->frame = body->is_unmoved ? oc_unplaced_frame(&mesh->tree) : placed_frame(mesh, matrix);
    body->bounds =
        body->is_unmoved ? mesh->vertex_bounds : oc_place_aabb(matrix, mesh->vertex_bounds);
}
