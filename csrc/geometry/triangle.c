#include "geometry/triangle.h"

#include "geometry/normal.h"

oc_vec oc_sliver_normal(const oc_triangle *t) {
    oc_exact_vec first, second, cross;
    oc_exact_difference(&first, t->b, t->a);
    oc_exact_difference(&second, t->c, t->a);
    oc_exact_cross(&cross, &first, &second);
    return oc_exact_unit(&cross);
}

oc_vec oc_triangle_normal(const oc_triangle *t) {
    return oc_normal_inline(t);
}

/* Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle", 1983. The sign is exact, so
 * the angle jumps just where a ray's crossings do. */
double oc_solid_angle(const oc_triangle *t, oc_vec p) {
    oc_vec a = oc_sub(t->a, p), b = oc_sub(t->b, p), c = oc_sub(t->c, p);
    double la = oc_length(a), lb = oc_length(b), lc = oc_length(c);
    double volume = fabs(oc_dot(oc_cross(a, b), c));
    double spread = la * lb * lc + oc_dot(a, b) * lc + oc_dot(b, c) * la + oc_dot(c, a) * lb;
    return -2 * oc_side_of_plane(t->a, t->b, t->c, p) * atan2(volume, spread);
}

/* Along the 13 axes of Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001. */
bool oc_triangle_intersects_box(const oc_triangle *t, oc_vec center, oc_vec half_size) {
    oc_vec a = oc_sub(t->a, center), b = oc_sub(t->b, center), c = oc_sub(t->c, center);
    oc_vec edges[3] = {oc_sub(b, a), oc_sub(c, b), oc_sub(a, c)};
    for (int i = 0; i < 13; i++) {
        oc_vec unit = oc_with_axis(oc_splat(0), i % 3, 1);
        oc_vec axis = i < 3    ? unit
                      : i < 12 ? oc_cross(edges[i / 3 - 1], unit)
                               : oc_cross(edges[0], edges[1]);
        double first = oc_dot(axis, a), second = oc_dot(axis, b), third = oc_dot(axis, c);
        double gap =
            oc_max(oc_min(oc_min(first, second), third), -oc_max(oc_max(first, second), third));
        if (gap > oc_dot(oc_abs(axis), half_size)) return false;
    }
    return true;
}
