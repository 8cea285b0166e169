/* A solid box that may be turned, as a shape to test triangles against. */
#pragma once

#include "geometry/matrix.h"
#include "geometry/triangle.h"

/* Whether a map that is not singular takes each axis to an axis. */
OC_INLINE bool oc_is_along_axes(const oc_linear *m) {
    int zeros = 0;
    for (int i = 0; i < 3; i++)
        zeros += (m->row[i].x == 0) + (m->row[i].y == 0) + (m->row[i].z == 0);
    return zeros == 6;
}

/* The points center + rotation * p, for |p| <= half_size on each axis. The p are its local
 * coordinates. The rotation may mirror, and may be a few percent from orthonormal. */
typedef struct {
    oc_vec center, half_size;
    oc_linear rotation, inverse;

    /* The half sizes, with none under 2^-20 of the largest. The gauge of a point is the factor by
     * which a box of this size must be scaled about the centre to reach it. */
    oc_vec gauge_size;
    double resolution; /* as oc_capsule_resolution */
    double rounding;   /* bounds that of its corners in the world, in any direction */
} oc_turned_box;

void oc_turned_box_set(oc_turned_box *box, oc_vec center, oc_vec half_size,
                       const oc_linear *rotation);
void oc_turned_box_move_to(oc_turned_box *box, oc_vec center);

/* A plane's normal in the world, as a normal in local coordinates. */
OC_INLINE oc_vec oc_box_local_normal(const oc_turned_box *box, oc_vec normal) {
    return oc_apply_transposed(&box->rotation, normal);
}

/* The reverse. */
OC_INLINE oc_vec oc_box_world_normal(const oc_turned_box *box, oc_vec normal) {
    return oc_apply_transposed(&box->inverse, normal);
}

/* How far the box extends from its centre along a unit vector of the world. */
OC_INLINE double oc_box_radius_along(const oc_turned_box *box, oc_vec normal) {
    return oc_dot(oc_abs(oc_box_local_normal(box, normal)), box->half_size);
}

/* Exactly whether a triangle has a point in or on the mesh of the box, whose corners are placed by
 * oc_place and whose sides are split as in shapes.box. For where rounding leaves doubt. */
bool oc_box_mesh_meets(const oc_turned_box *box, const oc_triangle *t);
