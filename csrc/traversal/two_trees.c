/* Takes two bodies into the frames that the pair kernels work in, with a bound on the error. */
#include "traversal/two_trees.h"

#include "scene/relation.h"

/* Large enough that the fourth power of a tiny face does not underflow in float32, and small enough
 * that that of a whole tree does not overflow. */
#define SHARED_FRAME_SIZE 0x1p24

/* In the shared frame. It covers underflow, as OC_FLOAT_FLOOR does in a tree's own. */
#define LEAST_ERROR 0x1p-30

/* One tree is taken into the other's own frame only if its scale plus its offset there is under
 * this. */
#define OWN_FRAME_LIMIT 0x1p20

/* With more float64 error than this in a frame, packets would settle little. */
#define MOST_PACKET_SLACK 0x1p-14

/* Under this unit of a frame, in the world, the squares of rays' lengths may underflow. */
#define LEAST_PACKET_UNIT 0x1p-300

/* `unit` is some length in the world, the same for both trees. */
static oc_pair_tree pair_tree(const oc_body *body, oc_child start, double unit) {
    oc_vec size = oc_scale(body->frame.stretch, body->frame.world_length / unit);
    oc_pair_tree made = {.tree = &body->mesh->tree, .start = start};
    oc_to_floats(made.face_areas, oc_xyz(size.y * size.z, size.z * size.x, size.x * size.y));
    return made;
}

/* OC_FLOAT_ERROR is 16 float32 roundings. A point at magnitude m of the tree goes through 6 on its
 * way into the other frame: its own, the map's, and four in the sum of products. The longest test
 * adds 8: two differences, two in a cross product, three in a dot product and one in the gap. Each
 * is of a number no larger than entry_sum * m + offset. A gap along a diagonal axis gathers up to
 * sqrt(3) times the error of one coordinate, which makes 25. `error_rate` allows 32, and `error`
 * 64, since the offset is met again in the difference from the other's centre.
 *
 * The float64 errors are in `slack`: the map's, and the other frame's for points up to 4 from its
 * origin, which is beyond all of its items. They count twice, for the same sqrt(3). */
static bool set_overlap_side(oc_overlap_side *side, oc_pair_tree tree, const oc_matrix *matrix,
                             const oc_body *other) {
    oc_relation relation = oc_relate(tree.tree, matrix, other);
    const oc_linear *map = &relation.map.linear;
    oc_vec row_sums = oc_apply_to_size(map, oc_splat(1));
    double entry_sum = row_sums.x + row_sums.y + row_sums.z;
    double offset = oc_magnitude(relation.map.translation);
    double slack = relation.slack + other->frame.slack + 4 * other->frame.drift;
    if (!(entry_sum + offset + slack < OWN_FRAME_LIMIT)) return false;
    for (int i = 0; i < 3; i++) {
        oc_vec face = oc_cross(oc_column(map, (i + 1) % 3), oc_column(map, (i + 2) % 3));
        oc_to_floats(side->edges[i], oc_column(map, i));
        oc_to_floats(side->edge_sizes[i], oc_abs(oc_column(map, i)));
        oc_to_floats(side->face_sizes[i], oc_abs(face));
    }
    side->base = tree;
    oc_to_floats(side->origin, relation.map.translation);
    side->error_rate = (float)(2 * OC_FLOAT_ERROR * entry_sum);
    side->error = (float)(4 * OC_FLOAT_ERROR * offset + 2 * slack + OC_FLOAT_FLOOR);
    return true;
}

/* The shared frame is the world's, moved to a's origin and scaled so that both trees fit.
 * A point has the same 6 roundings on its way there, and its gap along an axis has 9: one in a
 * difference, three in a dot product, two in the extents and three in normalising the axis. Errors
 * in the axis itself cost nothing, since any axis gives a lower bound. Lengths here are Euclidean,
 * so those 15 are of the sum of the edges' lengths times m, and of the offset's length, which is at
 * most sqrt(3) times its magnitude: 26. Both are allowed 32. */
