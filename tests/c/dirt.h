/* The flaws of real meshes, added one at a time. */
#pragma once

#include "mesh/mesh.h"

typedef enum {
    REPEAT,
    TWIN,
    RECUT_TWIN, /* reversed, and triangulated in another way */
    REVERSAL,
    CRACK,
    T_JUNCTION,
    INNER_WALL,
    LOOSE_WALL, /* one that shares no vertex */
    PARTITION,  /* walls that close off a cell behind the face */
    CAVITY,
    FOLD, /* a sheet that stands on an edge and is folded back on itself */
    FIN,
    HOLE,
    FLAW_COUNT
} flaw;

/* The most vertices, and the most faces, that one flaw adds. A hole adds none. */
enum { FLAW_SIZE = 4 };

/* Copies a mesh's arrays, with room for so many flaws. */
oc_mesh_arrays copy_with_room(const oc_mesh *mesh, size_t flaw_count);

/* `face` is in the caller's order. */
void add_flaw(oc_mesh_arrays *arrays, flaw kind, size_t face);

/* A point cloud. It takes over the points, which come from oc_allocate. */
oc_mesh *cloud_of(oc_vec *points, size_t count, oc_split split, oc_worker *worker);
