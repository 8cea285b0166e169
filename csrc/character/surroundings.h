/* The faces around a character during one move: what it would run into, and what it is near.
 *
 * Positions are offsets from where it started, so that small moves survive large coordinates. A
 * shape's axis is the character's, moved, or else a point. */
#pragma once

#include "geometry/sweep.h"
#include "scene/group.h"

/* A move asks many questions about the same few faces. Up to this many are listed once. */
#define OC_MOST_LISTED_FACES 48

typedef struct {
    oc_obstacle obstacle;
    oc_face_id id;
    const oc_body *body;
} oc_near_face;

typedef struct {
    oc_near_face face;
    oc_nearest nearest; /* to the first axis */
    oc_vec away;        /* an axis that starts at x is at least gap + away . x from the face */
    double gap;
} oc_listed_face;

typedef struct {
    const oc_group *group;
    oc_worker *worker;
    oc_vec origin, axis; /* the start of the first axis in the world, and from there to its end */
    double rounding;     /* of world coordinates hereabouts */
    double range;        /* every face within this of the first axis is listed; negative for none */
    int count;
    oc_listed_face listed[OC_MOST_LISTED_FACES];
} oc_surroundings;

/* Answers are the same whatever the range is. Those about shapes within it are quicker. */
void oc_survey(oc_surroundings *around, const oc_group *group, oc_segment axis, double range,
               oc_worker *worker);

OC_INLINE oc_capsule oc_shape_at(const oc_surroundings *around, oc_vec position, double radius) {
    return (oc_capsule){{position, oc_add(position, around->axis)}, radius};
}

typedef struct {
    oc_impact impact; /* its time is infinite on a miss */
    oc_near_face face;
} oc_cast_hit;

/* Whether the shape has met the face itself, and not an edge or a corner. */
OC_INLINE bool oc_is_on_face(const oc_cast_hit *hit) {
    return fabs(oc_dot(hit->impact.normal, hit->face.obstacle.normal)) > 1 - 0x1p-40;
}

/* Finds the first face that a shape runs into. Unlike oc_sweep_capsule it expects the shape to be
 * free, and lets it sink in by no more than 2^-26 of its radius. Returns false on a miss. */
bool oc_cast(const oc_surroundings *around, oc_capsule shape, oc_vec move, oc_cast_hit *hit);

/* Is given each face within the radius of a shape, in no fixed order. */
typedef void oc_near_face_visitor(void *context, const oc_near_face *face, oc_nearest nearest);

void oc_visit_near_faces(const oc_surroundings *around, oc_capsule shape,
                         oc_near_face_visitor *visit, void *context);
