#include "octree/vertex_tree.h"

#include "base/memory.h"
#include "octree/build.h"

typedef struct {
    oc_derived derived;
    oc_tree tree;
} vertex_tree;

static oc_bounds vertex_bounds(const void *context, size_t number) {
    const oc_mesh *mesh = context;
    return oc_bounds_in_frame(&mesh->tree,
                              (oc_box){mesh->vertices[number], mesh->vertices[number]});
}

static void free_vertex_tree(oc_derived *derived) {
    oc_tree_free(&((vertex_tree *)derived)->tree);
    oc_free(derived);
}

static oc_derived *build_vertex_tree(const oc_mesh *mesh, oc_worker *worker) {
    vertex_tree *made = oc_worker_needs(worker, oc_allocate(1, sizeof *made));
    if (!made) return NULL;
    *made = (vertex_tree){{free_vertex_tree}, oc_tree_frame(mesh->mean, mesh->vertex_bounds)};
    oc_tree_plan plan = {mesh->vertex_count, vertex_bounds, mesh, OC_WIDTH, OC_SPLIT_ADAPTIVE};
    if (oc_tree_build(&made->tree, &plan, worker)) return &made->derived;
    free_vertex_tree(&made->derived);
    return NULL;
}

const oc_tree *oc_vertex_tree_of(const oc_mesh *mesh, oc_worker *worker) {
    const oc_derived *derived =
        oc_mesh_derived(mesh, OC_DERIVED_VERTEX_TREE, build_vertex_tree, worker);
    return derived ? &((const vertex_tree *)derived)->tree : NULL;
}
