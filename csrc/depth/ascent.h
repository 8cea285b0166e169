/* Local search for the deepest point inside one solid or two: the one with the greatest sum of
 * distances to their skins. */
#pragma once

#include "scene/body.h"

typedef struct {
    oc_vec point;
    double depth; /* -1 if the point is not inside them all */
} oc_inner_point;

#define OC_BUNDLE_SIZE 12

/* Some faces of one body. No point is deeper in it than the nearest of these is far. */
typedef struct {
    const oc_body *body;
    int count;
    struct {
        uint32_t slot;
        oc_triangle triangle;
        oc_vec normal;
    } face[OC_BUNDLE_SIZE];
} oc_bundle;

/* Keeps the faces that it has met from one ascent to the next. */
typedef struct {
    oc_bundle bundles[2];
    int body_count;
    oc_inner_point best;
    int64_t queries; /* of the trees so far */
    oc_worker *worker;
} oc_ascent;

/* `b` may be NULL. */
void oc_ascent_start(oc_ascent *ascent, const oc_body *a, const oc_body *b, oc_worker *worker);

/* Goes uphill from `start` for a point that is deeper than `floor` and than the best so far. It
 * gives up once it is `range` from the start, unless it holds the best point and `may_roam`.
 * Returns false if the start is not inside. */
bool oc_ascend(oc_ascent *ascent, oc_vec start, double floor, double range, bool may_roam);

/* Brings the best point to the very top of its hill, where that is a meeting of planes. */
void oc_polish_ascent(oc_ascent *ascent);
