/* Finding the faces that a shape in the world may meet.
 *
 * A visitor sees every face within its limit, once, nearer ones mostly first, and some others too.
 * Each walk returns false if the visitor ended it or its worker has failed. */
#pragma once

#include "geometry/ray.h"
#include "octree/group.h"
#include "octree/kernels/kernels.h"

/* A box that moves and grows evenly from time 0 to time 1. */
typedef struct {
    oc_vec start, end;
    oc_vec start_half_size, end_half_size;
} oc_beam;

/* The limit is on the ray's t. Faces before `first_t` may be left out. */
bool oc_walk_ray(const oc_body *body, const oc_ray *ray, double first_t, oc_visitor *visitor);

typedef struct {
    oc_visitor visitor;
    oc_ray ray;
    double first_t;
    bool has_ended; /* by its visitor; false at the start */
} oc_ray_walk;

/* The same for up to OC_FLIGHT_SIZE rays, which go faster together. */
void oc_walk_rays(const oc_body *body, oc_ray_walk *const *rays, size_t count);
void oc_walk_rays_in_group(const oc_group *group, oc_ray_walk *const *rays, size_t count);

/* The limit is on the distance from a segment, which may be a point. */
bool oc_walk_near(const oc_body *body, oc_segment segment, oc_visitor *visitor);

typedef struct {
    oc_visitor visitor;
    oc_segment segment;
    bool has_ended; /* by its visitor; false at the start */
} oc_near_walk;

/* The same for up to OC_FLIGHT_SIZE segments. */
void oc_walk_near_in_group(const oc_group *group, oc_near_walk *const *searches, size_t count);

/* The limit is on the time, and is at most 1. */
bool oc_walk_beam_in_group(const oc_group *group, const oc_beam *beam, oc_visitor *visitor);

/* For a beam given in the body's frame, not in the world, and misplaced there by at most `slack`.
 */
bool oc_walk_beam_in_frame(const oc_body *body, const oc_beam *beam, double slack,
                           oc_visitor *visitor);

/* Visits bodies, not faces: those whose bounds may be within the limit of `box`. The slot is 0. */
bool oc_walk_bodies_near(const oc_group *group, oc_box box, oc_visitor *visitor);
