/* _core.Target: the owner of an oc_target, and of the meshes and matrices that it points to. */
#pragma once

#include "python/arguments.h"

#include "scene/target.h"

bool oc_add_target_type(PyObject *module);

/* For probes. Raises, and returns NULL, if the target has a stack of poses. */
const oc_group *oc_read_still_target(PyObject *object);

/* None gives NULL. `poses` gains the length of its stacks, which must agree with what is there. */
bool oc_read_optional_target(const oc_target **target, PyObject *object, const char *name,
                             oc_batch_size *poses);

/* For pair queries, whose batch is the poses. */
bool oc_read_target_pair(const oc_target **a, const oc_target **b, PyObject *const *arguments,
                         oc_batch_size *poses);
