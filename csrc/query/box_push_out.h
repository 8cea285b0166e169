/* The move that frees a box. */
#pragma once

#include "query/push_out.h"
#include "traversal/one_tree.h"

/* Working memory, which may be kept from box to box. It starts as all zeros. */
typedef struct {
    oc_box_in_frame in_frame;
    oc_list candidates, triangles;
    bool has_all_candidates; /* of the box where it is */
} oc_box_memory;

void oc_free_box_memory(oc_box_memory *memory);

/* Follows query/push_rule.h. A long box may come off a corner more easily along one of its short
 * sides than the way that it met it. So at a corner it takes the shortest move that is free and
 * puts it beyond all that it touches, if that is shorter and not backward. The scope's
 * scratch is not to be shared with other shapes. */
oc_push oc_push_out_box(const oc_contact_scope *scope, const oc_turned_box *box,
                        oc_box_memory *memory);
