#include "scene/repeats.h"

#include <string.h>

#include "base/memory.h"

/* Repeats are in neighbouring slots, so twice this many of them show in samples this far apart. */
#define SAMPLE_STEP 32

typedef struct {
    oc_derived derived;
    oc_mesh mesh; /* shares all but its nodes with the cloud; they are NULL if repeats are few */
} pruned_cloud;

static oc_vec point_in(const oc_mesh *cloud, size_t slot) {
    return cloud->vertices[oc_face_number(cloud, (uint32_t)slot)];
}

static bool has_many_repeats(const oc_mesh *cloud, oc_worker *worker) {
    for (size_t slot = SAMPLE_STEP; slot < cloud->face_count && oc_worker_step(worker, 1);
         slot += SAMPLE_STEP)
        if (oc_equal(point_in(cloud, slot), point_in(cloud, slot - SAMPLE_STEP))) return true;
    return false;
}

static bool is_one_point(const oc_mesh *cloud, oc_slots slots, oc_worker *worker) {
    for (uint32_t slot = slots.first + 1; slot < slots.end && oc_worker_pass(worker, slot); slot++)
        if (!oc_equal(point_in(cloud, slot), point_in(cloud, slots.first))) return false;
    return true;
}

/* Puts in a child's place the leaf under it that has its lowest face. Their bounds are the same. */
static void keep_lowest_leaf(const oc_mesh *cloud, oc_node *node, unsigned lane, oc_slots slots,
                             oc_worker *worker) {
    uint32_t lowest = slots.first;
    for (uint32_t slot = slots.first; slot < slots.end && oc_worker_pass(worker, slot); slot++)
        if (oc_face_number(cloud, slot) < oc_face_number(cloud, lowest)) lowest = slot;
    while (!node->leaf_size[lane]) {
        const oc_node *below = &cloud->tree.nodes[node->child[lane]];
        for (unsigned inner = 0; oc_has_child(below, inner); inner++) {
            oc_slots own = oc_child_slots(&cloud->tree, below, inner);
            if (lowest < own.first || lowest >= own.end) continue;
            node->child[lane] = below->child[inner];
            node->leaf_size[lane] = below->leaf_size[inner];
        }
    }
    node->leaves |= 1u << lane;
}

static void prune(const oc_mesh *cloud, oc_node *nodes, oc_node *node, oc_worker *worker) {
    for (unsigned lane = 0; oc_has_child(node, lane) && oc_worker_step(worker, 1); lane++) {
        if (node->leaf_size[lane]) continue;
        oc_slots slots = oc_child_slots(&cloud->tree, node, lane);
        if (is_one_point(cloud, slots, worker))
            keep_lowest_leaf(cloud, node, lane, slots, worker);
        else
            prune(cloud, nodes, &nodes[node->child[lane]], worker);
    }
}

static void free_pruned_cloud(oc_derived *derived) {
    oc_free_aligned(((pruned_cloud *)derived)->mesh.tree.nodes);
    oc_free(derived);
}

static oc_derived *derive_pruned_cloud(const oc_mesh *cloud, oc_worker *worker) {
    pruned_cloud *pruned = oc_worker_needs(worker, oc_allocate(1, sizeof *pruned));
    if (!pruned) return NULL;
    *pruned = (pruned_cloud){{free_pruned_cloud},
                             {.vertices = cloud->vertices,
                              .faces = cloud->faces,
                              .vertex_count = cloud->vertex_count,
                              .face_count = cloud->face_count,
                              .bounds = cloud->bounds,
                              .vertex_bounds = cloud->vertex_bounds,
                              .solidity = OC_NEVER_SOLID,
                              .tree = cloud->tree}};
    size_t count = oc_node_count(&cloud->tree);
    oc_node *nodes = has_many_repeats(cloud, worker)
                         ? oc_worker_needs(worker, oc_allocate_aligned(count, sizeof *nodes))
                         : NULL;
    pruned->mesh.tree.nodes = nodes;
    if (nodes) prune(cloud, memcpy(nodes, cloud->tree.nodes, count * sizeof *nodes), nodes, worker);
    if (worker->status == OC_OK) return &pruned->derived;
    free_pruned_cloud(&pruned->derived);
    return NULL;
}

const oc_body *oc_cloud_without_repeats(const oc_body *body, oc_body *room, oc_worker *worker) {
    const pruned_cloud *pruned = (const pruned_cloud *)oc_mesh_derived(
        body->mesh, OC_DERIVED_PRUNED_CLOUD, derive_pruned_cloud, worker);
    if (!pruned || !pruned->mesh.tree.nodes) return body;
    *room = *body;
    room->mesh = &pruned->mesh;
    room->frame.tree = &pruned->mesh.tree;
    return room;
}
