#include "geometry/matrix.h"

oc_matrix oc_matrix_read(const double numbers[16]) {
    oc_matrix m;
    for (int i = 0; i < 3; i++) {
        m.linear.row[i] = oc_xyz(numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2]);
    }
    m.translation = oc_xyz(numbers[3], numbers[7], numbers[11]);
    return m;
}

void oc_matrix_write(const oc_matrix *m, double numbers[16]) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            numbers[4 * i + j] = oc_on_axis(m->linear.row[i], j);
        numbers[4 * i + 3] = oc_on_axis(m->translation, i);
        numbers[12 + i] = 0;
    }
    numbers[15] = 1;
}

oc_linear oc_linear_product(const oc_linear *a, const oc_linear *b) {
    oc_linear columns = {{oc_column(b, 0), oc_column(b, 1), oc_column(b, 2)}};
    return (oc_linear){{oc_apply(&columns, a->row[0]), oc_apply(&columns, a->row[1]),
                        oc_apply(&columns, a->row[2])}};
}

oc_matrix oc_matrix_product(const oc_matrix *a, const oc_matrix *b) {
    return (oc_matrix){oc_linear_product(&a->linear, &b->linear), oc_place(a, b->translation)};
}

bool oc_is_singular(const oc_linear *m) {
    oc_vec a = oc_abs(m->row[0]), b = oc_abs(m->row[1]), c = oc_abs(m->row[2]);
    double terms = a.x * (b.y * c.z + b.z * c.y) + a.y * (b.z * c.x + b.x * c.z) +
                   a.z * (b.x * c.y + b.y * c.x);
    return !(fabs(oc_determinant(m)) > 16 * OC_ROUNDING * terms + 0x1p-900);
}

oc_linear oc_inverse(const oc_linear *m) {
    oc_vec x = oc_column(m, 0), y = oc_column(m, 1), z = oc_column(m, 2);
    double scale = 1 / oc_determinant(m);
    return (oc_linear){{oc_scale(oc_cross(y, z), scale), oc_scale(oc_cross(z, x), scale),
                        oc_scale(oc_cross(x, y), scale)}};
}

double oc_placed_magnitude(const oc_matrix *m, oc_aabb box) {
    oc_vec turned = oc_apply_to_size(&m->linear, oc_aabb_extent(box));
    return oc_magnitude(oc_add(turned, oc_abs(m->translation)));
}

/* The placed centre has 5 roundings, the half size 4 and the corners 1; a placed point has 4 of its
 * own. That makes 14, under 32. */
oc_aabb oc_place_aabb(const oc_matrix *m, oc_aabb box) {
    oc_aabb placed = oc_aabb_around(oc_place(m, oc_aabb_center(box)),
                                    oc_apply_to_size(&m->linear, oc_aabb_half_size(box)));
    return oc_aabb_grown(placed, 32 * OC_ROUNDING * oc_placed_magnitude(m, box));
}

/* The columns' lengths, times a lower bound on the least singular value of the matrix of unit
 * columns. Gershgorin's circles give a good one for little shear, the determinant for much. */
oc_vec oc_least_stretch(const oc_linear *m) {
    oc_vec x = oc_column(m, 0), y = oc_column(m, 1), z = oc_column(m, 2);
    oc_vec length = oc_xyz(oc_length(x), oc_length(y), oc_length(z));
    double volume = length.x * length.y * length.z;
    if (!(volume > 0)) return oc_splat(0);
    double per_volume = 1 / volume;
    double xy = fabs(oc_dot(x, y)) * length.z, yz = fabs(oc_dot(y, z)) * length.x,
           zx = fabs(oc_dot(z, x)) * length.y;
    double by_circles = 1 - (xy + yz + zx - oc_min(oc_min(xy, yz), zx)) * per_volume;
    double by_determinant = fabs(oc_determinant(m)) * per_volume * (2.0 / 3);
    double least = oc_max(sqrt(oc_max(by_circles - 0x1p-48, 0)), by_determinant - 0x1p-48);
    return oc_scale(length, least);
}
