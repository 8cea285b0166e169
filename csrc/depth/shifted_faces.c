#include "depth/shifted_faces.h"

#include "geometry/triangle_intersection.h"
#include "solid/shells.h"
#include "traversal/two_trees.h"

/* Faces whose normals agree this well share one move. */
#define SAME_DIRECTION 0.9999

/* A move that leaves one leaf more pairs than this to test is too short for the trees to tell. */
#define MOST_PAIRS 256

typedef struct {
    oc_pair_visitor base;
    const oc_body *moved, *other;
    uint32_t first_slot;
    unsigned clear; /* a bit for each face that has met nothing so far */
    int64_t pairs_left;
} search;

static bool strike_off(oc_pair_visitor *self, uint32_t slot, uint32_t other_slot) {
    search *s = (search *)self;
    unsigned bit = 1u << (slot - s->first_slot);
    if (!(s->clear & bit)) return true;
    oc_triangle own = oc_body_triangle(s->moved, slot), t = oc_body_triangle(s->other, other_slot);
    if (oc_triangles_intersect(&own, &t)) s->clear ^= bit;
    return s->clear != 0 && --s->pairs_left > 0;
}

static unsigned freed_by_move(const oc_body *body, oc_child leaf, unsigned wanted,
                              const oc_body *other, oc_vec direction, oc_shift shift,
                              oc_worker *worker) {
    oc_matrix matrix = {body->matrix.linear,
                        oc_along(body->matrix.translation, direction, shift.distance)};
    oc_body moved;
    oc_body_place(&moved, body->mesh, &matrix, body->object);
    search s = {{strike_off, 0, worker},
                &moved,
                other,
                body->mesh->tree.nodes[leaf.node].child[leaf.lane],
                wanted,
                shift.most_distance > shift.distance ? MOST_PAIRS : INT64_MAX};
    for (unsigned left = wanted; left; left &= left - 1) {
        oc_triangle t = oc_body_triangle(&moved, s.first_slot + oc_lowest_bit(left));
        if (oc_body_contains(other, oc_triangle_centroid(&t), worker) != shift.ends_inside)
            s.clear ^= 1u << oc_lowest_bit(left);
    }
    if (s.clear) oc_walk_pair_from(&moved, leaf, other, OC_ROOT, &s.base);
    if (s.pairs_left > 0) return s.clear;
    shift.distance = shift.most_distance;
    return freed_by_move(body, leaf, wanted, other, direction, shift, worker);
}

/* A solid's face moves inward. Then nothing behind it is deeper than the move either. */
unsigned oc_faces_freed_by_shift(const oc_body *body, oc_child leaf, unsigned wanted,
                                 const oc_body *other, oc_shift shift, oc_worker *worker) {
    uint32_t first_slot = body->mesh->tree.nodes[leaf.node].child[leaf.lane];
    oc_vec outward[OC_WIDTH];
    for (unsigned left = wanted; left; left &= left - 1)
        outward[oc_lowest_bit(left)] =
            oc_outward_normal(body, first_slot + oc_lowest_bit(left), worker);

    unsigned freed = 0;
    while (wanted) {
        oc_vec normal = outward[oc_lowest_bit(wanted)];
        unsigned alike = 1u << oc_lowest_bit(wanted);
        for (unsigned left = wanted; left; left &= left - 1)
            alike |= (unsigned)(oc_dot(outward[oc_lowest_bit(left)], normal) > SAME_DIRECTION)
                     << oc_lowest_bit(left);
        wanted ^= alike;
        freed |= freed_by_move(body, leaf, alike, other, oc_negate(normal), shift, worker);
        if (alike & ~freed && !oc_solid_of(body->mesh, worker))
            freed |= freed_by_move(body, leaf, alike & ~freed, other, normal, shift, worker);
    }
    return freed;
}
