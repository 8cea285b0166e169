/* Adaptive bisection. A span of time is free for a pair if, at its middle, the two are farther
 * apart than the margin plus all that they can move in half the span. Otherwise it is halved, and
 * the earlier half goes first. So when a span is too short to be worth halving, all before it has
 * been proved free. */
#include "motion/first_contact.h"

#include "base/sort.h"
#include "depth/contact_point.h"
#include "depth/tolerance.h"
#include "motion/holes.h"
#include "motion/swept_pairs.h"
#include "query/collides.h"
#include "query/distance.h"

#define DEFAULT_RESOLUTION 1e-4
#define APPROACH_ACCURACY 0.01
#define SHORTEST_SPAN 0x1p-50 /* its middle is still exact */

const oc_first_contact oc_no_contact = {
    0, false, INFINITY, INFINITY, {NAN, NAN, NAN}, {NAN, NAN, NAN}, -1, -1};

typedef struct {
    const oc_sweep_query *query;
    oc_step step;
    oc_list pairs;
    oc_list open; /* a stack of runs of indices into `pairs`, one run for each span in hand */
    oc_first_contact first;
    oc_list *rows; /* NULL if the search ends at the first contact */
    oc_worker *worker;
} search;

/* Where they collide, both points are one that they share. */
static oc_first_contact contact_of(const oc_body *a, const oc_body *b, oc_worker *worker) {
    oc_closest_pair gap = oc_bodies_distance(a, b, INFINITY, worker);
    if (gap.distance == 0) {
        gap.point_a = oc_find_contact_point(a, b, worker);
        if (isnan(gap.point_a.x)) gap.point_a = oc_buried_point(a, b, worker);
        gap.point_b = gap.point_a;
    }
    return (oc_first_contact){.is_hit = true,
                              .distance = gap.distance,
                              .point_a = gap.point_a,
                              .point_b = gap.point_b,
                              .object_a = a->object,
                              .object_b = b->object};
}

oc_first_contact oc_find_still_contact(const oc_target_pairs *pairs, double margin,
                                       oc_worker *worker) {
    if (!oc_targets_collide(pairs, OC_STILL_PAIRS, margin, worker)) return oc_no_contact;
    oc_closest_pair nearest =
        oc_targets_distance(pairs, OC_STILL_PAIRS, margin, &oc_out_of_range, worker);
    if (nearest.distance > margin) return oc_no_contact;
    oc_body a, b;
    oc_target_place(&a, pairs->a, (size_t)nearest.a.object, 0);
    oc_target_place(&b, pairs->b ? pairs->b : pairs->a, (size_t)nearest.b.object, 0);
    return contact_of(&a, &b, worker);
}

static oc_placed_part *second_of(search *s, const oc_swept_pair *pair, oc_placed_part *room) {
    if (!pair->obstacle) return oc_step_part_now(&s->step, pair->other_part);
    oc_view_body_as_part(room, pair->obstacle, -1);
    return room;
}

static double resolution_for(const search *s, oc_placed_part *a, oc_placed_part *b) {
    if (s->query->resolution > 0) return s->query->resolution;
    double first = oc_body_diagonal(oc_part_body(a)), second = oc_body_diagonal(oc_part_body(b));
    /* A single point has no size, so there the other part's counts. */
    return DEFAULT_RESOLUTION * (first > 0 && second > 0 ? oc_min(first, second) : first + second);
}

typedef enum { FREE, UNPROVED, CONTACT } verdict;

/* The lower the frame that a pair's motion is measured in, the less motion there is. But a frame
 * that distorts changes the gap, so under a margin it may do so by a small part of the resolution.
 * Without a margin any will do, since no distortion brings together what is apart. */
static oc_reference reference_for(search *s, const oc_swept_pair *pair, oc_placed_part *a,
                                  oc_placed_part *b) {
    if (pair->obstacle) return (oc_reference){-1, 1};
    oc_reference lowest = oc_common_reference(&s->step, pair->part, pair->other_part, INFINITY);
    if (pair->margin == 0 || lowest.distortion <= OC_NO_DISTORTION) return lowest;
    return oc_common_reference(&s->step, pair->part, pair->other_part,
                               1 + oc_min(resolution_for(s, a, b) / (8 * pair->margin), 0.25));
}

/* With a distortion d, a span that is not free has a gap of at most margin d + travel at its
 * middle, and so of at most (margin d + 2 travel) d at its start. The limit on d keeps the first
 * term under margin + 0.3 resolution, and that on the travel keeps the second under half the
 * resolution. */
static verdict judge_span(search *s, oc_swept_pair *pair, double half_span) {
    oc_step *step = &s->step;
    oc_placed_part room, *a = oc_step_part_now(step, pair->part), *b = second_of(s, pair, &room);
    oc_reference reference = reference_for(s, pair, a, b);
    oc_travel travels[2] = {oc_part_travel(step, pair->part, reference.frame, half_span)};
    double error = oc_placing_error(step, pair->part);
    if (!pair->obstacle) {
        travels[1] = oc_part_travel(step, pair->other_part, reference.frame, half_span);
        error += oc_placing_error(step, pair->other_part);
    }
    double travel = travels[0].most + travels[1].most;
    double needed = (pair->margin > 0 ? pair->margin * reference.distortion : 0) + error;
    if (!oc_parts_may_meet(a, b, travels, needed, &pair->near_slot, s->worker) &&
        !(travel > 0 && oc_may_enter_by_a_hole(a, b, travel + error, s->worker)))
        return FREE;
    bool is_resolved = 4 * travel * reference.distortion <= resolution_for(s, a, b) ||
                       travel <= error || half_span <= SHORTEST_SPAN;
    return is_resolved ? CONTACT : UNPROVED;
}

