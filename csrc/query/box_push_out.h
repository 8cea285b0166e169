/* The move that frees a box. */
#pragma once

#include "geometry/box.h"
#include "query/push_out.h"

/* Follows query/push_rule.h. A long box may come off a corner more easily along one of its short
 * sides than the way that it met it. So at a corner it takes the shortest move that is free and
 * puts it beyond all that it touches, if that is shorter and not backward. `triangles` is working
 * memory like the scope's scratch, and neither is to be shared with other shapes. */
oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_list *triangles);
