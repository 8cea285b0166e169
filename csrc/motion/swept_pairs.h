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
} oc_swept_pair;

typedef struct {
    double start, end;
} oc_time_span;

OC_INLINE double oc_middle_of(oc_time_span span) {
    return (span.start + span.end) / 2;
}

/* Replaces the list, in the order of the objects. Pairs that ride together are listed only
 * `with_riders`, or if what carries them changes their gap. Returns false if there are many, and
 * halving the span would make the parts' swept bounds much smaller. */
bool oc_list_swept_pairs(const oc_sweep_query *query, oc_step *step, oc_time_span span,
                         bool with_riders, oc_list *pairs, oc_worker *worker);
