/* Traversal of one tree: the faces that a shape in the world may meet.
 *
 * A visitor sees every face within its limit, once, nearer ones mostly first, and some others too.
 * Each walk returns false if the visitor ended it or its worker has failed. */
#pragma once

#include "geometry/box_contact.h"
#include "geometry/ray.h"
#include "scene/group.h"
#include "traversal/kernels/kernels.h"

/* A box that moves and grows evenly from time 0 to time 1. */
typedef struct {
    oc_vec start, end;
    oc_vec start_half_size, end_half_size;
} oc_swept_box;

/* The limit is on the ray's t. Faces before `first_t` may be left out. */
bool oc_walk_ray(const oc_body *body, const oc_ray *ray, double first_t, oc_visitor *visitor);

/* The limit is on the distance from a segment, which may be a point. */
bool oc_walk_near(const oc_body *body, oc_segment segment, oc_visitor *visitor);

/* One walk of a stream: of a ray or of a segment, as the function that takes it says. */
typedef struct {
    oc_visitor visitor;
    bool has_ended; /* by its visitor; false at the start */
    union {
        struct {
            oc_ray ray;
            double first_t;
        };
        oc_segment segment;
    };
} oc_stream_walk;

/* These take up to OC_STREAM_SIZE walks, which go faster together. */
void oc_walk_rays(const oc_body *body, oc_stream_walk *const *rays, size_t count);
void oc_walk_rays_in_group(const oc_group *group, oc_stream_walk *const *rays, size_t count);
void oc_walk_near_in_group(const oc_group *group, oc_stream_walk *const *segments, size_t count);

/* For a capsule that goes by `move` from time 0 to 1. The limit is on the time, and is at most 1.
 */
bool oc_walk_swept_capsule_in_group(const oc_group *group, const oc_capsule *shape, oc_vec move,
                                    oc_visitor *visitor);

/* For a swept box given in the body's frame, not in the world, and misplaced there by at most
 * `slack`. The limit is as above. */
bool oc_walk_swept_box_in_frame(const oc_body *body, const oc_swept_box *box, double slack,
                                oc_visitor *visitor);

/* The size and the axes of a box in the frame of the last body that it entered, kept from walk to
 * walk. Set `frame` to NULL at the start, and whenever more than the box's centre changes. */
typedef struct {
    const oc_frame *frame;
    double gain;        /* the most that a local length grows on any axis of the frame */
    oc_vec half_size;   /* times the gain */
    oc_vec local_gains; /* likewise from the frame to each axis of the probe */
    float radius_error;
    oc_turned_box_probe probe;
} oc_box_in_frame;

/* For a box that stands `move` from its place. The limit is on the gauge, and is at most 1.
 * A visitor that never lowers it is served faster if it gives a `key`, which starts as 0. Then the
 * faces come unsorted, and each finds a bound on its gauge there, for oc_key_is_within. */
bool oc_walk_turned_box_in_group(const oc_group *group, const oc_turned_box *box, oc_vec move,
                                 oc_box_in_frame *kept, float *key, oc_visitor *visitor);

/* Whether a walk with this limit on the gauge might visit a face. */
OC_INLINE bool oc_key_is_within(float key, double limit) {
    return !(key > oc_rounded_up(limit));
}

/* Visits bodies, not faces: those whose bounds may be within the limit of `box`. The slot is 0. */
bool oc_walk_bodies_near(const oc_group *group, oc_aabb box, oc_visitor *visitor);

/* Likewise, each body that oc_walk_near_in_group would enter. */
bool oc_walk_bodies_near_segment(const oc_group *group, oc_segment segment, oc_visitor *visitor);
