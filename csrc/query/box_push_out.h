/* The move that frees a box. */
#pragma once

#include "geometry/box.h"
#include "query/push_out.h"

/* Follows query/push_rule.h. A long box may come off a corner more easily along one of its short
 * sides than the way that it met it. So at a corner it takes the shortest move that is free and
 * clears all that it touches along one separating axis, if that is shorter and not backward. The
 * scope's scratch is not to be shared with other shapes. */
oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box);
