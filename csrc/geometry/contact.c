#include "geometry/contact.h"

#include "geometry/normal.h"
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
    obstacle->normal = is_line ? oc_splat(0) : oc_normal_inline(t);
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
        oc_push_from_face(t->a, normal, shape, exit, contact);
    } else {
        contact->normal = nearest.distance > resolution
                              ? oc_divide(nearest.offset, nearest.distance)
                              : direction_off_line(t, shape->axis);
        contact->depth = shape->radius - nearest.distance;
    }
    return true;
}
