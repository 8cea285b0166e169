#include "octree/pair_walk.h"

/* Large enough that the fourth power of a tiny face does not underflow in float32, and small enough
 * that that of a whole tree does not overflow. */
#define SHARED_FRAME_SIZE 0x1p24
#define LEAST_ERROR 0x1p-30

/* The shared frame is the world's, moved to a's origin and scaled so that both trees fit. */
static void set_side(oc_pair_side *side, const oc_body *body, oc_vec offset, double scale,
                     double world_error) {
    const oc_linear *faces = &body->view.to_frame;
    oc_matrix placement = oc_frame_placement(&body->mesh->tree, &body->matrix);
    double total_length = 0;
    double face_scale = 1 / oc_magnitude(oc_apply_to_size(faces, oc_splat(1)));
    for (int axis = 0; axis < 3; axis++) {
        oc_vec edge = oc_scale(oc_column(&placement.linear, axis), scale);
        oc_to_floats(side->edges[axis], edge);
        oc_to_floats(side->faces[axis], oc_scale(faces->row[axis], face_scale));
        side->edge_lengths[axis] = (float)oc_length(edge);
        total_length += side->edge_lengths[axis];
    }
    side->tree = &body->mesh->tree;
    oc_to_floats(side->origin, oc_scale(offset, scale));
    side->error_rate = (float)(2 * OC_FLOAT_ERROR * total_length);
    side->error =
        (float)((2 * OC_FLOAT_ERROR * oc_magnitude(offset) + world_error) * scale + LEAST_ERROR);
}

static double placing_error(const oc_body *body) {
    return 32 * OC_ROUNDING * oc_placed_magnitude(&body->matrix, body->mesh->bounds);
}

static double frame_size(const oc_body *body) {
    return oc_magnitude(
        oc_apply_to_size(&body->matrix.linear, oc_splat(1 / body->mesh->tree.scale)));
}

bool oc_walk_pair_from(const oc_body *a, oc_child start, const oc_body *b,
                       oc_pair_visitor *visitor) {
    if (!a->mesh->face_count || !b->mesh->face_count) return true;
    oc_vec offset = oc_sub(b->view.origin, a->view.origin);
    double errors[2] = {placing_error(a), placing_error(b)};
    double size = frame_size(a) + frame_size(b) + oc_magnitude(offset) + errors[0] + errors[1];
    oc_pair_probe probe;
    probe.limit_scale = SHARED_FRAME_SIZE / size;
    set_side(&probe.sides[0], a, oc_splat(0), probe.limit_scale, errors[0]);
    set_side(&probe.sides[1], b, offset, probe.limit_scale, errors[1]);
    probe.sides[0].start = start;
    probe.sides[1].start = OC_ROOT;
    return oc_kernels_in_use->pair(&probe, visitor);
}

bool oc_walk_pair(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor) {
    return oc_walk_pair_from(a, OC_ROOT, b, visitor);
}
