/* How one triangle pushes a box.
 *
 * A sphere's nearest contact is what it would meet first if it grew from its centre. So is a box's:
 * the triangle's least gauge takes the place of its distance. The plane that parts the two at that
 * moment never cuts a flat floor, whatever its seams. */
#pragma once

#include "geometry/box.h"
#include "geometry/contact.h"

/* A triangle as seen from a box that has moved from its place. */
typedef struct {
    oc_obstacle obstacle; /* from the centre before the move */
    oc_triangle local;    /* after it */
} oc_box_obstacle;

void oc_box_obstacle_from(oc_box_obstacle *seen, const oc_turned_box *box, oc_vec move,
                          const oc_triangle *t);

/* A quick test for the small faces of a dense mesh, which also gives `local` as above. True only if
 * a box that has not moved touches the triangle. */
bool oc_box_holds_a_corner(const oc_turned_box *box, const oc_triangle *t, oc_triangle *local);

/* The plane that a box has been pushed up to, as seen from its centre before the move. */
typedef struct {
    oc_vec normal;
    double height;     /* what is below this reaches no deeper into the box than it may */
    double error_rate; /* for each unit of a corner's magnitude */
} oc_box_support;

/* For a box that stands `move` from its place, and may be sunk by `depth`, which is under its least
 * half size or zero. Any unit `normal` will do. */
oc_box_support oc_box_support_along(const oc_turned_box *box, oc_vec move, oc_vec normal,
                                    double depth);

/* A quick test, true only if the triangle's `overlap` is under that `depth`. */
OC_INLINE bool oc_is_behind_support(const oc_box_support *support, const oc_turned_box *box,
                                    const oc_triangle *t) {
    double top = -INFINITY;
    for (int i = 0; i < 3; i++) {
        oc_vec p = oc_sub(t->corner[i], box->center);
        top = oc_max(top, oc_dot(support->normal, p) + support->error_rate * oc_magnitude(p));
    }
    return top < support->height;
}

/* The outcome of the 13 separating axes of a box and a triangle. */
typedef struct {
    /* How far the box must shrink on every side to be clear. Negative if they are apart. */
    double overlap;
    /* The least on the triangle. Rounding is allowed for, so it is too low by up to what
     * oc_box_slack adds to each side of the box. */
    double gauge;
    bool is_on_face; /* the axis that sets the gauge is the triangle's normal */
    oc_vec axis;     /* otherwise that axis: local, toward the box, and of any length */
} oc_box_axis_test;

void oc_test_box_axes(const oc_turned_box *box, const oc_box_obstacle *seen,
                      oc_box_axis_test *test);

/* The `overlap` along the triangle's normal alone, or infinity if it has none. */
double oc_box_overlap_with_plane(const oc_turned_box *box, const oc_box_obstacle *seen);

/* Together with a tree's own pads, this covers all that a gauge is lowered by. */
OC_INLINE double oc_box_slack(const oc_turned_box *box) {
    return 4 * (box->resolution + box->rounding);
}

/* Exactly whether a box that has not moved touches `t`, which `seen` and `test` are of. */
bool oc_box_touches(const oc_turned_box *box, const oc_triangle *t, const oc_box_obstacle *seen,
                    const oc_box_axis_test *test);

/* Sets the normal, the depth and `is_on_face`. */
void oc_push_box(const oc_turned_box *box, const oc_box_obstacle *seen,
                 const oc_box_axis_test *test, oc_exit exit, oc_contact *contact);

/* Finds the middle of the corner, edge or side by which the growing box meets the plane of a
 * triangle that has a normal, and tells whether that is within the triangle. */
bool oc_box_meets_face_squarely(const oc_turned_box *box, const oc_obstacle *obstacle,
                                oc_vec *point);

/* Of the points that have the triangle's least gauge, the one nearest the centre, as seen from
 * there. The box has not moved. */
oc_vec oc_box_contact_point(const oc_turned_box *box, const oc_box_obstacle *seen,
                            const oc_box_axis_test *test);

/* Whether an edge of the triangle is in the box. Where they barely touch, rounding decides. */
bool oc_box_holds_an_edge(const oc_turned_box *box, const oc_box_obstacle *seen);
