/* The pairs of bodies and of faces that are near once one target is translated. */
#pragma once

#include "geometry/triangle_sweep.h"
#include "scene/target.h"

typedef enum {
    OC_MAY_TOUCH, /* faces may slide on each other, and overlap by what rounding explains */
    OC_APART,
} oc_fit;

/* Two targets at one pose, of which `a` is to be moved. */
typedef struct {
    const oc_posed_target *a, *b;
    oc_fit fit;
    double near; /* at least the rounding tolerance of any pair of their bodies */
    oc_worker *worker;
} oc_mover;

typedef struct {
    const oc_body *a, *b;
    oc_body moved;    /* `a`, placed as transform(move) @ matrix places it */
    double allowance; /* how far a face may sink in; 0 if the fit is OC_APART */
    double clearance; /* a gap that no rounding can close */
    double limit;     /* faces that are farther apart are not in contact */
    oc_worker *worker;
} oc_moved_pair;

oc_mover oc_mover_of(const oc_posed_target *a, const oc_posed_target *b, oc_worker *worker);

/* Each of these returns false to end the walk, and each walk returns false if it was ended or its
 * worker has failed. */
typedef bool oc_visit_bodies(void *context, const oc_moved_pair *pair);
typedef bool oc_visit_faces(void *context, const oc_moved_pair *pair, uint32_t slot_a,
                            uint32_t slot_b);

/* Visits the pairs of bodies that have faces and whose bounds are near. */
bool oc_walk_moved_bodies(const oc_mover *mover, oc_vec move, oc_visit_bodies *visit,
                          void *context);

/* Visits every pair of faces within its bodies' limit, and some others too. */
bool oc_walk_moved_faces(const oc_mover *mover, oc_vec move, oc_visit_faces *visit, void *context);

/* The same for the pairs that meet, which is quicker. */
bool oc_walk_intersecting_faces(const oc_mover *mover, oc_vec move, oc_visit_faces *visit,
                                void *context);

/* oc_find_parting for two faces, under the rule that the fit calls for. */
bool oc_faces_part(const oc_moved_pair *pair, uint32_t slot_a, uint32_t slot_b, const oc_line *line,
                   double now, oc_parting *parting);
