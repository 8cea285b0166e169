/* The faces that a sphere or a capsule touches. */
#pragma once

#include "geometry/contact.h"
#include "octree/walk.h"

typedef struct {
    oc_contact contact;
    oc_face_id id;
    int64_t query; /* set in rows only */
} oc_face_contact;

/* Appends an oc_face_contact for each face touched, by object and then face. */
void oc_list_contacts(const oc_group *group, const oc_capsule *shape, int64_t query, oc_list *rows,
                      oc_worker *worker);

/* A search for the nearest contact of a shape that has moved from its place. */
typedef struct {
    const oc_group *group;
    const oc_capsule *shape;
    bool leaves_by_front; /* else on the side where it is */
    oc_list *scratch;     /* working memory that searches may share */
    oc_worker *worker;
} oc_contact_search;

/* Finds the nearest contact within `reach` of the axis. Among equally near ones a face comes before
 * an edge, then the smallest push, then the lowest normal: the order of faces does not matter. */
bool oc_nearest_contact(const oc_contact_search *search, oc_vec move, double reach,
                        oc_face_contact *nearest);
