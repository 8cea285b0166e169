/* The axes are those of Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001. */
#include "geometry/box_contact.h"

#include "geometry/predicates.h"

/* A triangle, and one more for each side of a box that cuts it. */
#define MAX_CORNERS 9

void oc_box_obstacle_from(oc_box_obstacle *seen, const oc_turned_box *box, oc_vec move,
                          const oc_triangle *t) {
    oc_obstacle_from(&seen->obstacle, t, box->center);
    for (int i = 0; i < 3; i++)
        seen->local.corner[i] =
            oc_apply(&box->inverse, oc_sub(seen->obstacle.triangle.corner[i], move));
}

bool oc_box_holds_a_corner(const oc_turned_box *box, const oc_triangle *t, oc_triangle *local) {
    double overlap = -INFINITY;
    for (int i = 0; i < 3; i++) {
        local->corner[i] = oc_apply(&box->inverse, oc_sub(t->corner[i], box->center));
        overlap = oc_max(overlap, oc_least(oc_sub(box->half_size, oc_abs(local->corner[i]))));
    }
    return overlap > 16 * box->rounding + 0x1p-480;
}

/* A box that shrinks by `depth` on every side draws back by `depth * length` along the normal. Once
 * a plane parts it from a triangle, so does one of the 13 axes. The error of their test is as in
 * oc_box_touches, where an obstacle's `rounding` is at most 3 * 2^-49 of its farthest corner. The
 * move counts as a corner, and rounding the heights here adds under a quarter to the 48 * 2^-49. */
oc_box_support oc_box_support_along(const oc_turned_box *box, oc_vec move, oc_vec normal,
                                    double depth) {
    oc_vec weights = oc_abs(oc_box_local_normal(box, normal));
    double length = oc_dot(weights, oc_splat(1)), error_rate = 0x1p-43 * length;
    double error = 20 * box->rounding * length + error_rate * oc_magnitude(move) + 0x1p-480;
    double bottom = oc_dot(normal, move) - oc_dot(weights, box->half_size);
    return (oc_box_support){normal, bottom + depth * length - error, error_rate};
}

/* What the axes so far have shown. */
typedef struct {
    double overlap, gauge, slack;
    int best; /* the number of the axis that set the gauge */
} tally;

/* The triangle spans `first` to `second` on an axis whose coordinates have the magnitudes u and v,
 * along two edges of the box. */
OC_INLINE void try_axis(tally *so_far, int number, double first, double second, double u, double v,
                        const double half_sizes[2], const double gauge_sizes[2]) {
    double length = u + v;
    if (!(length > 0x1p-500)) return;
    double gap = oc_max(oc_min(first, second), -oc_max(first, second));
    double overlap = (u * half_sizes[0] + v * half_sizes[1] - gap) / length;
    double gauge = (gap - so_far->slack * length) / (u * gauge_sizes[0] + v * gauge_sizes[1]);
    so_far->overlap = oc_min(so_far->overlap, overlap);
    so_far->best = gauge > so_far->gauge ? number : so_far->best;
    so_far->gauge = oc_max(gauge, so_far->gauge);
}

/* The four axes that go with one axis of the box: itself, and its products with the edges. */
OC_INLINE void try_axes_of(tally *so_far, const oc_turned_box *box, const oc_triangle *t, int k) {
    int i = oc_next_corner(k), j = oc_next_corner(i);
    double half_sizes[2] = {oc_on_axis(box->half_size, i), oc_on_axis(box->half_size, j)};
    double gauge_sizes[2] = {oc_on_axis(box->gauge_size, i), oc_on_axis(box->gauge_size, j)};
    double u[3] = {oc_on_axis(t->a, i), oc_on_axis(t->b, i), oc_on_axis(t->c, i)};
    double v[3] = {oc_on_axis(t->a, j), oc_on_axis(t->b, j), oc_on_axis(t->c, j)};
    try_axis(so_far, 4 * i + 3, oc_min(oc_min(u[0], u[1]), u[2]), oc_max(oc_max(u[0], u[1]), u[2]),
             1, 0, half_sizes, gauge_sizes);
    for (int edge = 0; edge < 3; edge++) {
        int end = oc_next_corner(edge), apex = oc_next_corner(end);
        double along_u = v[edge] - v[end], along_v = u[end] - u[edge];
        try_axis(so_far, 4 * k + edge, along_u * u[edge] + along_v * v[edge],
                 along_u * u[apex] + along_v * v[apex], fabs(along_u), fabs(along_v), half_sizes,
                 gauge_sizes);
    }
}

