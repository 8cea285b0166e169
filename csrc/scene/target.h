/* What a query is asked of: numbered objects, each standing still or moving through poses. */
#pragma once

#include "scene/group.h"

typedef struct {
    const oc_mesh *mesh;
    const double *matrices; /* 16 numbers, or as many for each pose */
    bool moves;
} oc_object;

typedef struct oc_target oc_target;

/* A revised target lists only the objects in which it differs from an earlier one. */
struct oc_target {
    const oc_object *objects;
    size_t listed_count, object_count;
    const oc_target *earlier; /* NULL unless it is revised */
    const int64_t *numbers;   /* of the listed objects, if it is revised */
    oc_body *bodies;          /* of the listed objects that stand still */
    oc_group still;           /* placed once; objects with no vertices are in neither set */
    size_t *movers;           /* numbers of objects */
    size_t mover_count;
    void *obb_tree; /* an oc_derived: NULL until a broad phase needs it */
};

OC_INLINE oc_matrix oc_object_matrix(const oc_object *object, size_t pose) {
    return oc_matrix_read(object->matrices + (object->moves ? 16 * pose : 0));
}

/* The objects stay the caller's. The caller frees the target, also after a failure. */
bool oc_target_build(oc_target *target, const oc_object *objects, size_t count, oc_worker *worker);
void oc_target_free(oc_target *target);

/* Makes a target that is `earlier` with one of `objects` at each of `numbers`, in time that does
 * not grow with the rest. Numbers past the end follow on from it without a gap. Neither these
 * objects nor those that they replace move. Otherwise the terms are those of oc_group_revise. */
bool oc_target_revise(oc_target *target, const oc_target *earlier, oc_numbers numbers,
                      const oc_object *objects, oc_worker *worker);

const oc_object *oc_target_object(const oc_target *target, size_t number);

OC_INLINE bool oc_are_lone_objects(const oc_target *a, const oc_target *b) {
    return a->object_count == 1 && b->object_count == 1;
}

/* The object must have a vertex. */
void oc_target_place(oc_body *body, const oc_target *target, size_t number, size_t pose);

/* A target at one pose: all of its bodies, in two groups. */
typedef struct {
    const oc_group *still;
    oc_group moving;
    oc_body *many_bodies, few_bodies[OC_FEW_BODIES];
} oc_posed_target;

/* As a pose, this leaves out every object that moves. */
#define OC_STILL_PAIRS SIZE_MAX

/* The caller frees the posed target, also after a failure. */
bool oc_pose_target(oc_posed_target *posed, const oc_target *target, size_t pose,
                    oc_worker *worker);
void oc_posed_target_free(oc_posed_target *posed);

OC_INLINE size_t oc_posed_body_count(const oc_posed_target *posed) {
    return posed->still->count + posed->moving.count;
}
