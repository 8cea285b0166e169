/* _core.Mesh: the owner of an oc_mesh. */
#pragma once

#include "python/api.h"

#include "mesh/mesh.h"

bool oc_add_mesh_type(PyObject *module);

/* Raises TypeError, and returns NULL, for any other object. */
const oc_mesh *oc_mesh_from_python(PyObject *object);
