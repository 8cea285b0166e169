#include "query/push.h"

#include "geometry/halfspaces.h"

#define MAX_PLANES 48

/* A shape that is sunk in by less than this part of its radius is free. */
#define FREE_DEPTH 0x1p-21

/* Extends `move`, which clears the one plane in `planes`, until the shape is free. */
static bool find_free_move(const oc_contact_search *search, oc_halfspace planes[MAX_PLANES],
                           oc_vec *move) {
    const oc_capsule *shape = search->shape;
    double resolution = oc_capsule_resolution(shape), longest = 2 * oc_capsule_length(shape);
    double reach = shape->radius * (1 - FREE_DEPTH) - resolution;
    oc_face_contact next;
    for (int count = 1; reach >= 0 && oc_nearest_contact(search, *move, reach, &next);) {
        if (count == MAX_PLANES) return false;
        oc_vec normal = next.contact.normal;
        planes[count++] = (oc_halfspace){normal, oc_dot(normal, *move) + next.contact.depth};
        if (!oc_shortest_within(planes, count, resolution, move) || oc_length(*move) > longest)
            return false;
    }
    return true;
}

oc_push oc_push_out(const oc_contact_search *search) {
    oc_face_contact first;
    if (!oc_nearest_contact(search, oc_splat(0), search->shape->radius, &first))
        return (oc_push){.resolved = true, .point = oc_splat(NAN), .id = OC_NO_FACE};

    const oc_contact *contact = &first.contact;
    oc_vec move = oc_along(oc_splat(0), contact->normal, contact->depth);
    oc_push result = {true, false, move, contact->normal, contact->depth, contact->point, first.id};
    oc_halfspace planes[MAX_PLANES];
    planes[0] = (oc_halfspace){contact->normal, contact->depth};
    result.resolved = find_free_move(search, planes, &move);
    if (result.resolved && !oc_equal(move, result.push)) {
        result.push = oc_add(move, oc_splat(0));
        result.normal = oc_unit(result.push);
        result.depth = oc_length(move);
    }
    return result;
}
