#include "mesh/mesh.h"

#include "base/memory.h"
#include "base/quad.h"
#include "mesh/axes.h"
#include "octree/build.h"
#include "octree/slabs.h"

typedef struct {
    float at[4];
} frame_vertex;

typedef struct {
    oc_mesh *mesh;
    const oc_face *faces; /* in the caller's order */
    frame_vertex *vertices;
} building;

/* Sums over a mesh that is this many of its sizes from the origin would lose most of its detail. */
#define FAR_OFF 1024

static oc_vec mean_from(oc_vec base, const oc_mesh *mesh, oc_worker *worker) {
    oc_vec sum = oc_splat(0);
    for (size_t i = 0; i < mesh->vertex_count && oc_worker_pass(worker, i); i++)
        sum = oc_add(sum, oc_sub(mesh->vertices[i], base));
    return oc_add(base, oc_divide(sum, (double)mesh->vertex_count));
}

static void measure_vertices(oc_mesh *mesh, oc_worker *worker) {
    oc_aabb bounds = oc_aabb_empty();
    for (size_t i = 0; i < mesh->vertex_count && oc_worker_pass(worker, i); i++)
        bounds = oc_aabb_with(bounds, mesh->vertices[i]);
    mesh->vertex_bounds = bounds;
    bool is_far_off =
        oc_magnitude(bounds.low) > FAR_OFF * oc_magnitude(oc_sub(bounds.high, bounds.low));
    if (mesh->vertex_count)
        mesh->mean = mean_from(is_far_off ? bounds.low : oc_splat(0), mesh, worker);
}

static void measure_faces(const building *b, oc_worker *worker) {
    oc_mesh *mesh = b->mesh;
    bool *is_used =
        oc_worker_needs(worker, oc_allocate_zeroed(mesh->vertex_count, sizeof *is_used));
    for (size_t i = 0; is_used && i < mesh->face_count && oc_worker_pass(worker, i); i++)
        for (int corner = 0; corner < 3; corner++)
            is_used[b->faces[i].vertex[corner]] = true;
    oc_aabb bounds = oc_aabb_empty();
    for (size_t i = 0; is_used && i < mesh->vertex_count && oc_worker_pass(worker, i); i++)
        if (is_used[i]) bounds = oc_aabb_with(bounds, mesh->vertices[i]);
    mesh->bounds = bounds;
    oc_free(is_used);
}

static bool is_cloud(const building *b, oc_worker *worker) {
    size_t count = b->mesh->face_count;
    if (count != b->mesh->vertex_count) return false;
    for (size_t i = 0; i < count && oc_worker_pass(worker, i); i++)
        for (int corner = 0; corner < 3; corner++)
            if ((size_t)b->faces[i].vertex[corner] != i) return false;
    return count > 0;
}

static oc_vec corner_of_face(const void *context, size_t number) {
    const building *b = context;
    return b->mesh->vertices[b->faces[number].vertex[number % 3]];
}

static void convert_vertices(const void *context, oc_chunk chunk, oc_worker *worker) {
    const building *b = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        oc_vec p = oc_to_frame(&b->mesh->tree, b->mesh->vertices[i]);
        b->vertices[i] = (frame_vertex){{(float)p.x, (float)p.y, (float)p.z, 0}};
    }
    oc_worker_step(worker, (int64_t)(chunk.end - chunk.begin) / 4);
}

static oc_bounds face_bounds(const void *context, size_t number) {
    const building *b = context;
    const int32_t *vertex = b->faces[number].vertex;
    oc_quad p = oc_quad_load(b->vertices[vertex[0]].at);
    oc_quad q = oc_quad_load(b->vertices[vertex[1]].at);
    oc_quad r = oc_quad_load(b->vertices[vertex[2]].at);
    oc_bounds bounds;
    oc_quad_store(bounds.low, oc_quad_min(oc_quad_min(p, q), r));
    oc_quad_store(bounds.high, oc_quad_max(oc_quad_max(p, q), r));
    return bounds;
}

static void sort_faces(const void *context, oc_chunk chunk, oc_worker *worker) {
    const building *b = context;
    for (size_t slot = chunk.begin; slot < chunk.end; slot++)
        b->mesh->faces[slot] = b->faces[b->mesh->tree.item_in_slot[slot]];
    oc_worker_step(worker, (int64_t)(chunk.end - chunk.begin));
}