static oc_first_contact contact_at(search *s, const oc_swept_pair *pair, double time,
                                   double *resolution) {
    oc_step_set_time(&s->step, time);
    oc_placed_part room, *a = oc_step_part_now(&s->step, pair->part),
                         *b = second_of(s, pair, &room);
    bool is_in_order = a->object == pair->lower;
    oc_first_contact found =
        contact_of(oc_part_body(is_in_order ? a : b), oc_part_body(is_in_order ? b : a), s->worker);
    found.step = s->first.step;
    found.time = time;
    found.object_a = pair->lower;
    found.object_b = pair->higher;
    *resolution = resolution_for(s, a, b);
    return found;
}

/* Returns false if the search ends, as it does at the first contact unless rows are wanted. Then
 * the pair goes on with a margin just under the gap that was found, so that its next contact is a
 * closer one. A contact at a margin of 0 is a hit, and settles the pair. */
static bool note_contact(search *s, oc_swept_pair *pair, double time) {
    double resolution;
    oc_first_contact found = contact_at(s, pair, time, &resolution);
    if (!s->rows) {
        s->first = found;
        return false;
    }
    if (pair->row == SIZE_MAX) {
        pair->row = s->rows->count;
        if (!OC_APPEND(s->worker, s->rows, oc_first_contact)) return false;
    }
    pair->is_settled = pair->margin == 0;
    found.is_hit = pair->is_settled;
    ((oc_first_contact *)s->rows->items)[pair->row] = found;
    pair->margin =
        oc_max(0, (1 - APPROACH_ACCURACY) * oc_min(found.distance, pair->margin) - resolution);
    return true;
}

static bool keep_open(search *s, size_t index) {
    size_t *kept = OC_APPEND(s->worker, &s->open, size_t);
    if (kept) *kept = index;
    return kept;
}

/* For the pairs in `open` from `first` on. Returns false if the search has ended. */
static bool bisect(search *s, oc_time_span span, size_t first) {
    size_t end = s->open.count;
    double middle = oc_middle_of(span);
    for (size_t i = first; i < end; i++) {
        size_t index = ((size_t *)s->open.items)[i];
        oc_swept_pair *pair = (oc_swept_pair *)s->pairs.items + index;
        for (verdict found = CONTACT; found == CONTACT && !pair->is_settled;) {
            oc_step_set_time(&s->step, middle);
            found = judge_span(s, pair, middle - span.start);
            if (!oc_worker_step(s->worker, 8) || (found == UNPROVED && !keep_open(s, index)) ||
                (found == CONTACT && !note_contact(s, pair, span.start)))
                return false;
        }
    }
    bool goes_on = s->open.count == end || (bisect(s, (oc_time_span){span.start, middle}, end) &&
                                            bisect(s, (oc_time_span){middle, span.end}, end));
    s->open.count = end;
    return goes_on;
}

static bool search_span(search *s, oc_time_span span) {
    oc_resting_pairs resting = s->rows           ? OC_SKIP_RESTING
                               : span.start == 0 ? OC_LIST_RESTING
                                                 : OC_RESTING_ARE_FREE;
    if (!oc_list_swept_pairs(s->query, &s->step, span, resting, &s->pairs, s->worker)) {
        double middle = oc_middle_of(span);
        return s->worker->status == OC_OK && search_span(s, (oc_time_span){span.start, middle}) &&
               search_span(s, (oc_time_span){middle, span.end});
    }
    s->open.count = 0;
    for (size_t i = 0; i < s->pairs.count; i++)
        if (!keep_open(s, i)) return false;
    return bisect(s, span, 0);
}

static void run(search *s, const oc_configuration *start, const oc_configuration *end,
                oc_list *scratch) {
    if (oc_step_start(&s->step, s->query->pairs.tree, start, end, scratch, s->worker))
        search_span(s, (oc_time_span){0, 1});
    oc_list_free(&s->pairs);
    oc_list_free(&s->open);
}

oc_first_contact oc_find_first_contact(const oc_sweep_query *query, const oc_configuration *start,
                                       const oc_configuration *end, oc_list *scratch,
                                       oc_worker *worker) {
    search s = {.query = query, .first = oc_no_contact, .worker = worker};
    run(&s, start, end, scratch);
    return s.first;
}

/* Of one pair, the earliest hit comes first, or else the closest approach. */
static int compare_contacts(const void *first, const void *second) {
    const oc_first_contact *p = first, *q = second;
    if (p->object_a != q->object_a) return OC_COMPARE(p->object_a, q->object_a);
    if (p->object_b != q->object_b) return OC_COMPARE(p->object_b, q->object_b);
    if (p->is_hit != q->is_hit) return p->is_hit ? -1 : 1;
    if (!p->is_hit && p->distance != q->distance) return OC_COMPARE(p->distance, q->distance);
    return OC_COMPARE(p->time, q->time);
}

void oc_list_approaches(const oc_sweep_query *query, const oc_configuration *start,
                        const oc_configuration *end, int64_t step, oc_list *rows, oc_list *scratch,
                        oc_worker *worker) {
    search s = {.query = query, .first.step = step, .rows = rows, .worker = worker};
    size_t first = rows->count, kept = first;
    run(&s, start, end, scratch);
    if (!oc_list_sort(rows, first, sizeof(oc_first_contact), compare_contacts, worker)) return;

    /* A pair is listed anew for each span of the broad phase. */
    oc_first_contact *found = rows->items;
    for (size_t i = first; i < rows->count; i++)
        if (kept == first || found[kept - 1].object_a != found[i].object_a ||
            found[kept - 1].object_b != found[i].object_b)
            found[kept++] = found[i];
    rows->count = kept;
}
