/* The triangles that would close a mesh exactly: slivers over its cracks, fans over its holes. */
#pragma once

#include "solid/edges.h"

/* What has holes of less than this part of its area encloses space. */
#define OC_SOLID_HOLE_AREA 0.05

typedef struct {
    oc_list slivers, fans;      /* of oc_triangle */
    double hole_area;           /* the sum of the lengths of the holes' vector areas */
    double fan_area, perimeter; /* of the fans, and of the holes */
    double *hole_area_at; /* NULL, or by vertex: each hole's area is added at one of its own */
} oc_caps;

/* Covers the cracks that welding has closed. `edges` are gathered by exact position. */
bool oc_cap_cracks(oc_caps *caps, const oc_mesh *mesh, const oc_edges *edges, const int8_t *weights,
                   const int32_t *welded, oc_worker *worker);

/* Covers the holes that are left. `edges` are gathered after welding. */
bool oc_cap_holes(oc_caps *caps, const oc_mesh *mesh, const oc_edges *edges, const int8_t *weights,
                  oc_worker *worker);

/* The caps as one mesh, the fans first. Returns NULL when it fails the worker. */
oc_mesh *oc_caps_to_mesh(const oc_caps *caps, oc_worker *worker);

void oc_caps_free(oc_caps *caps);
