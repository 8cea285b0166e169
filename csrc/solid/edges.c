#include "solid/edges.h"

#include "base/memory.h"
#include "base/sort.h"

/* Returns false for a face that has collapsed. */
static bool corners_of(oc_face face, const int32_t *same_as, int32_t corners[4]) {
    for (int i = 0; i < 4; i++)
        corners[i] = same_as[face.vertex[i % 3]];
    return corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
}

static int32_t lower(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static int compare_uses(const void *first, const void *second) {
    const oc_edge_use *a = first, *b = second;
    return a->high != b->high ? OC_COMPARE(a->high, b->high) : OC_COMPARE(a->face, b->face);
}

static void sort_uses(oc_edge_use *uses, size_t count, oc_worker *worker) {
    if (count > 32) {
        oc_list_sort(&(oc_list){uses, count, count}, 0, sizeof *uses, compare_uses, worker);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        oc_edge_use use = uses[i];
        size_t place = i;
        for (; place > 0 && uses[place - 1].high > use.high; place--)
            uses[place] = uses[place - 1];
        uses[place] = use;
    }
}

bool oc_edges_gather(oc_edges *edges, const oc_face *faces, size_t face_count,
                     const int32_t *same_as, size_t vertex_count, oc_worker *worker) {
    size_t *start = oc_worker_needs(worker, oc_allocate_zeroed(vertex_count + 2, sizeof *start));
    oc_edge_use *uses = oc_worker_needs(worker, oc_allocate(face_count, 3 * sizeof *uses));
    *edges = (oc_edges){vertex_count, start, uses};

    /* Counts go two places up, so that filling moves each start into its own place. */
    int32_t corners[4];
    for (size_t face = 0; face < face_count && oc_worker_step(worker, 1); face++)
        if (corners_of(faces[face], same_as, corners))
            for (int i = 0; i < 3; i++)
                start[(size_t)lower(corners[i], corners[i + 1]) + 2]++;
    if (worker->status != OC_OK) return false;
    for (size_t vertex = 0; vertex < vertex_count && oc_worker_pass(worker, vertex); vertex++)
        start[vertex + 2] += start[vertex + 1];
    for (size_t face = 0; face < face_count && oc_worker_step(worker, 1); face++) {
        if (!corners_of(faces[face], same_as, corners)) continue;
        for (int i = 0; i < 3; i++) {
            bool is_upward = corners[i] < corners[i + 1];
            uses[start[(size_t)corners[i + !is_upward] + 1]++] =
                (oc_edge_use){corners[i + is_upward], (uint32_t)face & INT32_MAX, is_upward};
        }
    }
    for (size_t vertex = 0; vertex < vertex_count && oc_worker_step(worker, 1); vertex++)
        sort_uses(uses + start[vertex], start[vertex + 1] - start[vertex], worker);
    return worker->status == OC_OK;
}

void oc_edges_free(oc_edges *edges) {
    oc_free(edges->start);
    oc_free(edges->uses);
    *edges = (oc_edges){0};
}

bool oc_next_edge(const oc_edges *edges, oc_edge *edge) {
    size_t first = edge->end;
    if (first == edges->start[edges->vertex_count]) return false;
    while (edges->start[edge->low + 1] <= first)
        edge->low++;
    edge->uses = &edges->uses[first];
    edge->high = edge->uses->high;
    while (edge->end < edges->start[edge->low + 1] && edges->uses[edge->end].high == edge->high)
        edge->end++;
    edge->count = edge->end - first;
    return true;
}

int64_t oc_edge_surplus(const oc_edge *edge, const int8_t *weights) {
    int64_t surplus = 0;
    for (size_t i = 0; i < edge->count; i++)
        surplus += (edge->uses[i].is_upward ? 1 : -1) * weights[edge->uses[i].face];
    return surplus;
}
