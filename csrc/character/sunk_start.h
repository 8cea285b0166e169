/* Freeing a character that starts sunk into something. */
#pragma once

#include "character/walker.h"

typedef struct {
    bool has_room, was_sunk;
    oc_vec position;
    double distance; /* from the axis there to the nearest face, or the radius if that is less */
} oc_free_start;

/* A character leaves a face on the side where it is, since it may be behind a one-sided wall or in
 * a room. Only one whose axis is inside a solid, behind its outward faces, is taken outside. */
oc_free_start oc_find_free_start(const oc_walker *walker, oc_list *scratch);
