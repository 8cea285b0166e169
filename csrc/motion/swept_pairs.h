/* The broad phase of a step: the pairs whose bounds come near during a span of its time. */
#pragma once

#include "motion/first_contact.h"
#include "motion/step.h"

typedef struct {
    int64_t lower, higher;    /* the two objects */
    int32_t part, other_part; /* the second is -1 for an obstacle */
    const oc_body *obstacle;
    /* The state of the search. */
    double margin;
    size_t row; /* SIZE_MAX until it has one */
    bool is_settled;
    uint32_t near_slot; /* for oc_parts_may_meet */
} oc_swept_pair;

typedef struct {
    double start, end;
} oc_time_span;

OC_INLINE double oc_middle_of(oc_time_span span) {
    return (span.start + span.end) / 2;
}

/* What to do with pairs that rest against each other: those that ride together, and a part that
 * does not move against an obstacle. Either way, they are listed if their carrier distorts. */
typedef enum {
    OC_LIST_RESTING,
    OC_RESTING_ARE_FREE, /* as an earlier span has shown */
    OC_SKIP_RESTING      /* the caller tests them at the poses */
} oc_resting_pairs;

/* Replaces the list, in the order of the objects. Returns false if the worker fails; or if there
 * are many, and halving the span would make the parts' swept bounds much smaller. */
bool oc_list_swept_pairs(const oc_sweep_query *query, oc_step *step, oc_time_span span,
                         oc_resting_pairs resting, oc_list *pairs, oc_worker *worker);
