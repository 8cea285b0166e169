/* How the programs of this folder fail. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "mesh/validate.h"

static inline void require(bool condition, const char *subject, const char *fault) {
    if (condition) return;
    fprintf(stderr, "%s: %s\n", subject, fault);
    abort();
}

static inline oc_mesh *valid_mesh(oc_mesh *mesh, oc_worker *worker) {
    require(mesh, "a mesh", "no memory");
    const char *fault = oc_mesh_fault(mesh, worker);
    require(!fault, "a tree", fault);
    return mesh;
}
