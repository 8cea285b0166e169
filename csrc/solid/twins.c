#include "solid/twins.h"

#include "base/memory.h"

/* An edge with more faces than this is no part of an ordinary double-sided surface. */
#define MOST_USES 16

/* Returns the index of the one use that is the reverse of `use`, or -1. */
static int reverse_of(const oc_edge *edge, oc_edge_use use, const oc_face *faces,
                      const int32_t *same_as) {
    int found = -1;
    for (int i = 0; i < (int)edge->count; i++) {
        oc_edge_use other = edge->uses[i];
        if (other.face == use.face ||
            !oc_have_same_corners(faces[use.face], faces[other.face], same_as))
            continue;
        if (found >= 0 || other.is_upward == use.is_upward) return -1;
        found = i;
    }
    return found;
}

uint32_t *oc_find_twins(const oc_edges *edges, const oc_face *faces, size_t face_count,
                        const int32_t *same_as, oc_worker *worker) {
    uint32_t *first_of_pair = NULL;
    bool has_twin = true;
    for (oc_edge edge = {0}; has_twin && oc_worker_step(worker, 1) && oc_next_edge(edges, &edge);) {
        for (size_t i = 0; has_twin && i < edge.count; i++) {
            int twin =
                edge.count <= MOST_USES ? reverse_of(&edge, edge.uses[i], faces, same_as) : -1;
            if (twin >= 0 && !first_of_pair) {
                first_of_pair =
                    oc_worker_needs(worker, oc_allocate(face_count, sizeof *first_of_pair));
                for (uint32_t face = 0;
                     first_of_pair && face < face_count && oc_worker_pass(worker, face); face++)
                    first_of_pair[face] = face;
            }
            has_twin = twin >= 0 && first_of_pair;
            if (has_twin && edge.uses[twin].face < edge.uses[i].face)
                first_of_pair[edge.uses[i].face] = edge.uses[twin].face;
        }
    }
    if (has_twin && worker->status == OC_OK) return first_of_pair;
    oc_free(first_of_pair);
    return NULL;
}
