/* A mesh placed in the world. */
#pragma once

#include "mesh/mesh.h"

/* The map from the world to a tree's frame: a point p stands at to_frame * (p - origin). */
typedef struct {
    const oc_tree *tree;
    oc_linear to_frame;
    oc_vec origin;

    /* Through float64 rounding, a point at magnitude m in the frame may be misplaced against the
     * items by slack + drift * m. Both are tiny unless the matrix is extreme. */
    double slack, drift;

    /* A vector v of the frame is at least |stretch * v| * world_length long in the world. The
     * largest of `stretch` is 1. */
    oc_vec stretch;
    double world_length;
} oc_frame;

typedef struct {
    const oc_mesh *mesh;
    oc_matrix matrix;
    oc_frame frame;
    oc_aabb bounds; /* hold every placed vertex; not tight */
    int64_t object;
    bool is_unmoved, is_mirrored;
} oc_body;

/* For a tree over world coordinates. */
oc_frame oc_unplaced_frame(const oc_tree *tree);

/* `matrix` is not singular, and the mesh has a vertex. */
void oc_body_place(oc_body *body, const oc_mesh *mesh, const oc_matrix *matrix, int64_t object);

OC_INLINE oc_vec oc_point_in_frame(const oc_frame *frame, oc_vec p) {
    return oc_apply(&frame->to_frame, oc_sub(p, frame->origin));
}

OC_INLINE oc_vec oc_body_vertex(const oc_body *body, size_t vertex) {
    oc_vec p = body->mesh->vertices[vertex];
    return body->is_unmoved ? p : oc_place(&body->matrix, p);
}

/* A mirror would turn the triangle's front to the back, so there two corners change places. */
OC_INLINE oc_triangle oc_body_triangle(const oc_body *body, uint32_t slot) {
    const int32_t *vertex = body->mesh->faces[slot].vertex;
    return (oc_triangle){{oc_body_vertex(body, (size_t)vertex[0]),
                          oc_body_vertex(body, (size_t)vertex[1 + body->is_mirrored]),
                          oc_body_vertex(body, (size_t)vertex[2 - body->is_mirrored])}};
}

/* A face of a target, by the caller's numbers. */
typedef struct {
    int64_t object, face;
} oc_face_id;

#define OC_NO_FACE ((oc_face_id){-1, -1})

OC_INLINE oc_face_id oc_body_face(const oc_body *body, uint32_t slot) {
    return (oc_face_id){body->object, oc_face_number(body->mesh, slot)};
}

/* Ties go to the lowest object, then the lowest face. */
OC_INLINE int oc_face_order(oc_face_id a, oc_face_id b) {
    return a.object != b.object ? OC_COMPARE(a.object, b.object) : OC_COMPARE(a.face, b.face);
}
