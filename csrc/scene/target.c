#include "scene/target.h"

#include "base/memory.h"

const oc_object *oc_target_object(const oc_target *target, size_t number) {
    for (; target->earlier; target = target->earlier) {
        oc_numbers listed = {target->numbers, target->listed_count};
        const int64_t *found = oc_find_number(listed, (int64_t)number);
        if (found) return &target->objects[found - target->numbers];
    }
    return &target->objects[number];
}

void oc_target_place(oc_body *body, const oc_target *target, size_t number, size_t pose) {
    const oc_object *object = oc_target_object(target, number);
    oc_matrix matrix = oc_object_matrix(object, pose);
    oc_body_place(body, object->mesh, &matrix, (int64_t)number);
}

bool oc_target_build(oc_target *target, const oc_object *objects, size_t count, oc_worker *worker) {
    *target = (oc_target){.objects = objects, .listed_count = count, .object_count = count};
    size_t moving_count = 0, still_count = 0;
    for (size_t i = 0; i < count; i++)
        moving_count += objects[i].moves;
    oc_body *bodies = oc_worker_needs(worker, oc_allocate(count - moving_count, sizeof *bodies));
    target->bodies = bodies;
    if (moving_count)
        target->movers = oc_worker_needs(worker, oc_allocate(moving_count, sizeof(size_t)));
    for (size_t i = 0; i < count && oc_worker_step(worker, 2); i++) {
        if (objects[i].mesh->vertex_count == 0) continue;
        if (objects[i].moves)
            target->movers[target->mover_count++] = i;
        else
            oc_target_place(&bodies[still_count++], target, i, 0);
    }
    return worker->status == OC_OK && oc_group_build(&target->still, bodies, still_count, worker);
}

bool oc_target_revise(oc_target *target, const oc_target *earlier, oc_numbers numbers,
                      const oc_object *objects, oc_worker *worker) {
    *target = (oc_target){.objects = objects,
                          .listed_count = numbers.count,
                          .object_count = earlier->object_count,
                          .earlier = earlier,
                          .numbers = numbers.items,
                          .movers = earlier->movers,
                          .mover_count = earlier->mover_count};
    target->bodies = oc_worker_needs(worker, oc_allocate(numbers.count, sizeof(oc_body)));
    size_t count = 0;
    for (size_t i = 0; i < numbers.count && oc_worker_step(worker, 2); i++) {
        size_t number = (size_t)numbers.items[i];
        target->object_count += number >= earlier->object_count;
        if (objects[i].mesh->vertex_count)
            oc_target_place(&target->bodies[count++], target, number, 0);
    }
    return worker->status == OC_OK &&
           oc_group_revise(&target->still, &earlier->still, numbers, target->bodies, count, worker);
}

void oc_target_free(oc_target *target) {
    oc_derived *obb_tree = target->obb_tree;
    if (obb_tree) obb_tree->free(obb_tree);
    oc_group_free(&target->still);
    oc_free(target->bodies);
    if (!target->earlier) oc_free(target->movers);
}

bool oc_pose_target(oc_posed_target *posed, const oc_target *target, size_t pose,
                    oc_worker *worker) {
    size_t count = pose == OC_STILL_PAIRS ? 0 : target->mover_count;
    oc_body *bodies = posed->few_bodies;
    posed->still = &target->still;
    posed->moving.count = 0;
    posed->moving.layers = NULL;
    posed->many_bodies = NULL;
    if (count > OC_FEW_BODIES)
        bodies = posed->many_bodies = oc_worker_needs(worker, oc_allocate(count, sizeof *bodies));
    for (size_t i = 0; i < count && oc_worker_step(worker, 2); i++)
        oc_target_place(&bodies[i], target, target->movers[i], pose);
    return worker->status == OC_OK && oc_group_build(&posed->moving, bodies, count, worker);
}

void oc_posed_target_free(oc_posed_target *posed) {
    oc_group_free(&posed->moving);
    oc_free(posed->many_bodies);
}
