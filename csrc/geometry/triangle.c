#include "geometry/triangle.h"

#include "geometry/predicates.h"

static oc_vec sliver_normal(const oc_triangle *t) {
    oc_exact_vec first, second, cross;
    oc_exact_difference(&first, t->b, t->a);
    oc_exact_difference(&second, t->c, t->a);
    oc_exact_cross(&cross, &first, &second);
    return oc_exact_unit(&cross);
}

oc_vec oc_triangle_normal(const oc_triangle *t) {
    oc_rounded_cross cross = oc_cross_rounded(oc_sub(t->b, t->a), oc_sub(t->c, t->a));
    double squared = oc_dot(cross.value, cross.value);
    /* Cancellation may take at most 14 of the 53 bits. */
    if (squared > 0x1p-28 * oc_dot(cross.terms, cross.terms) + OC_UNDERFLOW)
        return oc_add(oc_divide(cross.value, sqrt(squared)), oc_splat(0));
    return sliver_normal(t);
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
