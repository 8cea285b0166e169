/* The connected surfaces of a mesh, with those that merely touch told apart. */
#pragma once

#include "solid/topology.h"

typedef struct {
    oc_aabb bounds;
    oc_vec anchor, vector_area;
    double area;
    double volume;    /* of the cone from the anchor, and negative if the faces look inward */
    bool is_open;     /* more of its faces run up some edge than down it */
    bool is_doubtful; /* it is joined at a crack, or by more than two faces to an edge */
} oc_component;

typedef struct {
    oc_component *component; /* in the order of their lowest faces */
    uint32_t count;
    uint32_t *component_of; /* by face */
    double resolution;      /* as in oc_topology */
} oc_components;

/* The mesh has a face. The caller frees them, also after a failure. */
bool oc_components_find(oc_components *components, const oc_mesh *mesh, oc_worker *worker);
void oc_components_free(oc_components *components);
