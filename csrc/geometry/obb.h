/* Oriented bounding boxes, in float64. */
#pragma once

#include "geometry/matrix.h"

typedef struct {
    oc_vec center, half_size;
    oc_linear axes; /* the rows; orthonormal to 16 roundings */
} oc_obb;

/* Orthonormal rows: the first along `first`, and the second as near `second` as it can be. Either
 * may be zero. */
oc_linear oc_orthonormal_axes(oc_vec first, oc_vec second);

/* A box that holds the placing of a box that is given along `axes`, with its first axis along the
 * longest edge. `error` is how far a point may
 * be outside it once placed, as a distance. */
oc_obb oc_place_obb(const oc_matrix *m, const oc_linear *axes, oc_aabb box, double error);

/* The bounds of `box` along any orthonormal axes, measured from `origin`. They are not padded. */
OC_INLINE oc_aabb oc_obb_along(const oc_obb *box, const oc_linear *axes, oc_vec origin) {
    oc_linear turn = {{oc_apply(&box->axes, axes->row[0]), oc_apply(&box->axes, axes->row[1]),
                       oc_apply(&box->axes, axes->row[2])}};
    return oc_aabb_around(oc_apply(axes, oc_sub(box->center, origin)),
                          oc_apply_to_size(&turn, box->half_size));
}

/* The inverse of that, padded for the rounding of both. */
oc_obb oc_obb_from(oc_aabb bounds, const oc_linear *axes, oc_vec origin);

/* True only if the boxes are surely more than `distance` apart. */
bool oc_obbs_are_apart(const oc_obb *a, const oc_obb *b, double distance);

/* An eighth of the surface area of a box. */
OC_INLINE double oc_box_area(oc_vec half_size) {
    return half_size.x * half_size.y + half_size.z * (half_size.x + half_size.y);
}
