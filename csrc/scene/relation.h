/* How the frame of a placed tree lies in a body's. */
#pragma once

#include "scene/body.h"

/* A point p of the tree's frame is at oc_place(&map, p) in the body's. The tree's placed items are
 * within `slack` of where that puts them; the body's own error is not included. */
typedef struct {
    oc_matrix map;
    double slack;
} oc_relation;

oc_relation oc_relate(const oc_tree *tree, const oc_matrix *matrix, const oc_body *body);