static oc_vec axis_toward_box(const oc_triangle *t, int number) {
    oc_vec axis = oc_with_axis(oc_splat(0), number / 4, 1);
    if (number % 4 < 3) {
        oc_segment edge = oc_triangle_edge(t, number % 4);
        axis = oc_cross(axis, oc_sub(edge.end, edge.start));
    }
    oc_vec heights = oc_xyz(oc_dot(axis, t->a), oc_dot(axis, t->b), oc_dot(axis, t->c));
    return oc_least(heights) > oc_least(oc_negate(heights)) ? oc_negate(axis) : axis;
}

double oc_box_overlap_with_plane(const oc_turned_box *box, const oc_box_obstacle *seen) {
    oc_vec normal = oc_box_local_normal(box, seen->obstacle.normal), weights = oc_abs(normal);
    double gap = fabs(oc_dot(normal, seen->local.a)), length = oc_dot(weights, oc_splat(1));
    return length > 0 ? (oc_dot(weights, box->half_size) - gap) / length : INFINITY;
}

void oc_test_box_axes(const oc_turned_box *box, const oc_box_obstacle *seen,
                      oc_box_axis_test *test) {
    /* At a seam, rounding may put the first point of contact just outside both faces. So the
     * triangle is widened on every axis, and its normal wins unless it loses by more than that. */
    double rounding = seen->obstacle.rounding;
    tally so_far = {INFINITY, -INFINITY, box->resolution + 2 * rounding, 3};
    try_axes_of(&so_far, box, &seen->local, 2);
    try_axes_of(&so_far, box, &seen->local, 0);
    try_axes_of(&so_far, box, &seen->local, 1);

    *test = (oc_box_axis_test){so_far.overlap, oc_max(so_far.gauge, 0), false, oc_splat(0)};
    oc_vec normal = oc_box_local_normal(box, seen->obstacle.normal), weights = oc_abs(normal);
    if (oc_magnitude(normal) > 0) {
        double gap = fabs(oc_dot(normal, seen->local.a)), length = oc_dot(weights, oc_splat(1));
        double radius = oc_dot(weights, box->gauge_size);
        test->overlap = oc_min(test->overlap, oc_box_overlap_with_plane(box, seen));
        test->is_on_face = oc_max(gap - rounding, 0) >= test->gauge * radius;
        test->gauge = oc_max((gap - so_far.slack * length) / radius, test->gauge);
    }
    if (!test->is_on_face) test->axis = axis_toward_box(&seen->local, so_far.best);
}

/* A local corner is off by 4 roundings of its terms and the inverse's own 8, and a projection adds
 * 4. The obstacle's `rounding` is 16 of its magnitude, and the terms add up to under twice that.
 * A face without a normal is within twice its `rounding`, and 4 times the box's, of a line. */
bool oc_box_touches(const oc_turned_box *box, const oc_triangle *t, const oc_box_obstacle *seen,
                    const oc_box_axis_test *test) {
    double error = 16 * (seen->obstacle.rounding + box->rounding) + 0x1p-480;
    return fabs(test->overlap) > error ? test->overlap > 0 : oc_box_mesh_meets(box, t);
}

void oc_push_box(const oc_turned_box *box, const oc_box_obstacle *seen,
                 const oc_box_axis_test *test, oc_exit exit, oc_contact *contact) {
    const oc_triangle *t = &seen->local;
    oc_vec normal =
        test->is_on_face ? seen->obstacle.normal : oc_unit(oc_box_world_normal(box, test->axis));
    oc_vec local = oc_box_local_normal(box, normal);
    double height = oc_dot(local, t->a);
    if (!test->is_on_face) {
        height = oc_max(height, oc_max(oc_dot(local, t->b), oc_dot(local, t->c)));
    } else if (oc_leaves_at_back(exit, height, -height, box->resolution)) {
        normal = oc_negate(normal);
        height = -height;
    }
    contact->is_on_face = test->is_on_face;
    contact->normal = oc_add(normal, oc_splat(0));
    contact->depth = oc_max(oc_dot(oc_abs(local), box->half_size) + height, 0);
}

