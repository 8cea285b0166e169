#include "geometry/contact.h"

static void push_from_face(const oc_triangle *t, oc_vec normal, const oc_capsule *shape,
                           oc_exit exit, oc_contact *contact) {
    double start = oc_dot(oc_sub(shape->axis.start, t->a), normal);
    double end = oc_dot(oc_sub(shape->axis.end, t->a), normal);
    double to_front = shape->radius - oc_min(start, end);
    double to_back = shape->radius + oc_max(start, end);
    bool goes_back = exit == OC_TO_BACK || (exit == OC_TO_NEAREST_SIDE &&
                                            to_back < to_front - oc_capsule_resolution(shape));
    contact->normal = goes_back ? oc_negate(normal) : normal;
    contact->depth = oc_max(goes_back ? to_back : to_front, 0);
}

/* A way off a degenerate triangle that the axis runs right through: across both. */
static oc_vec way_off_a_line(const oc_triangle *t, oc_segment axis) {
    oc_vec line = oc_equal(t->a, t->b) ? oc_sub(t->c, t->a) : oc_sub(t->b, t->a);
    oc_vec along = oc_sub(axis.end, axis.start), across = oc_cross(line, along);
    if (oc_magnitude(line) == 0) line = along;
    if (oc_magnitude(across) == 0)
        across = oc_cross(line, oc_dominant_axis(line) == 0 ? oc_xyz(0, 1, 0) : oc_xyz(1, 0, 0));
    return oc_magnitude(across) > 0 ? oc_unit(across) : oc_xyz(0, 0, 1);
}

bool oc_find_contact(const oc_triangle *t, const oc_capsule *shape, double reach, oc_exit exit,
                     oc_contact *contact) {
    oc_vec normal = oc_triangle_normal(t);
    oc_nearest nearest = oc_equal(shape->axis.start, shape->axis.end)
                             ? oc_nearest_to_point(t, normal, shape->axis.start)
                             : oc_nearest_to_segment(t, normal, shape->axis);
    if (!(nearest.distance <= reach)) return false;

    /* Over a seam, rounding may put the foot just outside both faces. It counts as within. */
    double resolution = oc_capsule_resolution(shape);
    oc_vec sideways = oc_along(nearest.offset, normal, -oc_dot(nearest.offset, normal));
    contact->is_on_face = oc_magnitude(normal) > 0 && oc_magnitude(sideways) <= resolution;
    contact->distance = nearest.distance;
    contact->point = nearest.point;
    if (contact->is_on_face) {
        push_from_face(t, normal, shape, exit, contact);
    } else {
        contact->normal = nearest.distance > resolution
                              ? oc_divide(nearest.offset, nearest.distance)
                              : way_off_a_line(t, shape->axis);
        contact->depth = shape->radius - nearest.distance;
    }
    return true;
}
