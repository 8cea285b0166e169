/* A ray against one triangle. Whether it crosses, on which side, and which of two crossings comes
 * first are all exact, so no ray slips between neighbours. */
#pragma once

#include "geometry/predicates.h"
#include "geometry/triangle.h"

/* The points origin + t * direction, for t >= 0. `direction` is `aim` rounded. */
typedef struct {
    oc_vec origin, direction;
    oc_arrow aim;
} oc_ray;

typedef enum { OC_SIDE_DOUBLE, OC_SIDE_FRONT, OC_SIDE_BACK } oc_side;

/* A crossing's `t` is within this fraction of the true value. */
#define OC_CROSSING_ERROR 0x1p-36

typedef struct {
    double t;
    bool from_front;
    bool on_edge; /* on an edge or a corner */
} oc_crossing;

OC_INLINE oc_ray oc_ray_along(oc_vec origin, oc_vec direction) {
    /* A power of two changes no answer, and keeps the direction's square from vanishing. */
    if (oc_magnitude(direction) < 0x1p-200)
        direction = oc_scale(direction, oc_magnitude(direction) < 0x1p-700 ? 0x1p800 : 0x1p300);
    return (oc_ray){origin, direction, {oc_splat(0), direction}};
}

/* The ray that passes exactly through `target`, at t = 1. */
OC_INLINE oc_ray oc_ray_through(oc_vec origin, oc_vec target) {
    return (oc_ray){origin, oc_sub(target, origin), {origin, target}};
}

/* A ray in the triangle's plane does not cross it, so none crosses a degenerate one. */
bool oc_ray_crosses(const oc_ray *ray, const oc_triangle *triangle, oc_side side,
                    oc_crossing *crossing);

/* -1, 0 or 1 as the crossing of `first`, at `first_t`, comes before, with or after the other. */
int oc_crossing_order(const oc_ray *ray, const oc_triangle *first, double first_t,
                      const oc_triangle *second, double second_t);