typedef struct {
    int count;
    oc_vec corner[MAX_CORNERS];
} piece;

/* Keeps the part where normal . p <= limit. If rounding leaves none, or too many corners, it keeps
 * all. */
static void clip(piece *p, oc_vec normal, double limit) {
    oc_vec kept[2 * MAX_CORNERS], start = p->corner[p->count - 1];
    double before = oc_dot(normal, start) - limit;
    int count = 0;
    for (int i = 0; i < p->count; i++) {
        oc_vec end = p->corner[i];
        double after = oc_dot(normal, end) - limit;
        if ((before <= 0) != (after <= 0))
            kept[count++] = oc_along(start, oc_sub(end, start), before / (before - after));
        if (after <= 0) kept[count++] = end;
        start = end;
        before = after;
    }
    if (count == 0 || count > MAX_CORNERS) return;
    p->count = count;
    for (int i = 0; i < count; i++)
        p->corner[i] = kept[i];
}

static oc_vec nearest_on_boundary(const piece *p) {
    oc_vec nearest = p->corner[0], start = p->corner[p->count - 1];
    for (int i = 0; i < p->count; start = p->corner[i++]) {
        oc_vec along = oc_sub(p->corner[i], start);
        double squared = oc_dot(along, along);
        double t = squared > 0 ? oc_clamp(-oc_dot(start, along) / squared, 0, 1) : 0;
        oc_vec point = oc_along(start, along, t);
        if (oc_dot(point, point) < oc_dot(nearest, nearest)) nearest = point;
    }
    return nearest;
}

bool oc_box_meets_face_squarely(const oc_turned_box *box, const oc_obstacle *obstacle,
                                oc_vec *point) {
    oc_vec normal = oc_box_local_normal(box, obstacle->normal), toward = oc_splat(0);
    for (int axis = 0; axis < 3; axis++) {
        double slope = oc_on_axis(normal, axis), size = oc_on_axis(box->gauge_size, axis);
        if (fabs(slope) > 0x1p-40) toward = oc_with_axis(toward, axis, copysign(size, slope));
    }
    double height = oc_dot(obstacle->normal, obstacle->triangle.a);
    *point = oc_apply(&box->rotation, oc_scale(toward, height / oc_dot(normal, toward)));
    return oc_is_over_face(&obstacle->triangle, obstacle->normal, *point);
}

oc_vec oc_box_contact_point(const oc_turned_box *box, const oc_box_obstacle *seen,
                            const oc_box_axis_test *test) {
    const oc_obstacle *obstacle = &seen->obstacle;
    const oc_triangle *t = &obstacle->triangle;
    oc_vec point;
    if (test->is_on_face && oc_box_meets_face_squarely(box, obstacle, &point)) return point;
    piece p = {3, {t->a, t->b, t->c}};
    double slack = 2 * box->resolution + 4 * obstacle->rounding;
    for (int axis = 0; axis < 3; axis++) {
        double limit = test->gauge * oc_on_axis(box->gauge_size, axis) + slack;
        clip(&p, box->inverse.row[axis], limit);
        clip(&p, oc_negate(box->inverse.row[axis]), limit);
    }
    return nearest_on_boundary(&p);
}

bool oc_box_holds_an_edge(const oc_turned_box *box, const oc_box_obstacle *seen) {
    oc_vec h = oc_add(box->half_size, oc_splat(box->resolution));
    for (int i = 0; i < 3; i++) {
        oc_segment edge = oc_triangle_edge(&seen->local, i);
        oc_vec along = oc_sub(edge.end, edge.start);
        oc_vec radii = oc_cross_rounded(oc_abs(along), h).terms;
        if (oc_aabb_contains(oc_aabb_around(oc_splat(0), radii), oc_cross(along, edge.start)) &&
            oc_aabbs_overlap(oc_aabb_around(oc_splat(0), h), oc_aabb_of(edge.start, edge.end)))
            return true;
    }
    return false;
}
