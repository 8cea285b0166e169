/* The axes of a mesh's tree. Boxes fit long thin faces only if those run along the axes, so a part
 * that is tilted within its own coordinates gets a frame that is tilted with it. */
#pragma once

#include <stddef.h>

#include "geometry/matrix.h"
#include "mesh/face.h"

/* Gives three orthonormal rows: those of the identity, unless others fit the faces much better. */
oc_linear oc_choose_axes(const oc_vec *vertices, const oc_face *faces, size_t face_count);
