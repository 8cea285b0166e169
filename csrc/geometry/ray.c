#include "geometry/ray.h"

/* The crossing's t is height / descent. */
static void exact_fraction(const oc_ray *ray, const oc_triangle *t, oc_exact *height,
                           oc_exact *descent) {
    oc_arrow first = {t->a, t->b}, second = {t->a, t->c};
    oc_volume_exact(height, first, second, (oc_arrow){ray->origin, t->a});
    oc_volume_exact(descent, first, second, ray->aim);
}

static bool is_accurate(oc_estimate estimate) {
    return estimate.error < OC_CROSSING_ERROR / 4 * fabs(estimate.value);
}

/* Where the ray's line meets the plane, or -1 if that is behind the origin. */
static double plane_parameter(const oc_ray *ray, const oc_triangle *t) {
    oc_rounded_cross normal = oc_cross_rounded(oc_sub(t->b, t->a), oc_sub(t->c, t->a));
    oc_estimate height = oc_volume_estimate(&normal, oc_sub(t->a, ray->origin));
    oc_estimate descent = oc_volume_estimate(&normal, ray->direction);
    if (oc_sign_is_certain(height) && oc_sign_is_certain(descent)) {
        if ((height.value < 0) != (descent.value < 0)) return -1;
        if (is_accurate(height) && is_accurate(descent)) return height.value / descent.value;
    }
    oc_exact exact_height, exact_descent;
    exact_fraction(ray, t, &exact_height, &exact_descent);
    if (exact_descent.sign == 0 || exact_height.sign == -exact_descent.sign) return -1;
    return oc_exact_ratio(&exact_height, &exact_descent);
}

/* Which way round the ray passes an edge. Two faces that share the edge get opposite answers. */
OC_INLINE int passing_side(const oc_ray *ray, oc_vec start, oc_vec end) {
    return oc_volume_sign((oc_arrow){ray->origin, start}, (oc_arrow){start, end}, ray->aim);
}

static bool crosses_exactly(const oc_ray *ray, const oc_triangle *triangle, oc_side side,
                            oc_crossing *crossing) {
    int ab = passing_side(ray, triangle->a, triangle->b);
    int bc = passing_side(ray, triangle->b, triangle->c);
    int ca = passing_side(ray, triangle->c, triangle->a);
    bool from_front = (ab < 0) | (bc < 0) | (ca < 0), from_back = (ab > 0) | (bc > 0) | (ca > 0);
    if (from_front == from_back) return false;
    if (side == (from_front ? OC_SIDE_BACK : OC_SIDE_FRONT)) return false;
    *crossing = (oc_crossing){plane_parameter(ray, triangle), from_front, ab * bc * ca == 0};
    return crossing->t >= 0;
}

/* Moller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997, trusted only where
 * a coarse bound on its error leaves no doubt. */
bool oc_ray_crosses(const oc_ray *ray, const oc_triangle *triangle, oc_side side,
                    oc_crossing *crossing) {
    oc_vec ab = oc_sub(triangle->b, triangle->a), ac = oc_sub(triangle->c, triangle->a);
    oc_vec start = oc_sub(ray->origin, triangle->a);
    oc_vec normal = oc_cross(ab, ac), moment = oc_cross(start, ray->direction);
    double descent = -oc_dot(normal, ray->direction), sign = copysign(1, descent);
    double height = sign * oc_dot(normal, start);
    double u = sign * oc_dot(ac, moment), v = -sign * oc_dot(ab, moment);
    double inside = oc_min(oc_min(u, v), fabs(descent) - u - v);

    /* Each of these determinants has six terms, and at most eight roundings in each. */
    double size = oc_max(oc_magnitude(ab), oc_magnitude(ac)), offset = oc_magnitude(start);
    double per_length = 64 * OC_ROUNDING * size, speed = oc_magnitude(ray->direction);
    double descent_error = per_length * size * speed + OC_UNDERFLOW;
    double height_error = per_length * size * offset + OC_UNDERFLOW;
    bool is_clear = (fabs(inside) > 2 * (per_length * offset * speed + descent_error)) &&
                    is_accurate((oc_estimate){descent, descent_error}) &&
                    is_accurate((oc_estimate){height, height_error});
    if (!is_clear) return crosses_exactly(ray, triangle, side, crossing);

    bool from_front = descent > 0;
    crossing->t = height / fabs(descent);
    crossing->from_front = from_front;
    crossing->on_edge = false;
    return (inside > 0) & (height > 0) & (side != (from_front ? OC_SIDE_BACK : OC_SIDE_FRONT));
}

static int exact_order(const oc_ray *ray, const oc_triangle *first, const oc_triangle *second) {
    if (oc_equal(first->a, second->a) && oc_equal(first->b, second->b) &&
        oc_equal(first->c, second->c))
        return 0;
    oc_exact height[2], descent[2], left, right, difference;
    exact_fraction(ray, first, &height[0], &descent[0]);
    exact_fraction(ray, second, &height[1], &descent[1]);
    oc_exact_multiply(&left, &height[0], &descent[1]);
    oc_exact_multiply(&right, &height[1], &descent[0]);
    oc_exact_subtract(&difference, &left, &right);
    return difference.sign * descent[0].sign * descent[1].sign;
}

int oc_crossing_order(const oc_ray *ray, const oc_triangle *first, double first_t,
                      const oc_triangle *second, double second_t) {
    if (fabs(first_t - second_t) > 2 * OC_CROSSING_ERROR * (first_t + second_t))
        return oc_sign(first_t - second_t);
    return exact_order(ray, first, second);
}
