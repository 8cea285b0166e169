/* _core.Placement, the base of Mesh and Body: one mesh, at one pose if it has just one.
 *
 * It serves the call that moves a mesh and tests it. Making an array and a Target would take
 * several times as long as a test of two distant meshes. */
#pragma once

#include "python/api.h"

bool oc_add_placement_type(PyObject *module);

/* placed, placements_collide */
extern PyMethodDef oc_placement_functions[];
