/* The module's query functions, one table for each family. */
#pragma once

#include "python/batch.h"
#include "python/target_type.h"

/* The columns of a field of type oc_face_id. */
#define OC_FACE_FIELDS(type, id)                                                                   \
    {"face", OC_INDEX, offsetof(type, id.face)}, {                                                 \
        "object", OC_INDEX, offsetof(type, id.object)                                              \
    }

extern PyMethodDef oc_ray_functions[], oc_capsule_functions[], oc_point_functions[],
    oc_vertex_ray_functions[], oc_pair_functions[], oc_clash_functions[], oc_sweep_functions[],
    oc_robot_functions[], oc_separation_functions[], oc_box_functions[], oc_character_functions[];