static void fill_leaves(const void *context, oc_chunk chunk, oc_worker *worker) {
    const building *b = context;
    const oc_tree *tree = &b->mesh->tree;
    for (size_t i = chunk.begin; i < chunk.end && oc_worker_step(worker, 32); i++) {
        const oc_node *node = &tree->nodes[i];
        for (unsigned lane = 0; lane < OC_WIDTH; lane++) {
            unsigned size = node->leaf_size[lane];
            for (unsigned k = 0; k < size; k++) {
                const int32_t *vertex = b->mesh->faces[node->child[lane] + k].vertex;
                float *column = oc_leaf_corners(tree, node->child[lane]) + k;
                for (unsigned row = 0; row < 9; row++)
                    column[row * size] = b->vertices[vertex[row / 3]].at[row % 3];
            }
        }
    }
}

static bool build(building *b, oc_split split, oc_worker *worker) {
    oc_mesh *mesh = b->mesh;
    oc_tree *tree = &mesh->tree;
    size_t count = mesh->face_count;
    measure_vertices(mesh, worker);
    measure_faces(b, worker);
    mesh->is_cloud = is_cloud(b, worker);
    oc_linear axes = split == OC_SPLIT_ADAPTIVE ? oc_choose_axes(mesh->vertices, b->faces, count)
                                                : OC_IDENTITY.linear;
    *tree = oc_tree_frame(count, corner_of_face, b, mesh->bounds, &axes);
    if (count == 0 || worker->status != OC_OK) return worker->status == OC_OK;

    b->vertices = oc_worker_needs(worker, oc_allocate(mesh->vertex_count, sizeof(frame_vertex)));
    oc_parallel_for(worker, mesh->vertex_count, 4096, convert_vertices, b, NULL);
    if (!oc_tree_build(tree, &(oc_tree_plan){count, face_bounds, b, OC_WIDTH, split}, worker))
        return false;

    mesh->faces = oc_worker_needs(worker, oc_allocate(count, sizeof(oc_face)));
    tree->corners = oc_worker_needs(worker, oc_allocate(count + 1, 9 * sizeof(float)));
    if (!oc_parallel_for(worker, count, 4096, sort_faces, b, NULL)) return false;
    memset(oc_leaf_corners(tree, (uint32_t)count), 0, 9 * sizeof(float));
    if (!oc_parallel_for(worker, oc_node_count(tree), 16, fill_leaves, b, NULL)) return false;

    return oc_tree_fit_slabs(tree, worker);
}

oc_mesh *oc_mesh_create(oc_mesh_arrays arrays, oc_split split, oc_solidity solidity,
                        oc_worker *worker) {
    oc_mesh *mesh = oc_worker_needs(worker, oc_allocate(1, sizeof *mesh));
    building b = {mesh, arrays.faces, NULL};
    if (mesh) {
        *mesh = (oc_mesh){.vertices = arrays.vertices,
                          .vertex_count = arrays.vertex_count,
                          .face_count = arrays.face_count,
                          .bounds = oc_aabb_empty(),
                          .solidity = solidity};
        if (!build(&b, split, worker)) {
            oc_mesh_free(mesh);
            mesh = NULL;
        }
    } else {
        oc_free(arrays.vertices);
    }
    oc_free(b.vertices);
    oc_free(arrays.faces);
    return mesh;
}

void oc_mesh_free(oc_mesh *mesh) {
    if (!mesh) return;
    for (int kind = 0; kind < OC_DERIVED_KINDS; kind++) {
        oc_derived *derived = mesh->derived[kind];
        if (derived) derived->free(derived);
    }
    oc_tree_free(&mesh->tree);
    oc_free(mesh->vertices);
    oc_free(mesh->faces);
    oc_free(mesh);
}

const oc_derived *oc_mesh_derived(const oc_mesh *mesh, oc_derived_kind kind, oc_derivation *derive,
                                  oc_worker *worker) {
    void **kept = (void **)&mesh->derived[kind];
    oc_derived *derived = oc_atomic_read(kept);
    if (derived) return derived;
    if (!oc_worker_take_turn(worker, kept)) return NULL;
    derived = oc_atomic_read(kept) ? NULL : derive(mesh, worker);
    if (derived && !oc_atomic_publish(kept, derived)) derived->free(derived);
    oc_worker_end_turn(worker, kept);
    return oc_atomic_read(kept);
}
