#include "geometry/box.h"

#include "geometry/predicates.h"
#include "geometry/triangle_intersection.h"

/* Corner i is high in x, y and z where its bits 4, 2 and 1 are set. Each side runs anticlockwise
 * seen from outside, and is split from its first corner to its third. */
static const int sides[6][4] = {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1},
                                {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}};

void oc_turned_box_set(oc_turned_box *box, oc_vec center, oc_vec half_size,
                       const oc_linear *rotation) {
    double largest = oc_magnitude(half_size);
    box->half_size = half_size;
    box->rotation = *rotation;
    box->inverse = oc_inverse(rotation);
    box->gauge_size = oc_upper(half_size, oc_splat(oc_max(0x1p-20 * largest, 0x1p-400)));
    box->resolution = 0x1p-30 * oc_least(half_size) + 0x1p-44 * largest;
    oc_turned_box_move_to(box, center);
}

void oc_turned_box_move_to(oc_turned_box *box, oc_vec center) {
    box->center = center;
    /* Each coordinate of a corner rounds 4 times, over terms of up to |center| + 2 * largest. */
    box->rounding = 8 * OC_ROUNDING * (oc_magnitude(center) + 2 * oc_magnitude(box->half_size));
}

/* Rounding may fold a side along its diagonal. Behind a ridge is what is behind both halves, and
 * behind a valley what is behind either. `outward` is -1 if the box is mirrored. */
static bool is_behind_side(const oc_vec corners[8], const int side[4], int outward, oc_vec p) {
    oc_vec a = corners[side[0]], b = corners[side[1]], c = corners[side[2]], d = corners[side[3]];
    bool is_behind_first = oc_side_of_plane(a, b, c, p) == -outward;
    bool is_behind_second = oc_side_of_plane(a, c, d, p) == -outward;
    if (is_behind_first == is_behind_second) return is_behind_first;
    return oc_side_of_plane(a, b, c, d) == outward;
}

/* For a segment that meets the triangle's plane in one point. */
static bool passes_through(oc_vec start, oc_vec end, const oc_triangle *t) {
    int ab = oc_side_of_plane(start, t->a, t->b, end),
        bc = oc_side_of_plane(start, t->b, t->c, end);
    int ca = oc_side_of_plane(start, t->c, t->a, end);
    return ab * bc >= 0 && bc * ca >= 0 && ca * ab >= 0;
}

/* The corner that is farthest along a direction, of which only the signs matter. */
static oc_vec farthest_corner(oc_aabb box, oc_vec direction) {
    return oc_xyz(direction.x > 0 ? box.high.x : box.low.x,
                  direction.y > 0 ? box.high.y : box.low.y,
                  direction.z > 0 ? box.high.z : box.low.z);
}

/* Seen down an axis, whether the box is wholly beyond an edge from a triangle that turns by `turn`,
 * which is 1 or -1. An edge that is seen along an axis is a side of the triangle's bounds. */
OC_INLINE bool is_beyond_an_edge(oc_aabb box, const oc_triangle *t, int axis, int turn) {
    for (int i = 0; i < 3; i++) {
        oc_segment edge = oc_triangle_edge(t, i);
        oc_vec inward =
            oc_cross(oc_with_axis(oc_splat(0), axis, turn), oc_sub(edge.end, edge.start));
        if ((inward.x != 0) + (inward.y != 0) + (inward.z != 0) < 2) continue;
        if (oc_turn(edge.start, edge.end, farthest_corner(box, inward), axis) == -turn) return true;
    }
    return false;
}

/* The ten separating axes that are left for a box that overlaps the triangle's bounds. Where the
 * triangle is seen as a line, two of its edges run opposite ways, so either turn will do. */
static bool aabb_meets(oc_aabb box, const oc_triangle *t) {
    int turns[3];
    for (int axis = 0; axis < 3; axis++)
        turns[axis] = oc_turn(t->a, t->b, t->c, axis);
    oc_vec normal = oc_xyz(turns[0], turns[1], turns[2]);
    if (oc_side_of_plane(t->a, t->b, t->c, farthest_corner(box, normal)) < 0 ||
        oc_side_of_plane(t->a, t->b, t->c, farthest_corner(box, oc_negate(normal))) > 0)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (is_beyond_an_edge(box, t, axis, turns[axis] ? turns[axis] : 1)) return false;
    return true;
}

bool oc_box_mesh_meets(const oc_turned_box *box, const oc_triangle *t) {
    oc_matrix placement = {box->rotation, box->center};
    oc_vec h = box->half_size, corners[8];
    if (oc_is_along_axes(&box->rotation)) {
        oc_aabb bounds = oc_aabb_of(oc_place(&placement, h), oc_place(&placement, oc_negate(h)));
        return oc_aabbs_overlap(bounds, oc_triangle_aabb(t)) &&
               (oc_aabb_contains(bounds, t->a) || aabb_meets(bounds, t));
    }
    oc_aabb bounds = oc_aabb_empty();
    for (int i = 0; i < 8; i++) {
        oc_vec local = oc_xyz(i & 4 ? h.x : -h.x, i & 2 ? h.y : -h.y, i & 1 ? h.z : -h.z);
        corners[i] = oc_place(&placement, local);
        bounds = oc_aabb_with(bounds, corners[i]);
    }
    if (!oc_aabbs_overlap(bounds, oc_triangle_aabb(t))) return false;

    /* A box that rests on a face is mostly settled by its corners and edges. */
    int heights[8], total = 0;
    for (int i = 0; i < 8; i++) {
        heights[i] = oc_side_of_plane(t->a, t->b, t->c, corners[i]);
        total += heights[i];
    }
    if (total == 8 || total == -8) return false;
    for (int i = 0; i < 8; i++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (heights[i] < heights[i ^ bit] && passes_through(corners[i], corners[i ^ bit], t))
                return true;

    for (int i = 0; i < 12; i++) {
        const int *side = sides[i / 2];
        oc_triangle half = {{corners[side[0]], corners[side[1 + i % 2]], corners[side[2 + i % 2]]}};
        if (oc_triangles_intersect(&half, t)) return true;
    }
    /* A flat box has no inside, though rounding may leave a sliver between its two sides. */
    if (oc_least(h) == 0) return false;
    int outward = oc_sign(oc_determinant(&box->rotation));
    for (int i = 0; i < 6; i++)
        if (!is_behind_side(corners, sides[i], outward, t->a)) return false;
    return true;
}
