/* The test is that of the 15 separating axes, as in Ericson's Real-Time Collision Detection. */
#include "geometry/obb.h"

/* The relative error of measuring one box along another's axes. Each set of axes is orthonormal to
 * 16 roundings in each entry, which is 48 in a vector, and a length passes through at most four dot
 * products and sums of 4 roundings each. That makes 112, under these 256. */
#define OBB_ERROR 0x1p-45

static double side_sum(oc_vec v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

oc_linear oc_orthonormal_axes(oc_vec first, oc_vec second) {
    oc_vec along = oc_magnitude(first) > 0x1p-900 ? oc_unit(first) : oc_xyz(1, 0, 0);
    oc_vec normal = oc_cross(along, oc_unit(second));
    /* Rounding sets the direction of a shorter product, which might then lie along `along`. */
    if (!(oc_magnitude(normal) > 0x1p-20))
        normal = oc_cross(along, oc_dominant_axis(along) == 0 ? oc_xyz(0, 1, 0) : oc_xyz(1, 0, 0));
    oc_vec across = oc_unit(oc_cross(normal, along));
    return (oc_linear){{along, across, oc_cross(along, across)}};
}

oc_obb oc_place_obb(const oc_matrix *m, const oc_linear *axes, oc_aabb box, double error) {
    oc_linear turned = {{oc_apply(axes, m->linear.row[0]), oc_apply(axes, m->linear.row[1]),
                         oc_apply(axes, m->linear.row[2])}};
    oc_vec half_size = oc_aabb_half_size(box), edges[3];
    for (int i = 0; i < 3; i++)
        edges[i] = oc_scale(oc_column(&turned, i), oc_on_axis(half_size, i));
    oc_vec lengths = oc_xyz(oc_length(edges[0]), oc_length(edges[1]), oc_length(edges[2]));
    int longest = oc_dominant_axis(lengths);
    int second = oc_dominant_axis(oc_with_axis(lengths, longest, 0));

    oc_obb placed = {.center = oc_add(oc_apply(&turned, oc_aabb_center(box)), m->translation),
                     .axes = oc_orthonormal_axes(edges[longest], edges[second])};
    placed.half_size = oc_splat(error + OBB_ERROR * side_sum(lengths));
    for (int i = 0; i < 3; i++)
        placed.half_size = oc_add(placed.half_size, oc_abs(oc_apply(&placed.axes, edges[i])));
    return placed;
}

oc_obb oc_obb_from(oc_aabb bounds, const oc_linear *axes, oc_vec origin) {
    oc_vec middle = oc_aabb_center(bounds);
    oc_vec offset = oc_along(oc_along(oc_scale(axes->row[0], middle.x), axes->row[1], middle.y),
                             axes->row[2], middle.z);
    /* Adding the origin rounds once on each axis. */
    double error =
        OBB_ERROR * side_sum(oc_aabb_extent(bounds)) + 2 * OC_ROUNDING * side_sum(origin);
    return (oc_obb){oc_add(origin, offset), oc_add(oc_aabb_half_size(bounds), oc_splat(error)),
                    *axes};
}

bool oc_obbs_are_apart(const oc_obb *a, const oc_obb *b, double distance) {
    oc_vec offset = oc_sub(b->center, a->center), from_a = oc_apply(&a->axes, offset);
    double error =
        OBB_ERROR * (side_sum(offset) + side_sum(a->half_size) + side_sum(b->half_size) + distance);
    double t[3] = {from_a.x, from_a.y, from_a.z}, turn[3][3];
    double of_a[3] = {a->half_size.x, a->half_size.y, a->half_size.z};
    double of_b[3] = {b->half_size.x, b->half_size.y, b->half_size.z};
    for (int i = 0; i < 3; i++) {
        oc_vec row = oc_apply(&b->axes, a->axes.row[i]);
        if (fabs(t[i]) - of_a[i] - oc_dot(oc_abs(row), b->half_size) > distance + error)
            return true;
        turn[i][0] = row.x;
        turn[i][1] = row.y;
        turn[i][2] = row.z;
    }
    for (int j = 0; j < 3; j++) {
        oc_vec column = oc_xyz(turn[0][j], turn[1][j], turn[2][j]);
        if (fabs(oc_dot(column, from_a)) - of_b[j] - oc_dot(oc_abs(column), a->half_size) >
            distance + error)
            return true;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
            double p = turn[i1][j], q = turn[i2][j];
            double gap = fabs(t[i2] * p - t[i1] * q) - of_a[i1] * fabs(q) - of_a[i2] * fabs(p) -
                         of_b[j1] * fabs(turn[i][j2]) - of_b[j2] * fabs(turn[i][j1]);
            if (gap > error && gap > distance * sqrt(p * p + q * q) + error) return true;
        }
    }
    return false;
}
