/* The connected pieces of one body that may lie inside another. Where no faces meet, one vertex of
 * a piece, its seed, tells for all of it. Each point of a cloud is a piece. */
#pragma once

#include "scene/body.h"

typedef struct oc_seed_visitor {
    /* Returning false ends the walk. */
    bool (*visit)(struct oc_seed_visitor *self, int32_t vertex);
    oc_worker *worker;
} oc_seed_visitor;

/* The visitor sees each seed of `inner` that `outer` contains, at least once, in any order, and
 * some others too. Of a cloud's points at one place it may see only the lowest. If `outer` has
 * holes, it sees all within `margin` of its bounds. If `outer` is not solid, it sees none. Returns
 * false if the visitor ended the walk or its worker has failed. */
bool oc_walk_seeds(const oc_body *inner, const oc_body *outer, double margin,
                   oc_seed_visitor *visitor);
