/* Binary numbers of any length: sums and products of doubles without rounding, overflow or
 * underflow. This is the slow last resort of the predicates. */
#pragma once

#include <stdint.h>

#include "geometry/vector.h"

/* A double spans at most 67 limbs, and no predicate multiplies more than six. */
#define OC_EXACT_LIMBS (6 * 68)

/* sign * sum of limbs[i] * 2^(32 * (shift + i)). Neither end limb is zero. */
typedef struct {
    int sign, shift, length;
    uint32_t limbs[OC_EXACT_LIMBS];
} oc_exact;

typedef struct {
    oc_exact at[3];
} oc_exact_vec;

/* In all of these the result may not be one of the operands. */
void oc_exact_subtract(oc_exact *result, const oc_exact *a, const oc_exact *b);
void oc_exact_multiply(oc_exact *result, const oc_exact *a, const oc_exact *b);
void oc_exact_difference(oc_exact_vec *result, oc_vec a, oc_vec b);
void oc_exact_cross(oc_exact_vec *result, const oc_exact_vec *a, const oc_exact_vec *b);
void oc_exact_dot(oc_exact *result, const oc_exact_vec *a, const oc_exact_vec *b);

/* a / b, to a few units in the last place. `b` is not zero. */
double oc_exact_ratio(const oc_exact *a, const oc_exact *b);

/* The direction of `v` at unit length, or zero. */
oc_vec oc_exact_unit(const oc_exact_vec *v);
