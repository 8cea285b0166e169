/* When a moving sphere or capsule runs into one triangle. */
#pragma once

#include "geometry/contact.h"

typedef struct {
    oc_capsule shape;
    oc_vec move;
    double tolerance; /* a contact counts if the move deepens it by more than this */
} oc_sweep;

typedef struct {
    double time;
    oc_vec point, normal; /* on the triangle, and from there toward the shape */
} oc_impact;

/* A radius too small to tell from rounding is raised to where it can be, so that it too stops. */
oc_sweep oc_sweep_of(oc_capsule shape, oc_vec move);

/* The same, for the rounding of a triangle that is far larger than the shape and its move. */
oc_sweep oc_sweep_against(const oc_sweep *sweep, const oc_obstacle *obstacle);

/* Finds when the shape first touches the triangle, if that is no later than `latest` and the
 * contact counts. */
bool oc_find_impact(const oc_obstacle *obstacle, const oc_sweep *sweep, double latest,
                    oc_impact *impact);
