/* Reading a mesh's vertices and faces from Python. */
#pragma once

#include "python/api.h"

#include "mesh/mesh.h"

/* Copies and checks them. `faces` may be None. On failure it raises, and leaves nothing to free. */
bool oc_read_mesh_arrays(oc_mesh_arrays *arrays, PyObject *vertices, PyObject *faces);
