/* Large vertex stars: the many faces that have a corner at one position, as those of a fan do. */
#pragma once

#include "mesh/mesh.h"

/* Fewer faces than this are quicker to test in pairs than to set apart. */
#define OC_LEAST_STAR 48

typedef struct {
    oc_vec apex;
    size_t first, count; /* its run of `slots` */
} oc_star;

typedef struct {
    oc_list stars;   /* of oc_star */
    uint32_t *slots; /* each face once: star by star, then the rest. NULL if none can be large */
    size_t in_stars; /* where the rest begin */
} oc_stars;

/* Vertices count by position, so loose triangles have stars too. A face that is in several goes to
 * the largest. The caller frees the result, also after a failure. */
bool oc_find_stars(oc_stars *found, const oc_mesh *mesh, oc_worker *worker);
void oc_stars_free(oc_stars *found);
