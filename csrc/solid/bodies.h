/* The separate bodies of a mesh: its connected surfaces, each with its cavities. */
#pragma once

#include "mesh/mesh.h"

/* Numbers the bodies in the order of their lowest faces. Both arrays are by face: its body, and
 * whether that body may be several that could not be told apart. */
bool oc_find_bodies(const oc_mesh *mesh, int64_t *body_of, uint8_t *is_doubtful, oc_worker *worker);
