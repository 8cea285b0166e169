/* The facets of a mesh, which are sets of joined faces in one plane, and the shallow creases
 * between them. Neither depends on how the facets are cut into faces, or on repeated faces. */
#pragma once

#include "solid/topology.h"

/* A crease as one of its two facets sees it. */
typedef struct {
    uint32_t facet; /* by its lowest face */
    size_t twin;    /* the same crease as the neighbouring facet sees it */

    /* From the facet's unit normal to the neighbour's, about as long as the angle between them. */
    oc_vec turn;
    double width;  /* of the facet, at right angles to the crease */
    oc_vec inward; /* the unit vector in that direction */

    /* A bit for each outermost vertex of the facet that is on the crease's line. Two creases that
     * meet at an acute corner have one in common. */
    uint8_t corners;
} oc_crease;

typedef struct {
    oc_link *facets; /* the sets of faces */

    /* Those of one facet stand together, one for each neighbour. */
    oc_crease *items;
    size_t count;
} oc_creases;

/* The caller frees them, also after a failure. */
bool oc_creases_find(oc_creases *creases, const oc_topology *topology, oc_worker *worker);
void oc_creases_free(oc_creases *creases);
