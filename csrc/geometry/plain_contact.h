/* A short cut to the commonest contact, where a face pushes along its normal. */
#pragma once

#include "geometry/contact.h"
#include "geometry/normal.h"

/* Let S be `span`. It bounds each coordinate of ab, ac and `from_a`, and of the corners as seen
 * from the shape. The three products are those of oc_is_over_face, in another order and before the
 * corners are shifted. Each side rounds under 512 times S^2, so they differ by under 2^-43 S^2.
 * That function is sure of a product over 2^-30 sqrt(6 * 27) S^2 < 0.8 * 2^-26 S^2, and the last
 * term keeps its square from underflow. The three add up to at most sqrt(3) times the magnitude of
 * `area`, so the first two terms also keep oc_obstacle_from from taking the face for a line. */
OC_INLINE bool oc_is_well_over_face(const oc_triangle *t, oc_vec normal, oc_vec from_a, double size,
                                    double span) {
    oc_vec ab = oc_sub(t->b, t->a), ac = oc_sub(t->c, t->a);
    oc_vec area = oc_cross(ab, ac), turned = oc_cross(from_a, normal);
    double by_ab = oc_dot(ab, turned), by_ca = -oc_dot(ac, turned);
    double by_bc = oc_dot(area, normal) - by_ab - by_ca;
    return oc_min(oc_min(by_ab, by_bc), by_ca) >
           0x1p-26 * span * span + 0x1p-48 * size * oc_magnitude(t->a) + 0x1p-400;
}

/* For a shape that touches `t`, with its axis on one side and the nearer end well over the face.
 * There it gives the very bits of oc_find_contact. Elsewhere it returns false, which proves
 * nothing. `is_sphere` saves work, and may be true only if the axis has no length. */
OC_INLINE bool oc_find_plain_contact(const oc_triangle *t, oc_vec origin, const oc_capsule *shape,
                                     bool is_sphere, oc_exit exit, oc_contact *contact) {
    oc_vec normal = oc_normal_inline(t), a = oc_sub(t->a, origin);
    const oc_segment *axis = &shape->axis;
    double start = oc_dot(oc_sub(axis->start, a), normal),
           end = oc_dot(oc_sub(axis->end, a), normal);
    bool takes_end = !is_sphere && (fabs(end) == fabs(start) ? oc_precedes(axis->end, axis->start)
                                                             : fabs(end) < fabs(start));
    oc_vec p = takes_end ? axis->end : axis->start;
    double height = takes_end ? end : start;
    double size = oc_max(oc_magnitude(oc_sub(t->b, t->a)), oc_magnitude(oc_sub(t->c, t->a)));
    double span = size + oc_magnitude(a) + oc_magnitude(axis->start) + oc_magnitude(axis->end);

    /* The height is too great to be taken for 0. And the offset along a unit normal strays from it
     * by under 2^-48 of that height, far less than the resolution, so the face itself pushes. */
    if (!(start * end > 0 && fabs(height) > 0x1p-48 * span && fabs(height) <= shape->radius &&
          oc_is_well_over_face(t, normal, oc_sub(p, a), size, span)))
        return false;
    contact->is_on_face = true;
    contact->distance = fabs(height);
    contact->point = oc_sub(p, oc_scale(normal, height));
    oc_push_from_face(a, normal, shape, exit, contact);
    return true;
}
