/* The faces that a box touches. */
#pragma once

#include "geometry/box_contact.h"
#include "query/face_contact.h"
#include "traversal/one_tree.h"

/* Appends an oc_face_contact for each face in or on the box, by object and then face. */
void oc_list_box_contacts(const oc_group *group, const oc_turned_box *box, int64_t query,
                          oc_list *rows, oc_worker *worker);

/* A face that a box may touch. */
typedef struct {
    const oc_body *body;
    uint32_t slot;
    float key;
} oc_box_candidate;

/* Which faces a search counts: all that touch the box where it is, or those that are sunk in it
 * after a move. */
typedef struct {
    const oc_turned_box *box;
    oc_box_in_frame *in_frame;
    bool has_moved;
    oc_vec move;
    oc_face_id cleared;     /* a face that is known not to count */
    oc_box_support support; /* if it has moved */
} oc_box_search;

/* `normal` is that of the plane which the move has cleared last. */
void oc_move_box_search(oc_box_search *search, oc_vec move, oc_vec normal);

/* A face that a search has found. Its contact has no point. */
typedef struct {
    oc_face_contact found; /* first, so that it leads back to the rest */
    oc_box_obstacle seen;
    oc_box_axis_test test;
    bool pushes_backward; /* by an edge, against the side where the scope has shapes leave */
} oc_box_face;

/* Fills a list with an oc_box_candidate for each face that counts, and for some others, in no set
 * order. Returns false if there are over `most`. */
bool oc_list_box_candidates(const oc_contact_scope *scope, const oc_box_search *search, size_t most,
                            oc_list *candidates);

/* Looks among all `candidates` of the search, or walks if they are NULL. Returns NULL if there is
 * no face. The answer is in the scope's scratch, which holds oc_box_face. */
const oc_box_face *oc_find_nearest_box_face(const oc_contact_scope *scope,
                                            const oc_box_search *search, const oc_list *candidates);

/* Tells whether a search counts a triangle, and if so gives it in the local coordinates of the box
 * before its move. */
bool oc_box_search_counts(const oc_box_search *search, const oc_triangle *t, oc_triangle *local);
