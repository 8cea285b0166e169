/* Rotations about an axis. The sine and cosine are our own, since those of C libraries differ in
 * their last bits from platform to platform. */
#pragma once

#include "geometry/matrix.h"

/* Up to this angle a sine or cosine is within two roundings of 1 of the true one. */
#define OC_ANGLE_LIMIT 1e6

/* `axis` has unit length. */
oc_linear oc_rotation(oc_vec axis, double angle);

typedef struct {
    oc_vec axis;  /* of unit length */
    double angle; /* from 0 to pi */
} oc_axis_angle;

/* For a matrix that is a rotation, or nearly one. */
oc_axis_angle oc_axis_angle_of(const oc_linear *m);
