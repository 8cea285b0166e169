#include "depth/contact_point.h"

#include "depth/near_leaves.h"
#include "geometry/triangle_intersection.h"
#include "traversal/two_trees.h"

/* One walk of both trees is quickest, unless it gives more pairs than this for each face. */
#define PAIRS_PER_FACE 8

typedef struct {
    oc_pair_visitor base;
    const oc_body *a, *b;
    int64_t visits_left;
    uint64_t lowest_faces;
    oc_vec point;
} search;

static bool keep_lowest(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    search *s = (search *)self;
    uint64_t faces =
        (uint64_t)oc_face_number(s->a->mesh, slot_a) << 32 | oc_face_number(s->b->mesh, slot_b);
    if (faces < s->lowest_faces) {
        oc_triangle a = oc_body_triangle(s->a, slot_a), b = oc_body_triangle(s->b, slot_b);
        oc_triangle_intersection shared;
        if (oc_intersect_triangles(&a, &b, &shared)) {
            s->lowest_faces = faces;
            s->point = oc_midpoint(shared.chord.start, shared.chord.end);
        }
    }
    return --s->visits_left > 0;
}

oc_vec oc_find_contact_point(const oc_body *a, const oc_body *b, oc_worker *worker) {
    search s = {{keep_lowest, 0, worker},
                a,
                b,
                PAIRS_PER_FACE * (int64_t)(a->mesh->face_count + b->mesh->face_count),
                UINT64_MAX,
                oc_splat(NAN)};
    if (oc_walk_pair(a, b, &s.base)) return s.point;

    s.visits_left = INT64_MAX;
    oc_list list = {0};
    oc_list_near_leaves(a, b, 0, &list, worker);
    const oc_leaf *leaves = list.items;
    for (size_t i = 0; i < list.count && leaves[i].lowest_face <= s.lowest_faces >> 32; i++)
        if (!oc_walk_pair_from(a, leaves[i].cell, b, OC_ROOT, &s.base)) break;
    oc_list_free(&list);
    return s.point;
}