static void set_distance_side(oc_distance_side *side, const oc_body *body, oc_vec offset,
                              double scale, double world_error) {
    const oc_linear *faces = &body->frame.to_frame;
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

/* A placed vertex has 4 float64 roundings on each axis, the frame's origin 4 and the offset between
 * the origins 2: as a length, 10 sqrt(3) < 32. */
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
    double unit = oc_max(a->frame.world_length, b->frame.world_length);
    oc_pair_tree trees[2] = {pair_tree(a, start_a, unit), pair_tree(b, start_b, unit)};
    oc_overlap_side sides[2];
    if (visitor->limit == 0 && set_overlap_side(&sides[0], trees[0], &a->matrix, b) &&
        set_overlap_side(&sides[1], trees[1], &b->matrix, a))
        return oc_kernels_in_use->overlap(sides, visitor);

    oc_vec offset = oc_sub(b->frame.origin, a->frame.origin);
    double errors[2] = {placing_error(a), placing_error(b)};
    double size = frame_size(a) + frame_size(b) + oc_magnitude(offset) + errors[0] + errors[1];
    oc_distance_probe probe;
    probe.limit_scale = SHARED_FRAME_SIZE / size;
    probe.seeks_least = seeks_least;
    probe.sides[0].base = trees[0];
    probe.sides[1].base = trees[1];
    set_distance_side(&probe.sides[0], a, oc_splat(0), probe.limit_scale, errors[0]);
    set_distance_side(&probe.sides[1], b, offset, probe.limit_scale, errors[1]);
    return oc_kernels_in_use->distance(&probe, visitor);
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

bool oc_walk_ray_cones(const oc_ray_cones *rays, const oc_body *obstacle,
                       oc_cone_visitor *visitor) {
    if (!obstacle->mesh->face_count) return true;
    const oc_frame *frame = &obstacle->frame;
    oc_vec end = oc_point_in_frame(frame, rays->center),
           half_size = oc_apply_to_size(&frame->to_frame, oc_splat(rays->radius));
    double extent = oc_length(end) + oc_length(half_size);
    oc_cone_probe probe;
    if (extent < OWN_FRAME_LIMIT &&
        set_overlap_side(&probe.side, (oc_pair_tree){rays->vertices, .start = rays->start},
                         rays->matrix, obstacle)) {
        probe.obstacle = frame->tree;
        oc_to_floats(probe.end, end);
        oc_to_floats(probe.middle, oc_to_frame(frame->tree, obstacle->mesh->mean));
        oc_to_floats(probe.end_half_size, half_size);
        /* The cones' end goes through no more roundings than an offset does, and so gets the
         * same 64. It also drifts with its distance. */
        probe.side.error += (float)(4 * (OC_FLOAT_ERROR + frame->drift) * extent);
        return oc_kernels_in_use->cones(&probe, visitor);
    }
    oc_slots slots =
        oc_child_slots(rays->vertices, &rays->vertices->nodes[rays->start.node], rays->start.lane);
    for (uint32_t slot = slots.first; slot < slots.end; slot++)
        if (!oc_worker_step(visitor->base.worker, 1) ||
            !visitor->base.visit(&visitor->base, NULL, slot))
            return false;
    return true;
}

/* With e = 2^-24. Items lie within 1 of their frame's origin, so no coordinate of a corner, taken
 * from the centre, exceeds R = `farthest`, and none of a vertex exceeds L = `length`.
 *
 * A corner and the centre are each rounded, e R together, and so is their difference: 2 e R. An
 * offset from a ray rounds twice more. That makes 4 for `corner_error`, and 4.5 are allowed.
 *
 * The depth of a crossing has the corners' 2 and 8 in the kernel, and that of a ray's end has 2,
 * which matter only where it is under R. That makes 12 for `depth_error`, and 13 are allowed. The
 * float64 test that a packet stands in for finds a crossing's t within OC_CROSSING_ERROR of itself,
 * which as a depth is that part of R + L. The spare rounding covers the share of R.
 *
 * A vertex has 6 roundings of at most L: its own, the map's, and four in the sum of products. Its
 * slopes add one. Allowing 8 also covers the kernel's dividing by the computed depth, not the true.
 *
 * `slack` has the float64 errors: of the map, and of the frame at the centre and at the point. */
bool oc_aim_packets(oc_packet_probe *probe, const oc_ray_cones *rays, const oc_body *obstacle,
                    oc_side side, bool wants_first) {
    const oc_frame *frame = &obstacle->frame;
    oc_relation relation = oc_relate(rays->vertices, rays->matrix, obstacle);
    const oc_linear *map = &relation.map.linear;
    oc_vec center = oc_point_in_frame(frame, rays->center);
    oc_vec offset = oc_sub(relation.map.translation, center);
    double farthest = 1 + oc_magnitude(center);
    double length = oc_magnitude(oc_add(oc_apply_to_size(map, oc_splat(1)), oc_abs(offset)));
    double slack = 2 * (relation.slack + frame->slack + frame->drift * (farthest + length));
    double least_stretch = oc_min(oc_min(frame->stretch.x, frame->stretch.y), frame->stretch.z);
    if (!(farthest + length < OWN_FRAME_LIMIT && slack < MOST_PACKET_SLACK &&
          least_stretch * frame->world_length > LEAST_PACKET_UNIT))
        return false;

    *probe =
        (oc_packet_probe){rays->vertices, frame->tree, .side = side, .wants_first = wants_first};
    oc_to_floats(probe->center, center);
    oc_to_floats(probe->offset, offset);
    for (int i = 0; i < 3; i++)
        oc_to_floats(probe->edges[i], oc_column(map, i));
    probe->vertex_error = (float)(8 * 0x1p-24 * length + slack);
    probe->corner_error = (float)(4.5 * 0x1p-24 * farthest + slack);
    probe->depth_error = (float)(13 * 0x1p-24 * farthest + 2 * OC_CROSSING_ERROR * length + slack);
    return true;
}
