#include "octree/vertex_tree.h"

#include "base/memory.h"
#include "octree/build.h"

typedef struct {
    oc_derived derived;
    const oc_vec *vertices;
    oc_tree tree;
} vertex_tree;

static oc_vec vertex_of(const void *made, size_t number) {
    return ((const vertex_tree *)made)->vertices[number];
}

static oc_bounds vertex_bounds(const void *made, size_t number) {
    oc_vec p = vertex_of(made, number);
    return oc_bounds_in_frame(&((const vertex_tree *)made)->tree, (oc_box){p, p});
}

static void free_vertex_tree(oc_derived *derived) {
    oc_tree_free(&((vertex_tree *)derived)->tree);
    oc_free(derived);
}

static oc_derived *build_vertex_tree(const oc_mesh *mesh, oc_worker *worker) {
    vertex_tree *made = oc_worker_needs(worker, oc_allocate(1, sizeof *made));
    if (!made) return NULL;
    made->derived.free = free_vertex_tree, made->vertices = mesh->vertices;
    made->tree =
        oc_tree_frame(mesh->vertex_count, vertex_of, made, mesh->vertex_bounds, &mesh->tree.axes);
    oc_tree_plan plan = {mesh->vertex_count, vertex_bounds, made, OC_WIDTH, OC_SPLIT_ADAPTIVE};
    if (oc_tree_build(&made->tree, &plan, worker)) return &made->derived;
    free_vertex_tree(&made->derived);
    return NULL;
}

const oc_tree *oc_vertex_tree_of(const oc_mesh *mesh, oc_worker *worker) {
    const oc_derived *derived =
        oc_mesh_derived(mesh, OC_DERIVED_VERTEX_TREE, build_vertex_tree, worker);
    return derived ? &((const vertex_tree *)derived)->tree : NULL;
}
