/* The faces that a sphere or a capsule touches. */
#pragma once

#include "query/face_contact.h"
#include "traversal/neighborhoods.h"

/* Appends an oc_face_contact for each face touched, by object and then face. */
void oc_list_contacts(const oc_group *group, const oc_capsule *shape, int64_t query, oc_list *rows,
                      oc_worker *worker);

/* A search for the nearest contact of a shape that has moved from its place. */
typedef struct {
    const oc_capsule *shape;
    double resolution; /* of the shape */
    oc_vec move;
    double max_distance; /* from the axis */
    oc_face_id cleared;  /* a face that is known to be farther than that */
    const oc_face_contact
        *nearest; /* the answer, here or in the scope's scratch; NULL if there is none */
    oc_face_contact certified;

    /* Set only on proof that the push of `nearest` leaves no other face touched. */
    bool is_freed_by_nearest;
} oc_contact_search;

/* A search among all that a shape touches where it is. */
OC_INLINE void oc_start_contact_search(oc_contact_search *search, const oc_capsule *shape) {
    search->shape = shape;
    search->resolution = oc_capsule_resolution(shape);
    search->move = oc_splat(0);
    search->max_distance = shape->radius;
    search->cleared = OC_NO_FACE;
}

/* Runs up to OC_STREAM_SIZE searches. Ties go as in oc_contact_choice. `list` is from
 * oc_new_leaf_list. If it is NULL, all searches walk. `are_spheres` saves work, and may be true
 * only if no shape's axis has a length. */
void oc_find_nearest_contacts(const oc_contact_scope *scope, oc_contact_search *const *searches,
                              size_t count, bool are_spheres, oc_leaf_list *list);
