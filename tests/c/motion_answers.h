/* Asks the core about a random mechanism in motion, and checks it against tests of every pair. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    const oc_mesh *meshes[2]; /* with faces */
    uint64_t seed;
    bool is_crowded; /* with enough parts on one frame for the broad phase to set them apart */
} motion_question;

/* Aborts at a wrong answer. Returns a hash of the answers, which means nothing if the worker has
 * failed. */
uint64_t answer_motion(const motion_question *q, oc_worker *worker);
