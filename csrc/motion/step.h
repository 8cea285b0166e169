/* The motion of a kinematic tree from one configuration, at time 0, to another, at time 1; and
 * bounds on how far its parts move. */
#pragma once

#include "motion/kinematic_tree.h"
#include "motion/placed_part.h"

/* Within its parent, a frame's origin is at start.translation + t shift. Its axes are
 * rotation(axis, t angle) (start.linear + t drift), where the drift is what rounding left in the
 * poses. */
typedef struct {
    oc_matrix start;
    oc_vec shift, axis;
    double angle;
    oc_linear drift;
    bool has_drift; /* whenever two poses differ in more than their origins */
    bool moves;
} oc_frame_motion;

typedef enum { OC_GOOD_STEP, OC_CHANGES_SHAPE, OC_CHANGES_HAND, OC_HALF_TURN } oc_step_fault;

/* The step of one frame between two of its poses. */
oc_step_fault oc_motion_between(const oc_matrix *start, const oc_matrix *end,
                                oc_frame_motion *motion);

typedef struct oc_step_frame oc_step_frame;
typedef struct oc_step_part oc_step_part;

typedef struct {
    const oc_kinematic_tree *tree;
    oc_worker *worker; /* counts the walks up the tree; loops over parts must ask it to go on */
    double time;
    uint64_t moment; /* counts the times set, and marks what has been worked out for the latest */
    oc_step_frame *frames;
    oc_step_part *parts;
    int32_t *chain;
} oc_step;

/* The step lives in `scratch`, a list of bytes. Steps between poses must be good ones. */
bool oc_step_start(oc_step *step, const oc_kinematic_tree *tree, const oc_configuration *start,
                   const oc_configuration *end, oc_list *scratch, oc_worker *worker);

/* Parts are placed when they are asked for, and stay good until the next time is set. */
void oc_step_set_time(oc_step *step, double time);
oc_placed_part *oc_step_part_now(oc_step *step, int32_t part);

/* A frame to measure motion in: -1 for the world. */
typedef struct {
    int32_t frame;
    double distortion; /* its own motion changes no distance by more than this factor */
} oc_reference;

/* A distortion up to this is the rounding of a rigid motion. */
#define OC_NO_DISTORTION (1 + 0x1p-40)

/* The nearest frame that moves, of the part's own and those above it. Parts with the same carrier
 * ride together: nothing moves between either and their common ancestor. */
oc_reference oc_carrier_of(const oc_step *step, int32_t part);

/* The lowest common ancestor whose distortion is at most `most_distortion`. */
oc_reference oc_common_reference(const oc_step *step, int32_t a, int32_t b, double most_distortion);

/* Within a time h of the present, no point of the part moves farther against `frame`, which is an
 * ancestor, than h times this. */
double oc_speed_bound(oc_step *step, int32_t part, int32_t frame);

/* That speed times `half_span`, but finite even where the speed is not. */
double oc_travel_bound(oc_step *step, int32_t part, int32_t frame, double half_span);

/* The same for a time of up to `half_span` either way, but with the direction of the motion where
 * all frames above the part are rigid. */
oc_travel oc_part_travel(oc_step *step, int32_t part, int32_t frame, double half_span);

/* How far rounding may put a point of the part from its true place, at any time. */
double oc_placing_error(const oc_step *step, int32_t part);
