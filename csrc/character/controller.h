/* Collide and slide: one move of a character whose shape is a capsule. */
#pragma once

#include "geometry/contact.h"
#include "scene/group.h"

typedef struct {
    oc_capsule shape;
    oc_vec move;
    oc_vec up;               /* not zero */
    double max_slope_cosine; /* from 0 to 1 */
    double step_height, snap;
} oc_character;

typedef struct {
    oc_vec move, ground_normal;
    int64_t ground_object;
    bool hit, resolved, grounded;
} oc_character_move;

/* Every part of the way is swept, so nothing is passed through. `scratch` is working memory, which
 * may be kept from call to call. */
oc_character_move oc_move_character(const oc_group *group, const oc_character *character,
                                    oc_list *scratch, oc_worker *worker);
