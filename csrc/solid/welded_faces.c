#include "solid/welded_faces.h"

#include "solid/shells.h"
#include "solid/topology.h"

bool oc_welded_faces(const oc_mesh *mesh, int64_t (*corners)[3], int8_t *weights,
                     oc_worker *worker) {
    if (!mesh->face_count) return true;
    const oc_shells *shells = oc_shells_of(mesh, worker);
    if (!shells) return false;
    oc_topology topology;
    oc_topology_build(&topology, mesh, worker);
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++) {
        uint32_t face = oc_face_number(mesh, slot);
        for (int corner = 0; corner < 3; corner++)
            corners[face][corner] = topology.welded[mesh->faces[slot].vertex[corner]];
        weights[face] = mesh->is_cloud ? 0 : shells->closure.weights[face];
    }
    oc_topology_free(&topology);
    return worker->status == OC_OK;
}
