/* Each face in coordinates of its own, where the distance to it takes a few products. */
#pragma once

#include "mesh/mesh.h"

#define OC_SPARE_HEIGHT 0x1p20f

/* A point p of the tree's frame has the coordinate (x, y, z) . p + offset. */
typedef struct {
    float x[OC_WIDTH], y[OC_WIDTH], z[OC_WIDTH], offset[OC_WIDTH];
} oc_face_axes;

/* An edge's direction in the face's frame, anticlockwise. A point that is turned back by that angle
 * and moved by the offsets has x along the edge from its middle, and y into the face. */
typedef struct {
    float cosine[OC_WIDTH], sine[OC_WIDTH], x_offset[OC_WIDTH], y_offset[OC_WIDTH];
    float half_length[OC_WIDTH];
} oc_face_edges;

/* The faces of a leaf, side by side. Each lies in z = 0 and y >= 0 of its frame. Its longest edge
 * is the base, which is on the x axis about the origin. A spare lane is OC_SPARE_HEIGHT from every
 * point. */
typedef struct {
    oc_face_axes axes[3];
    float half_base[OC_WIDTH];
    oc_face_edges edges[2];
} oc_leaf_frames;

typedef struct {
    oc_derived derived;
    oc_leaf_frames *leaves;
    uint32_t *leaf_at_slot; /* set for the first slot of each leaf */
    size_t leaf_count;
} oc_face_frames;

OC_INLINE const oc_leaf_frames *oc_frames_of_leaf(const oc_face_frames *frames,
                                                  uint32_t first_slot) {
    return &frames->leaves[frames->leaf_at_slot[first_slot]];
}

/* Built on first need. Returns NULL if the worker fails. The mesh has a face. */
const oc_face_frames *oc_face_frames_of(const oc_mesh *mesh, oc_worker *worker);

/* Builds them once enough shapes have missed them to repay it. */
void oc_demand_face_frames(const oc_mesh *mesh, size_t shape_count, oc_worker *worker);

/* NULL until they are built. */
OC_INLINE const oc_face_frames *oc_built_face_frames(const oc_mesh *mesh) {
    return oc_atomic_read((void **)&mesh->derived[OC_DERIVED_FACE_FRAMES]);
}

/* Zero until they are built. */
size_t oc_face_frame_bytes(const oc_mesh *mesh);
