/* Sweep and prune on the angle about the apex.
 *
 * Two faces that share the apex and another point share a direction from the apex. Seen along any
 * line, each face covers an arc of directions, and theirs overlap. That holds however the faces are
 * connected or wound, so a fold or a second lap costs only the pairs that it adds. */
#include "traversal/star_pairs.h"

#include "base/sort.h"
#include "geometry/predicates.h"

/* The view is along (137, 251, 359), which the plane of a fan is unlikely to contain. One that does
 * is seen edge-on, and has all its pairs visited. */
#define VIEW_X oc_xyz(359.0 / 512, 0, -137.0 / 512)
#define VIEW_Y oc_xyz(0, 359.0 / 512, -251.0 / 512)

/* Angles are measured along the square |x| + |y| = 1, at 1 to a side. */
#define HALF_TURN 2.0
#define FULL_TURN 4.0

/* `low` is from 0 to FULL_TURN. An arc that passes FULL_TURN has `high` above that. */
typedef struct {
    double low, high;
    uint32_t slot;
} arc;

/* The angle of a rounded difference `d`, with an infinite error if it is nearly along the view.
 *
 * x and y each have three roundings, the difference, a product and the sum, so together they are
 * off by e < 6 OC_ROUNDING |d|, in the 1-norm. That moves x / size by at most 2 e / size. The sum
 * in `size`, the quotient, the angle and the arc's ends add under 32 roundings of 1, and since
 * size < 2 |d|, those are under 64 OC_ROUNDING |d| / size. So 128 are allowed for 76. */
static oc_estimate angle_of(oc_vec d) {
    double x = oc_dot(d, VIEW_X), y = oc_dot(d, VIEW_Y), size = fabs(x) + fabs(y);
    double error = 128 * OC_ROUNDING * oc_dot(oc_abs(d), oc_splat(1)) + OC_UNDERFLOW;
    if (size < 16 * error) return (oc_estimate){0, INFINITY};
    return (oc_estimate){y >= 0 ? 1 - x / size : 3 + x / size, error / size};
}

/* A face takes the shorter way between its two edges. Where that is in doubt, it may hold the line
 * of view, and gets the whole circle. */
static arc arc_between(oc_estimate start, oc_estimate end, uint32_t slot) {
    double low = oc_min(start.value, end.value), high = oc_max(start.value, end.value);
    double error = start.error + end.error;
    if (fabs(high - low - HALF_TURN) <= 2 * error) return (arc){0, FULL_TURN, slot};
    arc made = high - low < HALF_TURN ? (arc){low - error, high + error, slot}
                                      : (arc){high - error, low + FULL_TURN + error, slot};
    return made.low < 0 ? (arc){made.low + FULL_TURN, made.high + FULL_TURN, slot} : made;
}

static void list_arcs(const oc_mesh *star, oc_vec apex, oc_list *arcs, oc_worker *worker) {
    for (uint32_t slot = 0; slot < star->face_count && oc_worker_step(worker, 1); slot++) {
        oc_triangle t = oc_mesh_triangle(star, slot);
        oc_estimate ends[3];
        int count = 0;
        for (int i = 0; i < 3; i++)
            if (!oc_equal(t.corner[i], apex)) ends[count++] = angle_of(oc_sub(t.corner[i], apex));
        arc *made = count ? OC_APPEND(worker, arcs, arc) : NULL;
        if (made) *made = arc_between(ends[0], ends[count - 1], slot);
    }
}

static int compare_arcs(const void *first, const void *second) {
    const arc *a = first, *b = second;
    return a->low != b->low ? OC_COMPARE(a->low, b->low) : OC_COMPARE(a->slot, b->slot);
}

/* Of two arcs that overlap, one starts within the other. */
static bool sweep(const arc *arcs, size_t count, oc_pair_visitor *visitor) {
    oc_worker *worker = visitor->worker;
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        for (size_t j = i + 1; j < count && arcs[j].low <= arcs[i].high; j++)
            if (!oc_worker_step(worker, 1) || !visitor->visit(visitor, arcs[i].slot, arcs[j].slot))
                return false;
        for (size_t j = 0; j < i && arcs[j].low <= arcs[i].high - FULL_TURN; j++) {
            bool was_visited = arcs[i].low <= arcs[j].high;
            if (!oc_worker_step(worker, 1) ||
                (!was_visited && !visitor->visit(visitor, arcs[i].slot, arcs[j].slot)))
                return false;
        }
    }
    return worker->status == OC_OK;
}

bool oc_walk_star_pairs(const oc_mesh *star, oc_vec apex, oc_pair_visitor *visitor) {
    oc_list arcs = {0};
    list_arcs(star, apex, &arcs, visitor->worker);
    bool goes_on = oc_list_sort(&arcs, 0, sizeof(arc), compare_arcs, visitor->worker) &&
                   sweep(arcs.items, arcs.count, visitor);
    oc_list_free(&arcs);
    return goes_on;
}
