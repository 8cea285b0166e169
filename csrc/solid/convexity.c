#include "solid/convexity.h"

#include "mesh/vertex_past.h"
#include "solid/shells.h"

/* As a part of the diagonal. It allows for flat sides whose vertices were rounded to float32. */
#define FLATNESS 1e-5

typedef struct {
    oc_derived derived;
    bool is_convex;
} convexity;

static void free_convexity(oc_derived *derived) {
    oc_free(derived);
}

static oc_derived *derive_convexity(const oc_mesh *mesh, oc_worker *worker) {
    oc_body body;
    oc_body_place(&body, mesh, &OC_IDENTITY, 0);
    double slack = FLATNESS * oc_aabb_diagonal(mesh->bounds);
    bool is_convex = true;
    for (uint32_t slot = 0; is_convex && slot < mesh->face_count && oc_worker_step(worker, 1);
         slot++) {
        oc_vec normal = oc_outward_normal(&body, slot, worker);
        double level = oc_dot(normal, oc_mesh_triangle(mesh, slot).a) + slack;
        is_convex = oc_find_vertex_past(mesh, normal, level, worker) < 0;
    }
    convexity *found = worker->status == OC_OK ? OC_NEW_ARRAY(worker, 1, convexity) : NULL;
    if (!found) return NULL;
    *found = (convexity){{free_convexity}, is_convex};
    return &found->derived;
}

bool oc_is_convex_solid(const oc_mesh *mesh, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(mesh, worker);
    if (!solid || !solid->is_sealed) return false;
    const oc_derived *found = oc_mesh_derived(mesh, OC_DERIVED_CONVEXITY, derive_convexity, worker);
    return found && ((const convexity *)found)->is_convex;
}
