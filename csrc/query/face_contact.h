/* Contacts of any shape with the faces of a target, and the choice of the nearest. */
#pragma once

#include "geometry/contact.h"
#include "scene/group.h"
#include "solid/shells.h"

typedef struct {
    oc_contact contact;
    oc_face_id id;
    int64_t query; /* the number of the shape */
} oc_face_contact;

/* For oc_list_sort: by object and then face. */
static inline int oc_compare_contact_faces(const void *a, const void *b) {
    return oc_face_order(((const oc_face_contact *)a)->id, ((const oc_face_contact *)b)->id);
}

/* What searches for contacts have in common. */
typedef struct {
    const oc_group *group;
    bool leaves_by_front; /* else a shape leaves on the side where it is */
    oc_list *scratch;     /* working memory, which may be kept from call to call */
    oc_worker *worker;
} oc_contact_scope;

OC_INLINE oc_exit oc_exit_of(const oc_contact_scope *scope, const oc_body *body, uint32_t slot) {
    if (!scope->leaves_by_front) return OC_TO_NEAREST_SIDE;
    const oc_shells *solid = oc_solid_of(body->mesh, scope->worker);
    return solid && solid->flags[oc_face_number(body->mesh, slot)] & OC_FACES_INWARD ? OC_TO_BACK
                                                                                     : OC_TO_FRONT;
}

/* Among equally near contacts a face comes before an edge, then the smallest push, then the lowest
 * normal: the order of faces does not matter. Once `max_distance` has been lowered to the nearest
 * plus `tie`, each contact goes to oc_note_depth, and then each to oc_keep_if_nearest. */
typedef struct {
    double max_distance;
    double tie;            /* lengths that differ by this much are equal */
    double least_depth[2]; /* among the nearest contacts with edges, and with faces */
} oc_contact_choice;

OC_INLINE oc_contact_choice oc_start_contact_choice(double max_distance, double tie) {
    return (oc_contact_choice){max_distance, tie, {INFINITY, INFINITY}};
}

OC_INLINE void oc_note_depth(oc_contact_choice *choice, const oc_contact *c) {
    if (c->distance <= choice->max_distance)
        choice->least_depth[c->is_on_face] = oc_min(choice->least_depth[c->is_on_face], c->depth);
}

/* Whether only its normal or its number can set a contact behind another. */
OC_INLINE bool oc_is_among_nearest(const oc_contact_choice *choice, const oc_contact *c) {
    bool has_face = choice->least_depth[1] < INFINITY;
    return c->distance <= choice->max_distance && c->is_on_face == has_face &&
           c->depth <= choice->least_depth[has_face] + choice->tie;
}

/* `*nearest` starts as NULL. */
OC_INLINE void oc_keep_if_nearest(const oc_contact_choice *choice, const oc_face_contact *found,
                                  const oc_face_contact **nearest) {
    const oc_contact *c = &found->contact;
    if (!oc_is_among_nearest(choice, c)) return;
    int order = *nearest ? oc_normal_order(c->normal, (*nearest)->contact.normal) : -1;
    if ((order ? order : oc_face_order(found->id, (*nearest)->id)) < 0) *nearest = found;
}
