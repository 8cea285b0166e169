#include "scene/group.h"

#include "octree/build.h"

static oc_bounds body_bounds(const void *context, size_t number) {
    const oc_group *group = context;
    return oc_bounds_in_frame(&group->tree, group->bodies[number].bounds);
}

static oc_vec body_center(const void *group, size_t number) {
    return oc_aabb_center(((const oc_group *)group)->bodies[number].bounds);
}

bool oc_group_build(oc_group *group, const oc_body *bodies, size_t count, oc_worker *worker) {
    group->bodies = bodies;
    group->count = count;
    if (!oc_group_has_tree(group)) return true;

    oc_aabb bounds = oc_aabb_empty();

    for (size_t i = 0; i < count; i++)
        bounds = oc_aabb_union(bounds, bodies[i].bounds);
    group->tree = oc_tree_frame(count, body_center, group, bounds, &OC_IDENTITY.linear);
    group->frame = oc_unplaced_frame(&group->tree);
    oc_tree_plan plan = {count, body_bounds, group, 1, OC_SPLIT_ADAPTIVE};
    return oc_tree_build(&group->tree, &plan, worker);
}

void oc_group_free(oc_group *group) {
    if (oc_group_has_tree(group)) oc_tree_free(&group->tree);
    group->count = 0;
}
