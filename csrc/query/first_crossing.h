/* Which of a ray's crossings comes first: exactly, and among ties the lowest face. */
#pragma once

#include "traversal/one_tree.h"

/* A walk's limit is stretched by this, so that no crossing is lost to its own rounding. */
#define OC_CROSSING_MARGIN (1 + 16 * OC_CROSSING_ERROR)

typedef struct {
    oc_triangle triangle;
    oc_crossing crossing;
    oc_face_id id; /* OC_NO_FACE until there is one */
} oc_face_crossing;

OC_INLINE int oc_face_crossing_order(const oc_ray *ray, const oc_face_crossing *a,
                                     const oc_face_crossing *b) {
    int order = oc_crossing_order(ray, &a->triangle, a->crossing.t, &b->triangle, b->crossing.t);
    return order ? order : oc_face_order(a->id, b->id);
}

/* Keeps `found` if it is the first so far, and then lowers the visitor's limit to it. */
OC_INLINE void oc_keep_first_crossing(oc_face_crossing *first, const oc_face_crossing *found,
                                      const oc_ray *ray, oc_visitor *visitor) {
    if (first->id.face >= 0 && oc_face_crossing_order(ray, first, found) < 0) return;
    *first = *found;
    visitor->limit = oc_min(visitor->limit, found->crossing.t * OC_CROSSING_MARGIN);
}
