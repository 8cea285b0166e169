/* A triangle mesh with its octree. It never changes, so any number of threads may read it. */
#pragma once

#include "geometry/matrix.h"
#include "mesh/face.h"
#include "octree/tree.h"

/* What the user has said of the inside. */
typedef enum { OC_SOLID_IF_CLOSED, OC_ALWAYS_SOLID, OC_NEVER_SOLID } oc_solidity;

/* The head of anything that is worked out from a mesh on first need, and then kept with it. */
typedef struct oc_derived {
    void (*free)(struct oc_derived *);
} oc_derived;

typedef enum {
    OC_DERIVED_SHELLS,
    OC_DERIVED_VERTEX_TREE,
    OC_DERIVED_FACE_FRAMES,
    OC_DERIVED_PROXIES,
    OC_DERIVED_SAGS,
    OC_DERIVED_CONVEXITY,
    OC_DERIVED_PRUNED_CLOUD,
    OC_DERIVED_KINDS
} oc_derived_kind;

typedef struct {
    oc_vec *vertices;
    oc_face *faces; /* by slot of the tree */
    size_t vertex_count, face_count;
    oc_aabb bounds;        /* of the faces */
    oc_aabb vertex_bounds; /* of all vertices, those of no face too */
    oc_vec mean;           /* of all vertices */
    oc_solidity solidity;
    bool is_cloud;     /* it has faces, and face i is vertex i three times over */
    bool is_float32;   /* whether its source was; set by the creator before the mesh is shared */
    double deflection; /* from the exact surface, or 0 if not known; set as is_float32 is */
    oc_tree tree;
    void *derived[OC_DERIVED_KINDS];
    int64_t demand_for_face_frames; /* how many shapes have missed them */
} oc_mesh;

/* Valid input for a mesh, in blocks from oc_allocate. */
typedef struct {
    oc_vec *vertices;
    oc_face *faces;
    size_t vertex_count, face_count;
} oc_mesh_arrays;

/* Takes over the arrays, also when it fails and returns NULL. */
oc_mesh *oc_mesh_create(oc_mesh_arrays arrays, oc_split split, oc_solidity solidity,
                        oc_worker *worker);
void oc_mesh_free(oc_mesh *mesh);

OC_INLINE oc_triangle oc_mesh_triangle(const oc_mesh *mesh, uint32_t slot) {
    return oc_face_triangle(mesh->vertices, mesh->faces[slot]);
}

/* The caller's number for the face in a slot. */
OC_INLINE uint32_t oc_face_number(const oc_mesh *mesh, uint32_t slot) {
    return mesh->tree.item_in_slot[slot];
}

/* Returns NULL, and fails the worker, if it cannot finish. */
typedef oc_derived *oc_derivation(const oc_mesh *mesh, oc_worker *worker);

/* Gives what `derive` makes of the mesh. The threads of one call take turns. Calls that come
 * together each derive it, and all get the first one's result: they share no lock, so fork is safe.
 */
const oc_derived *oc_mesh_derived(const oc_mesh *mesh, oc_derived_kind kind, oc_derivation *derive,
                                  oc_worker *worker);
