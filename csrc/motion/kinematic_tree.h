/* A tree of frames that carry meshes. It serves a robot, whose frames move by joints, and a scene,
 * whose frames have stacks of poses. It never changes, so any number of threads may read it. */
#pragma once

#include "mesh/mesh.h"

typedef enum { OC_FIXED, OC_REVOLUTE, OC_PRISMATIC, OC_BASE, OC_POSED } oc_joint_kind;

/* A frame, and how it hangs from its parent. */
typedef struct {
    int32_t parent; /* an earlier frame, or -1 for the world */
    int32_t depth;  /* 1 under the world */
    oc_joint_kind kind;
    oc_matrix origin;
    const double *poses; /* if OC_POSED: 16 numbers for each, in place of the origin */

    /* A joint moves its frame from the origin, about or along `axis`, by multiplier * q[column] +
     * offset. Its origin is rigid. */
    oc_vec axis;
    int32_t column;
    double multiplier, offset;
} oc_joint;

/* A mesh with faces, fixed in a frame. */
typedef struct {
    const oc_mesh *mesh;
    int32_t frame;
    int64_t object; /* the caller's number for it */
} oc_part;

typedef struct {
    int32_t a, b;
} oc_part_pair;

typedef struct {
    const oc_joint *joints;
    size_t frame_count, column_count;
    const oc_part *parts; /* in the order of their objects */
    size_t part_count;
    const oc_part_pair *pairs; /* those that are tested against each other, sorted; NULL for all */
    size_t pair_count;
} oc_kinematic_tree;

/* All that sets the frames at one moment. */
typedef struct {
    const double *q; /* one for each column */
    size_t pose;     /* of the stacks */
    oc_matrix base;  /* in place of the origin of an OC_BASE frame */
} oc_configuration;

double oc_joint_position(const oc_joint *joint, const double *q);

/* The frame within its parent. */
oc_matrix oc_local_matrix(const oc_joint *joint, const oc_configuration *at);

/* Forward kinematics: fills one matrix for each frame. */
void oc_world_matrices(const oc_kinematic_tree *tree, const oc_configuration *at, oc_matrix *world);

/* Adds, to each column of `gradient`, how fast a point that is fixed in `frame` moves along
 * `direction`. The world matrices must be rigid. */
void oc_add_point_gradient(const oc_kinematic_tree *tree, const oc_matrix *world, int32_t frame,
                           oc_vec point, oc_vec direction, double *gradient);
