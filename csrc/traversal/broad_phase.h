/* The broad phase: the pairs of bodies, of two targets or within one, whose AABBs are near. */
#pragma once

#include "scene/target.h"

typedef struct oc_body_pair_visitor oc_body_pair_visitor;

struct oc_body_pair_visitor {
    /* Returns false to end the walk. It may lower `limit`, which is on the gap between bounds. */
    bool (*visit)(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b);
    double limit;
    oc_worker *worker;
};

/* Pairs come in no set order. With a NULL `b` they are pairs within `a`, each once, with the
 * lower object first. Its still pairs are the same at every pose, so they come at OC_STILL_PAIRS
 * alone. Returns false if the visitor ended the walk or its worker failed. */
bool oc_walk_body_pairs(const oc_target *a, const oc_target *b, size_t pose,
                        oc_body_pair_visitor *visitor);

/* The same for two posed targets, as if `a` were translated by `shift`. The visitor gets the bodies
 * where they stand, and its limit must cover the rounding of the shift. */
bool oc_walk_posed_body_pairs(const oc_posed_target *a, oc_vec shift, const oc_posed_target *b,
                              oc_body_pair_visitor *visitor);
