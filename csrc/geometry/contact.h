/* How one triangle pushes a sphere or a capsule. */
#pragma once

#include <stdint.h>

#include "geometry/nearest.h"

/* The points within `radius` of the axis. A sphere's axis ends where it starts. */
typedef struct {
    oc_segment axis;
    double radius;
} oc_capsule;

/* Which way a face pushes a shape that has sunk into it. */
typedef enum { OC_TO_FRONT, OC_TO_NEAREST_SIDE, OC_TO_BACK } oc_exit;

typedef struct {
    double distance; /* from the axis */
    oc_vec point;    /* on the triangle */
    oc_vec normal;   /* moving the shape `depth` along this leaves it just touching */
    double depth;
    bool is_on_face; /* pushed by the face itself, not by an edge or a corner */
} oc_contact;

/* Twice the radius plus the length of the axis. */
OC_INLINE double oc_capsule_length(const oc_capsule *shape) {
    return 2 * shape->radius + oc_length(oc_sub(shape->axis.end, shape->axis.start));
}

/* Lengths that differ by less than this are equal to the shape: far above the rounding of its
 * contacts, and far below anything that it could feel. */
OC_INLINE double oc_capsule_resolution(const oc_capsule *shape) {
    return 0x1p-30 * shape->radius +
           0x1p-44 * oc_magnitude(oc_sub(shape->axis.end, shape->axis.start));
}

/* Orders unit normals. Those that differ by rounding alone are the same. They are cut to a grid,
 * which is shifted so that round numbers do not fall on its lines. */
OC_INLINE int oc_normal_order(oc_vec a, oc_vec b) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t first = (int64_t)(oc_on_axis(a, axis) * 0x1p40 + 0.3);
        int64_t second = (int64_t)(oc_on_axis(b, axis) * 0x1p40 + 0.3);
        if (first != second) return first < second ? -1 : 1;
    }
    return 0;
}

/* `to_front` and `to_back` are the moves that clear a face, or both less the same amount. */
OC_INLINE bool oc_leaves_at_back(oc_exit exit, double to_front, double to_back, double resolution) {
    return exit == OC_TO_BACK || (exit == OC_TO_NEAREST_SIDE && to_back < to_front - resolution);
}

/* Sets the normal and the depth of a contact with the plane through `corner`. */
OC_INLINE void oc_push_from_face(oc_vec corner, oc_vec normal, const oc_capsule *shape,
                                 oc_exit exit, oc_contact *contact) {
    double start = oc_dot(oc_sub(shape->axis.start, corner), normal);
    double end = oc_dot(oc_sub(shape->axis.end, corner), normal);
    double to_front = shape->radius - oc_min(start, end);
    double to_back = shape->radius + oc_max(start, end);
    bool goes_back = oc_leaves_at_back(exit, to_front, to_back, oc_capsule_resolution(shape));
    contact->normal = goes_back ? oc_negate(normal) : normal;
    contact->depth = oc_max(goes_back ? to_back : to_front, 0);
}

/* A triangle as seen from a shape's start, so that small moves are not lost in the rounding of
 * large coordinates. */
typedef struct {
    oc_triangle triangle;
    oc_vec normal;   /* zero if it is degenerate, or so thin that rounding has set its front */
    double rounding; /* of lengths measured to it */
} oc_obstacle;

void oc_obstacle_from(oc_obstacle *obstacle, const oc_triangle *t, oc_vec origin);

/* Finds the contact if the triangle is within `max_distance` of the axis. */
bool oc_find_contact(const oc_obstacle *obstacle, const oc_capsule *shape, double max_distance,
                     oc_exit exit, oc_contact *contact);
