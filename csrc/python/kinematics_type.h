/* _core.Kinematics: the owner of an oc_kinematic_tree, and of the meshes and poses that it points
 * to. */
#pragma once

#include "python/arguments.h"

#include "motion/kinematic_tree.h"

/* A record with a gradient of so many columns fits the block that a batch gathers records in. */
#define OC_MAX_JOINTS 1000

typedef struct {
    oc_kinematic_tree tree;
    size_t pose_count;     /* of its stacks; SIZE_MAX if it has none */
    PyObject *joint_names; /* a tuple, with one for each column */
} oc_kinematics;

bool oc_add_kinematics_type(PyObject *module);

/* Raises TypeError, and returns NULL, for any other object. */
const oc_kinematics *oc_kinematics_from_python(PyObject *object);
