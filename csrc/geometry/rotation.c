#include "geometry/rotation.h"

typedef struct {
    double sine, cosine;
} unit_circle;

/* A quarter turn is taken off in three parts, of which the first two have exact multiples (Cody and
 * Waite, "Software Manual for the Elementary Functions", 1980). Within an eighth of a turn,
 * Taylor's series is short by under 2^-58. */
static unit_circle on_unit_circle(double angle) {
    double quarters = floor(angle * 0x1.45f306dc9c883p-1 + 0.5);
    double x = angle - quarters * 0x1.921fb544p0 - quarters * 0x1.0b4611a6p-34 -
               quarters * 0x1.3198a2e037073p-69;
    if (!(fabs(x) < 1)) return (unit_circle){0, 1}; /* far past the limit */
    static const double odd[] = {
        1 / 355687428096000.0, -1 / 1307674368000.0, 1 / 6227020800.0, -1 / 39916800.0,
        1 / 362880.0,          -1 / 5040.0,          1 / 120.0,        -1 / 6.0};
    static const double even[] = {
        1 / 20922789888000.0, -1 / 87178291200.0, 1 / 479001600.0, -1 / 3628800.0,
        1 / 40320.0,          -1 / 720.0,         1 / 24.0,        -1 / 2.0};
    double square = x * x, sine = 0, cosine = 0;
    for (int i = 0; i < 8; i++) {
        sine = (sine + odd[i]) * square;
        cosine = (cosine + even[i]) * square;
    }
    sine = x + x * sine;
    cosine += 1;
    const double values[4] = {sine, cosine, -sine, -cosine};
    int quadrant = (int)(quarters - 4 * floor(quarters / 4));
    return (unit_circle){values[quadrant], values[(quadrant + 1) % 4]};
}

/* Rodrigues' formula. */
oc_linear oc_rotation(oc_vec axis, double angle) {
    unit_circle at = on_unit_circle(angle);
    oc_vec s = oc_scale(axis, at.sine), v = oc_scale(axis, 1 - at.cosine);
    return (oc_linear){{oc_add(oc_scale(axis, v.x), oc_xyz(at.cosine, -s.z, s.y)),
                        oc_add(oc_scale(axis, v.y), oc_xyz(s.z, at.cosine, -s.x)),
                        oc_add(oc_scale(axis, v.z), oc_xyz(-s.y, s.x, at.cosine))}};
}

/* For the first quadrant. Each step adds the sine of what is missing, which cubes the error. */
static double angle_of(double sine, double cosine) {
    double angle = sine < cosine ? sine : 1.5 - cosine;
    for (int i = 0; i < 4; i++) {
        unit_circle at = on_unit_circle(angle);
        angle += sine * at.cosine - cosine * at.sine;
    }
    return angle;
}

/* Each row below is the quaternion times four times one of its parts. That of the largest part is
 * the accurate one (Shepperd, "Quaternion from Rotation Matrix", 1978). */
oc_axis_angle oc_axis_angle_of(const oc_linear *m) {
    oc_vec x = m->row[0], y = m->row[1], z = m->row[2];
    oc_vec skew = oc_xyz(z.y - y.z, x.z - z.x, y.x - x.y);
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, skew.x},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, skew.y},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, skew.z},
                               {skew.x, skew.y, skew.z, 1 + x.x + y.y + z.z}};
    int largest = 3;
    for (int i = 0; i < 3; i++)
        if (rows[i][i] > rows[largest][largest]) largest = i;
    const double *q = rows[largest];
    oc_vec along = oc_scale(oc_xyz(q[0], q[1], q[2]), q[3] < 0 ? -1 : 1);
    double sine = oc_length(along), length = sqrt(sine * sine + q[3] * q[3]);
    if (!(sine > 0x1p-60 * length)) return (oc_axis_angle){oc_xyz(1, 0, 0), 0};
    return (oc_axis_angle){oc_divide(along, sine),
                           2 * angle_of(sine / length, fabs(q[3]) / length)};
}
