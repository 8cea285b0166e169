/* How often a surface winds around a point.
 *
 * For a surface with holes this is the generalised winding number of Jacobson, Kavan and
 * Sorkine-Hornung, "Robust Inside-Outside Segmentation using Generalized Winding Numbers", 2013.
 * With its caps the surface is closed, so one exact ray counts its winding; the solid angle of the
 * fans is then taken off again. */
#pragma once

#include "scene/body.h"

/* What it takes to make a mesh a closed surface of consistent winding. */
typedef struct {
    int8_t *weights;  /* by face: how often it counts, and negative if it counts as turned over */
    oc_mesh *caps;    /* NULL if none are needed */
    size_t fan_count; /* the first faces of `caps` */
    double *fan_area_before; /* by slot of `caps`, and the total last */
} oc_closure;

/* Fills `fan_area_before`. */
bool oc_closure_measure_fans(oc_closure *closure, oc_worker *worker);
void oc_closure_free(oc_closure *closure);

typedef struct {
    bool is_on_surface;
    double number;     /* positive inside faces that look outward */
    int64_t crossings; /* a measure of the work done */
} oc_winding;

/* The number is rough, but is on the right side of `threshold` and of its negative. */
oc_winding oc_winding_at(const oc_body *body, const oc_closure *closure, oc_vec p, double threshold,
                         oc_worker *worker);
