/* The lengths that are lost in the rounding of two bodies, in the world. */
#pragma once

#include "scene/body.h"

/* The diagonal of the mesh's own bounds, as the matrix stretches it. Turning does not change it. */
double oc_body_diagonal(const oc_body *body);

/* What storing the mesh as float32 may have moved a vertex by. */
double oc_storage_rounding(const oc_body *body);

/* The part of that which is forgiven: the larger of the two, each capped at 1e-3 of the smaller
 * diagonal if its source was float32, and at 1e-4 otherwise. */
double oc_storage_tolerance(const oc_body *a, const oc_body *b);

/* What a report forgives by default. */
double oc_rounding_tolerance(const oc_body *a, const oc_body *b);

/* The most that it can be, if one body's diagonal is at most `diagonal` and neither has more
 * storage rounding than `rounding`. */
double oc_most_rounding_tolerance(double diagonal, double rounding);

/* The part of that which a search may overlook. It is less where a part's bounds are far larger
 * than its faces, as when they lie in distant pieces. */
double oc_negligible_length(const oc_body *a, const oc_body *b, oc_worker *worker);

/* The most of that tolerance that the body's size can account for. */
double oc_size_tolerance(const oc_body *body);

/* What float64 cannot resolve where the bodies stand. */
double oc_arithmetic_noise(const oc_body *a, const oc_body *b);
