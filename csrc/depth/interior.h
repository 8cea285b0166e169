/* Looking into solids: how thick they are, and how deeply two overlap behind their faces. */
#pragma once

#include "depth/ascent.h"
#include "query/points.h"

/* A point on a face of a body. */
typedef struct {
    const oc_body *body; /* NULL if there is none */
    uint32_t slot;
    oc_vec point;
} oc_face_point;

/* Whether a point that is deeper than `goal` in two solids may lie behind a face of one. Around
 * `at` that face is at most `depth` inside `other`, whose nearest point is `nearest`. */
bool oc_may_be_deeper_behind(oc_face_point at, const oc_body *other, const oc_closest *nearest,
                             double depth, double goal, oc_worker *worker);

/* Ascends from straight behind a point of one of the ascent's two solids, for a depth over `floor`.
 * The point stands for the surface within `extent` of it. Faces within `skipped` count as flush
 * with it. Returns false if no start was found. */
bool oc_ascend_behind(oc_ascent *ascent, oc_face_point at, double extent, double floor,
                      double skipped);

/* Ascends from points around the best so far. A large face has one seed, and may have several tops
 * behind it. */
void oc_ascend_around_best(oc_ascent *ascent);

#define OC_RECENT_SEEDS 64

/* The latest points from behind which an ascent has started. All zeros is none. */
typedef struct {
    size_t count;
    oc_face_point recent[OC_RECENT_SEEDS];
} oc_seeds;

void oc_add_seed(oc_seeds *seeds, oc_face_point at);

/* Whether one stands for all of the body's surface within `extent` of `p`, in a search for `goal`.
 */
bool oc_is_near_seed(const oc_seeds *seeds, const oc_body *body, oc_vec p, double extent,
                     double goal);

/* Whether a ball fits in the solid within a few radii of `p`. That is how thickness is judged:
 * unlike a length in one direction, it holds at corners and at the tip of a blade. */
bool oc_ball_fits(const oc_body *body, oc_vec p, double radius, oc_worker *worker);
