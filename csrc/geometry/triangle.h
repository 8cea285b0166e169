/* One triangle, as a closed set. It may be degenerate: a segment or a point. */
#pragma once

#include "geometry/aabb.h"

/* Its front is the side from which the corners run anticlockwise. */
typedef union {
    struct {
        oc_vec a, b, c;
    };
    oc_vec corner[3];
} oc_triangle;

typedef struct {
    oc_vec start, end;
} oc_segment;

OC_INLINE int oc_next_corner(int corner) {
    return corner == 2 ? 0 : corner + 1;
}

OC_INLINE oc_segment oc_triangle_edge(const oc_triangle *t, int corner) {
    return (oc_segment){t->corner[corner], t->corner[oc_next_corner(corner)]};
}

OC_INLINE oc_vec oc_edge_vector(const oc_triangle *t, int corner) {
    return oc_sub(t->corner[oc_next_corner(corner)], t->corner[corner]);
}

OC_INLINE oc_aabb oc_triangle_aabb(const oc_triangle *t) {
    return oc_aabb_with(oc_aabb_of(t->a, t->b), t->c);
}

OC_INLINE oc_vec oc_triangle_centroid(const oc_triangle *t) {
    return oc_along(t->a, oc_add(oc_sub(t->b, t->a), oc_sub(t->c, t->a)), 1.0 / 3);
}

/* Along the normal, and as long as the area is large. */
OC_INLINE oc_vec oc_vector_area(const oc_triangle *t) {
    return oc_scale(oc_cross(oc_sub(t->b, t->a), oc_sub(t->c, t->a)), 0.5);
}

/* The unit normal, accurate for the thinnest sliver, and zero exactly if `t` is degenerate. */
oc_vec oc_triangle_normal(const oc_triangle *t);

/* The solid angle that `t` fills as seen from `p`: positive from behind. */
double oc_solid_angle(const oc_triangle *t, oc_vec p);

/* Where they barely touch, rounding decides. */
bool oc_triangle_intersects_box(const oc_triangle *t, oc_vec center, oc_vec half_size);
