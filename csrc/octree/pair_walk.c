/* Takes two bodies into the frames that the pair kernels work in, with a bound on the error. */
#include "octree/pair_walk.h"

#include "octree/relation.h"

/* Large enough that the fourth power of a tiny face does not underflow in float32, and small enough
 * that that of a whole tree does not overflow. */
#define SHARED_FRAME_SIZE 0x1p24
#define LEAST_ERROR 0x1p-30

/* One tree is taken into the other's own frame only if it is no larger or farther off there. */
#define OWN_FRAME_LIMIT 0x1p20

/* `unit` is some length in the world, the same for both trees. */
static oc_pair_tree pair_tree(const oc_body *body, oc_child start, double unit) {
    oc_vec size = oc_scale(body->view.stretch, body->view.world_length / unit);
    oc_pair_tree made = {.tree = &body->mesh->tree, .start = start};
    oc_to_floats(made.face_areas, oc_xyz(size.y * size.z, size.z * size.x, size.x * size.y));
    return made;
}

/* The errors are at least twice what counting the roundings of the longest test gives. */
static bool set_touch_side(oc_touch_side *side, oc_pair_tree tree, const oc_matrix *matrix,
                           const oc_body *other) {
    oc_relation relation = oc_relate(tree.tree, matrix, other);
    const oc_linear *map = &relation.map.linear;
    oc_vec row_sums = oc_apply_to_size(map, oc_splat(1));
    double gain = row_sums.x + row_sums.y + row_sums.z;
    double offset = oc_magnitude(relation.map.translation);
    double slack = relation.slack + other->view.slack + 4 * other->view.drift;
    if (!(gain + offset + slack < OWN_FRAME_LIMIT)) return false;
    for (int i = 0; i < 3; i++) {
        oc_vec face = oc_cross(oc_column(map, (i + 1) % 3), oc_column(map, (i + 2) % 3));
        oc_to_floats(side->edges[i], oc_column(map, i));
        oc_to_floats(side->edge_sizes[i], oc_abs(oc_column(map, i)));
        oc_to_floats(side->face_sizes[i], oc_abs(face));
    }
    side->base = tree;
    oc_to_floats(side->origin, relation.map.translation);
    side->error_rate = (float)(2 * OC_FLOAT_ERROR * gain);
    side->error = (float)(4 * OC_FLOAT_ERROR * offset + 2 * slack + OC_FLOAT_FLOOR);
    return true;
}

/* The shared frame is the world's, moved to a's origin and scaled so that both trees fit. */
static void set_gap_side(oc_gap_side *side, const oc_body *body, oc_vec offset, double scale,
                         double world_error) {
    const oc_linear *faces = &body->view.to_frame;
    oc_matrix placement = oc_frame_placement(&body->mesh->tree, &body->matrix);
    double total_length = 0;
    double face_scale = 1 / oc_magnitude(oc_apply_to_size(faces, oc_splat(1)));
    for (int axis = 0; axis < 3; axis++) {
        oc_vec edge = oc_scale(oc_column(&placement.linear, axis), scale);
        oc_to_floats(side->edges[axis], edge);
        oc_to_floats(side->faces[axis], oc_scale(faces->row[axis], face_scale));
        total_length += oc_length(edge);
    }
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

static bool walk(const oc_body *a, oc_child start_a, const oc_body *b, oc_child start_b,
                 bool seeks_least, oc_pair_visitor *visitor) {
    if (!a->mesh->face_count || !b->mesh->face_count) return true;
    double unit = oc_max(a->view.world_length, b->view.world_length);
    oc_pair_tree trees[2] = {pair_tree(a, start_a, unit), pair_tree(b, start_b, unit)};
    oc_touch_side sides[2];
    if (visitor->limit == 0 && set_touch_side(&sides[0], trees[0], &a->matrix, b) &&
        set_touch_side(&sides[1], trees[1], &b->matrix, a))
        return oc_kernels_in_use->touching(sides, visitor);

    oc_vec offset = oc_sub(b->view.origin, a->view.origin);
    double errors[2] = {placing_error(a), placing_error(b)};
    double size = frame_size(a) + frame_size(b) + oc_magnitude(offset) + errors[0] + errors[1];
    oc_gap_probe probe;
    probe.limit_scale = SHARED_FRAME_SIZE / size, probe.seeks_least = seeks_least;
    probe.sides[0].base = trees[0], probe.sides[1].base = trees[1];
    set_gap_side(&probe.sides[0], a, oc_splat(0), probe.limit_scale, errors[0]);
    set_gap_side(&probe.sides[1], b, offset, probe.limit_scale, errors[1]);
    return oc_kernels_in_use->within(&probe, visitor);
}

bool oc_walk_pair(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor) {
    return walk(a, OC_ROOT, b, OC_ROOT, false, visitor);
}

bool oc_walk_pair_from(const oc_body *a, oc_child start_a, const oc_body *b, oc_child start_b,
                       oc_pair_visitor *visitor) {
    return walk(a, start_a, b, start_b, false, visitor);
}

bool oc_walk_nearest_pairs(const oc_body *a, const oc_body *b, oc_pair_visitor *visitor) {
    return walk(a, OC_ROOT, b, OC_ROOT, true, visitor);
}

bool oc_walk_fan(const oc_fan *fan, const oc_body *struck, oc_visitor *visitor) {
    if (!struck->mesh->face_count) return true;
    const oc_view *view = &struck->view;
    oc_vec end = oc_view_point(view, fan->center),
           half_size = oc_apply_to_size(&view->to_frame, oc_splat(fan->radius));
    double reach = oc_length(end) + oc_length(half_size);
    oc_cone_probe probe;
    if (reach < OWN_FRAME_LIMIT &&
        set_touch_side(&probe.side, (oc_pair_tree){fan->vertices, .start = fan->start}, fan->matrix,
                       struck)) {
        probe.struck = view->tree;
        oc_to_floats(probe.end, end);
        oc_to_floats(probe.middle, oc_to_frame(view->tree, struck->mesh->mean));
        oc_to_floats(probe.end_half_size, half_size);
        probe.side.error += (float)(4 * (OC_FLOAT_ERROR + view->drift) * reach);
        return oc_kernels_in_use->cones(&probe, visitor);
    }
    oc_slots slots =
        oc_child_slots(fan->vertices, &fan->vertices->nodes[fan->start.node], fan->start.lane);
    for (uint32_t slot = slots.first; slot < slots.end; slot++)
        if (!oc_worker_step(visitor->worker, 1) || !visitor->visit(visitor, NULL, slot))
            return false;
    return true;
}
