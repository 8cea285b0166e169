/* Whether a cell of one tree holds any face of another body. */
#pragma once

#include "scene/relation.h"

/* True only if no face of the body meets a box of the tree's frame. Float64 decides, so the answer
 * is the same on every instruction set. */
bool oc_is_cell_clear(const oc_body *body, const oc_relation *relation, oc_aabb cell,
                      oc_worker *worker);
