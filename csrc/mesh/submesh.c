#include "mesh/submesh.h"

#include <string.h>

#include "base/memory.h"

/* A large part keeps all the vertices. A small one gets three for each face, so that the cost is in
 * step with its own size. Either way it has no more than `mesh`, so their numbers fit. */
oc_mesh *oc_submesh(const oc_mesh *mesh, const uint32_t *slots, size_t count, oc_worker *worker) {
    bool keeps_all = count > mesh->vertex_count / 3;
    size_t vertex_count = keeps_all ? mesh->vertex_count : 3 * count;
    oc_vec *vertices = oc_worker_needs(worker, oc_allocate(vertex_count, sizeof(oc_vec)));
    oc_face *faces = oc_worker_needs(worker, oc_allocate(count, sizeof(oc_face)));
    if (keeps_all && vertices) memcpy(vertices, mesh->vertices, vertex_count * sizeof(oc_vec));
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        faces[i] = mesh->faces[slots[i]];
        for (size_t corner = 0; !keeps_all && corner < 3; corner++) {
            vertices[3 * i + corner] = mesh->vertices[faces[i].vertex[corner]];
            faces[i].vertex[corner] = (int32_t)(3 * i + corner);
        }
    }
    if (worker->status != OC_OK) {
        oc_free(vertices);
        oc_free(faces);
        return NULL;
    }
    return oc_mesh_create((oc_mesh_arrays){vertices, faces, vertex_count, count}, OC_SPLIT_ADAPTIVE,
                          OC_NEVER_SOLID, worker);
}
