/* The shortest vector that lies in each of a few half-spaces. */
#pragma once

#include "geometry/vector.h"

/* The vectors x with normal . x >= offset. The normal has unit length. */
typedef struct {
    oc_vec normal;
    double offset;
} oc_halfspace;

/* Finds the shortest vector that misses none of the `count` half-spaces by more than `slack`, given
 * that the shortest for all but the last misses the last. Returns false if there is none. */
bool oc_shortest_within(const oc_halfspace *halfspaces, int count, double slack, oc_vec *shortest);
