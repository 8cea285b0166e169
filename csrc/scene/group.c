#include "scene/group.h"

#include <stdlib.h>

#include "base/list.h"
#include "base/memory.h"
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
    group->layers = NULL;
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
    if (group->layers) {
        oc_group_free(&group->layers->newest);
        oc_free(group->layers);
    } else if (oc_group_has_tree(group)) {
        oc_tree_free(&group->tree);
    }
    group->layers = NULL;
    group->count = 0;
}

const int64_t *oc_find_number(oc_numbers numbers, int64_t number) {
    if (!numbers.count) return NULL;
    const int64_t *first = numbers.items;
    for (size_t left = numbers.count; left > 1; left -= left / 2)
        first += first[left / 2] <= number ? left / 2 : 0;
    return *first == number ? first : NULL;
}

static int compare_with_body(const void *object, const void *body) {
    return OC_COMPARE(*(const int64_t *)object, ((const oc_body *)body)->object);
}

static bool has_body_of(const oc_group *group, int64_t object) {
    for (size_t i = oc_layer_count(group); i-- > 0;) {
        const oc_group *layer = oc_layer(group, i);
        if (bsearch(&object, layer->bodies, layer->count, sizeof(oc_body), compare_with_body))
            return !oc_is_replaced(group, i, object);
    }
    return false;
}

bool oc_group_revise(oc_group *group, const oc_group *earlier, oc_numbers changed,
                     const oc_body *bodies, size_t count, oc_worker *worker) {
    oc_layers *layers = oc_worker_needs(worker, oc_allocate_zeroed(1, sizeof *layers));
    *group = (oc_group){.layers = layers};
    if (!layers) return false;

    size_t newest = oc_layer_count(earlier);
    for (size_t i = 0; i < newest; i++) {
        layers->groups[i] = oc_layer(earlier, i);
        if (i) layers->changed[i] = earlier->layers->changed[i];
    }
    layers->groups[newest] = &layers->newest;
    layers->changed[newest] = changed;
    layers->count = newest + 1;

    group->count = earlier->count + count;
    for (size_t i = 0; i < changed.count && oc_worker_step(worker, 1); i++)
        group->count -= has_body_of(earlier, changed.items[i]);
    if (worker->status != OC_OK || !oc_group_build(&layers->newest, bodies, count, worker))
        return false;
    if (oc_group_has_tree(group)) return true;

    oc_body_cursor cursor = {0};
    for (size_t i = 0; i < group->count; i++)
        layers->few_bodies[i] = *oc_next_body(group, &cursor);
    group->bodies = layers->few_bodies;
    return true;
}

const oc_body *oc_next_body_in_layers(const oc_group *group, oc_body_cursor *cursor) {
    for (;;) {
        const oc_body *least = NULL;
        size_t least_layer = 0;
        for (size_t i = 0; i < group->layers->count; i++) {
            const oc_group *layer = group->layers->groups[i];
            const oc_body *body = &layer->bodies[cursor->next[i]];
            if (cursor->next[i] == layer->count || (least && least->object <= body->object))
                continue;
            least = body;
            least_layer = i;
        }
        if (!least) return NULL;
        cursor->next[least_layer]++;
        if (!oc_is_replaced(group, least_layer, least->object)) return least;
    }
}
