#include "geometry/contact.h"

OC_INLINE void push_from_face(oc_vec corner, oc_vec normal, const oc_capsule *shape, oc_exit exit,
                              oc_contact *contact) {
    double start = oc_dot(oc_sub(shape->axis.start, corner), normal);
    double end = oc_dot(oc_sub(shape->axis.end, corner), normal);
    double to_front = shape->radius - oc_min(start, end);
    double to_back = shape->radius + oc_max(start, end);
    bool goes_back = exit == OC_TO_BACK || (exit == OC_TO_NEAREST_SIDE &&
                                            to_back < to_front - oc_capsule_resolution(shape));
    contact->normal = goes_back ? oc_negate(normal) : normal;
    contact->depth = oc_max(goes_back ? to_back : to_front, 0);
}

/* A direction off a degenerate triangle that the axis runs right through: across both. */
static oc_vec direction_off_line(const oc_triangle *t, oc_segment axis) {
    oc_vec line = oc_equal(t->a, t->b) ? oc_sub(t->c, t->a) : oc_sub(t->b, t->a);
    oc_vec along = oc_sub(axis.end, axis.start), across = oc_cross(line, along);
    if (oc_magnitude(line) == 0) line = along;
    if (oc_magnitude(across) == 0)
        across = oc_cross(line, oc_dominant_axis(line) == 0 ? oc_xyz(0, 1, 0) : oc_xyz(1, 0, 0));
    return oc_magnitude(across) > 0 ? oc_unit(across) : oc_xyz(0, 0, 1);
}

void oc_obstacle_from(oc_obstacle *obstacle, const oc_triangle *t, oc_vec origin) {
    oc_vec a = oc_sub(t->a, origin), ab = oc_sub(t->b, t->a), ac = oc_sub(t->c, t->a);
    double size = oc_max(oc_magnitude(ab), oc_magnitude(ac));
    bool is_line = oc_magnitude(oc_cross(ab, ac)) <= 0x1p-48 * size * (oc_magnitude(t->a) + size);
    obstacle->triangle.a = a;
    obstacle->triangle.b = oc_sub(t->b, origin);
    obstacle->triangle.c = oc_sub(t->c, origin);
    obstacle->normal = is_line ? oc_splat(0) : oc_triangle_normal(t);
    obstacle->rounding = 0x1p-49 * (oc_magnitude(a) + size);
}

bool oc_find_contact(const oc_obstacle *obstacle, const oc_capsule *shape, double max_distance,
                     oc_exit exit, oc_contact *contact) {
    const oc_triangle *t = &obstacle->triangle;
    oc_vec normal = obstacle->normal;
    oc_nearest nearest = oc_nearest_to_segment(t, normal, shape->axis);

    /* At a seam, rounding may put the axis or its foot just outside both faces. It counts as
     * within. */
    double resolution = oc_capsule_resolution(shape) + obstacle->rounding;
    if (nearest.distance <= obstacle->rounding + 0x1p-49 * oc_magnitude(shape->axis.end))
        nearest.distance = 0;
    if (!(nearest.distance <= max_distance)) return false;
    oc_vec sideways = oc_along(nearest.offset, normal, -oc_dot(nearest.offset, normal));
    contact->is_on_face = oc_magnitude(normal) > 0 && oc_magnitude(sideways) <= resolution;
    contact->distance = nearest.distance;
    contact->point = nearest.point;
    if (contact->is_on_face) {
        push_from_face(t->a, normal, shape, exit, contact);
    } else {
        contact->normal = nearest.distance > resolution
                              ? oc_divide(nearest.offset, nearest.distance)
                              : direction_off_line(t, shape->axis);
        contact->depth = shape->radius - nearest.distance;
    }
    return true;
}

/* Let S be `span`. It bounds each coordinate of ab, ac and `from_a`, and of the corners as seen
 * from the shape. The three products are those of oc_is_over_face, in another order and before the
 * corners are shifted. Each side rounds under 512 times S^2, so they differ by under 2^-43 S^2.
 * That function is sure of a product over 2^-30 sqrt(6 * 27) S^2 < 0.8 * 2^-26 S^2, and the last
 * term keeps its square from underflow. The three add up to at most sqrt(3) times the magnitude of
 * `area`, so the first two terms also keep oc_obstacle_from from taking the face for a line. */
OC_INLINE bool is_well_over_face(const oc_triangle *t, oc_vec normal, oc_vec from_a, double size,
                                 double span) {
    oc_vec ab = oc_sub(t->b, t->a), ac = oc_sub(t->c, t->a);
    oc_vec area = oc_cross(ab, ac), turned = oc_cross(from_a, normal);
    double by_ab = oc_dot(ab, turned), by_ca = -oc_dot(ac, turned);
    double by_bc = oc_dot(area, normal) - by_ab - by_ca;
    return oc_min(oc_min(by_ab, by_bc), by_ca) >
           0x1p-26 * span * span + 0x1p-48 * size * oc_magnitude(t->a) + 0x1p-400;
}

bool oc_find_plain_contact(const oc_triangle *t, oc_vec origin, const oc_capsule *shape,
                           oc_exit exit, oc_contact *contact) {
    oc_vec normal = oc_triangle_normal(t), a = oc_sub(t->a, origin);
    const oc_segment *axis = &shape->axis;
    double start = oc_dot(oc_sub(axis->start, a), normal),
           end = oc_dot(oc_sub(axis->end, a), normal);
    bool takes_end =
        fabs(end) == fabs(start) ? oc_precedes(axis->end, axis->start) : fabs(end) < fabs(start);
    oc_vec p = takes_end ? axis->end : axis->start;
    double height = takes_end ? end : start;
    double size = oc_max(oc_magnitude(oc_sub(t->b, t->a)), oc_magnitude(oc_sub(t->c, t->a)));
    double span = size + oc_magnitude(a) + oc_magnitude(axis->start) + oc_magnitude(axis->end);

    /* The height is too great to be taken for 0. And the offset along a unit normal strays from it
     * by under 2^-48 of that height, far less than the resolution, so the face itself pushes. */
    if (!(start * end > 0 && fabs(height) > 0x1p-48 * span && fabs(height) <= shape->radius &&
          is_well_over_face(t, normal, oc_sub(p, a), size, span)))
        return false;
    contact->is_on_face = true;
    contact->distance = fabs(height);
    contact->point = oc_sub(p, oc_scale(normal, height));
    push_from_face(a, normal, shape, exit, contact);
    return true;
}
