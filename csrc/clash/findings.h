/* What a clash report says of one pair of bodies. */
#pragma once

#include "scene/body.h"

typedef struct {
    double tolerance; /* negative for that of rounding, which depends on the pair */
    bool forgives_faceting;
    double clearance;
} oc_check_rules;

enum { OC_NO_FINDING = -1, OC_DUPLICATE, OC_CONTAINED, OC_OVERLAP, OC_TOUCH, OC_NEAR };

typedef struct {
    int64_t kind;
    double depth, distance;
    oc_vec point;
    double faceting, tolerance;
    bool converged;
    bool forgivable; /* an overlap that its faceting explains */
    int64_t inner;   /* of a contained pair: 0 for a, 1 for b */
} oc_finding;

extern const oc_finding oc_no_finding;

double oc_pair_tolerance(const oc_check_rules *rules, const oc_body *a, const oc_body *b);

oc_finding oc_judge_pair(const oc_check_rules *rules, const oc_body *a, const oc_body *b,
                         oc_worker *worker);

/* Whether oc_judge_pair finds a duplicate, contained or overlapping pair, under the tolerance of
 * rounding. It does not measure a depth that is plainly greater. */
bool oc_bodies_clash(const oc_body *a, const oc_body *b, oc_worker *worker);
