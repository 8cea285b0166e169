/* The rule that frees a shape of any kind, one contact at a time.
 *
 * It takes the nearest contact and keeps its plane, then the shortest move from the start that
 * clears all planes so far, until nothing is touched. Where that fails, or takes over twice the
 * shape's length, the push is that of the first contact alone. */
#pragma once

#include "geometry/halfspaces.h"
#include "query/push_out.h"

#define OC_MAX_PUSH_PLANES 48

/* Start with a result to fill and no planes. */
typedef struct {
    oc_push *result;
    int plane_count;
    oc_halfspace planes[OC_MAX_PUSH_PLANES];
} oc_push_rule;

/* Ends the rule for a shape that touches nothing after `move`. */
OC_INLINE void oc_take_free_move(const oc_push_rule *rule, oc_vec move) {
    oc_push *result = rule->result;
    if (rule->plane_count == 0) *result = (oc_push){.point = {NAN, NAN, NAN}, .id = OC_NO_FACE};
    result->resolved = true;
    if (rule->plane_count < 2) return;
    result->push = oc_add(move, oc_splat(0));
    result->normal = oc_unit(result->push);
    result->depth = oc_length(result->push);
}

/* Changes `move` to clear the contact that was nearest after it too. Returns false if the shape
 * cannot be freed. */
OC_INLINE bool oc_clear_contact(oc_push_rule *rule, const oc_face_contact *nearest,
                                double resolution, double shape_length, oc_vec *move) {
    if (rule->plane_count == OC_MAX_PUSH_PLANES) return false;
    const oc_contact *contact = &nearest->contact;
    rule->planes[rule->plane_count++] =
        (oc_halfspace){contact->normal, oc_dot(contact->normal, *move) + contact->depth};
    if (rule->plane_count > 1)
        return oc_shortest_within(rule->planes, rule->plane_count, resolution, move) &&
               oc_length(*move) <= 2 * shape_length;

    /* Field by field: clearing the whole record first costs a sphere several percent. */
    oc_push *result = rule->result;
    result->hit = true;
    result->resolved = false;
    result->push = oc_along(oc_splat(0), contact->normal, contact->depth);
    result->normal = contact->normal;
    result->depth = contact->depth;
    result->point = contact->point;
    result->id = nearest->id;
    *move = oc_scale(contact->normal, contact->depth);
    return true;
}
