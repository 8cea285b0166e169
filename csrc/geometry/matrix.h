/* Affine maps on column vectors. */
#pragma once

#include "geometry/aabb.h"

typedef struct {
    oc_vec row[3];
} oc_linear;

typedef struct {
    oc_linear linear;
    oc_vec translation;
} oc_matrix;

#define OC_IDENTITY ((oc_matrix){{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {0, 0, 0}})

OC_INLINE oc_vec oc_apply(const oc_linear *m, oc_vec v) {
    return oc_xyz(oc_dot(m->row[0], v), oc_dot(m->row[1], v), oc_dot(m->row[2], v));
}

OC_INLINE oc_vec oc_apply_transposed(const oc_linear *m, oc_vec v) {
    return oc_along(oc_along(oc_scale(m->row[0], v.x), m->row[1], v.y), m->row[2], v.z);
}

/* The half size of the box around the image of a box of `half_size`. */
OC_INLINE oc_vec oc_apply_to_size(const oc_linear *m, oc_vec half_size) {
    return oc_xyz(oc_dot(oc_abs(m->row[0]), half_size), oc_dot(oc_abs(m->row[1]), half_size),
                  oc_dot(oc_abs(m->row[2]), half_size));
}

/* The one definition of a placed vertex: per row, ((m0*x + m1*y) + m2*z) + m3. */
OC_INLINE oc_vec oc_place(const oc_matrix *m, oc_vec v) {
    return oc_add(oc_apply(&m->linear, v), m->translation);
}

OC_INLINE oc_linear oc_linear_scaled(const oc_linear *m, double s) {
    return (oc_linear){{oc_scale(m->row[0], s), oc_scale(m->row[1], s), oc_scale(m->row[2], s)}};
}

OC_INLINE oc_vec oc_column(const oc_linear *m, int j) {
    return oc_xyz(oc_on_axis(m->row[0], j), oc_on_axis(m->row[1], j), oc_on_axis(m->row[2], j));
}

OC_INLINE double oc_determinant(const oc_linear *m) {
    return oc_dot(m->row[0], oc_cross(m->row[1], m->row[2]));
}

/* From and to the 16 numbers of a 4x4 matrix, row by row. The last row is 0 0 0 1. */
oc_matrix oc_matrix_read(const double numbers[16]);
void oc_matrix_write(const oc_matrix *m, double numbers[16]);

oc_linear oc_linear_product(const oc_linear *a, const oc_linear *b);
oc_matrix oc_matrix_product(const oc_matrix *a, const oc_matrix *b);

/* True if the determinant is zero, or so near it that rounding could have set its sign. */
bool oc_is_singular(const oc_linear *m);

oc_linear oc_inverse(const oc_linear *m);

/* A bound on the magnitude of every number in the placing of any point of `box`. */
double oc_placed_magnitude(const oc_matrix *m, oc_aabb box);

/* A box that holds the placing of every point of `box`, rounding included. */
oc_aabb oc_place_aabb(const oc_matrix *m, oc_aabb box);

/* Factors per axis such that no vector grows more by them than by `m`. They are tight unless `m`
 * shears, which lets distances be bounded in a stretched mesh's own axes. */
oc_vec oc_least_stretch(const oc_linear *m);
