#include "mesh/face_frames.h"

#include "base/memory.h"

/* In the tree's frame, a shorter length has no direction. Taking any in its place moves a corner
 * by far less than its rounding to float32 did. */
#define NO_LENGTH 0x1p-40

typedef struct {
    const oc_tree *tree;
    oc_face_frames *made;
} building;

static oc_vec direction_or(oc_vec v, oc_vec otherwise) {
    double length = oc_length(v);
    return length > NO_LENGTH ? oc_scale(v, 1 / length) : otherwise;
}

static oc_triangle with_longest_edge_first(const oc_vec corners[3]) {
    int first = 0;
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        oc_vec edge = oc_sub(corners[oc_next_corner(i)], corners[i]);
        if (oc_dot(edge, edge) > longest) first = i;
        longest = oc_max(longest, oc_dot(edge, edge));
    }
    return (oc_triangle){{corners[first], corners[(first + 1) % 3], corners[(first + 2) % 3]}};
}

static void set_axis(oc_face_axes *axes, unsigned lane, oc_vec axis, oc_vec origin) {
    axes->x[lane] = (float)axis.x;
    axes->y[lane] = (float)axis.y;
    axes->z[lane] = (float)axis.z;
    axes->offset[lane] = (float)-oc_dot(axis, origin);
}

static void set_edge(oc_face_edges *edges, unsigned lane, oc_vec start, oc_vec end) {
    oc_vec along = direction_or(oc_sub(end, start), oc_xyz(-1, 0, 0));
    oc_vec middle = oc_midpoint(start, end);
    edges->cosine[lane] = (float)along.x;
    edges->sine[lane] = (float)along.y;
    edges->x_offset[lane] = (float)-oc_dot(along, middle);
    edges->y_offset[lane] = (float)-oc_cross(along, middle).z;
    edges->half_length[lane] = (float)(oc_length(oc_sub(end, start)) / 2);
}

static void set_face(oc_leaf_frames *leaf, unsigned lane, const oc_vec corners[3]) {
    oc_triangle t = with_longest_edge_first(corners);
    oc_vec origin = oc_midpoint(t.a, t.b), apex = oc_sub(t.c, origin);
    oc_vec x = direction_or(oc_sub(t.b, t.a), oc_xyz(1, 0, 0));
    oc_vec y = direction_or(oc_cross(oc_cross(x, apex), x), oc_splat(0));
    if (oc_magnitude(y) == 0)
        y = oc_unit(oc_cross(x, oc_dominant_axis(x) == 0 ? oc_xyz(0, 1, 0) : oc_xyz(1, 0, 0)));
    set_axis(&leaf->axes[0], lane, x, origin);
    set_axis(&leaf->axes[1], lane, y, origin);
    set_axis(&leaf->axes[2], lane, oc_cross(x, y), origin);

    double half_base = oc_length(oc_sub(t.b, origin));
    oc_vec flat_apex = oc_xyz(oc_dot(apex, x), fabs(oc_dot(apex, y)), 0);
    leaf->half_base[lane] = (float)half_base;
    set_edge(&leaf->edges[0], lane, oc_xyz(half_base, 0, 0), flat_apex);
    set_edge(&leaf->edges[1], lane, flat_apex, oc_xyz(-half_base, 0, 0));
}

static void fill_leaf(const building *b, uint32_t first_slot, unsigned size) {
    oc_leaf_frames *leaf = &b->made->leaves[b->made->leaf_at_slot[first_slot]];
    *leaf = (oc_leaf_frames){0};
    for (unsigned lane = size; lane < OC_WIDTH; lane++)
        leaf->axes[2].offset[lane] = OC_SPARE_HEIGHT;
    for (unsigned lane = 0; lane < size; lane++) {
        const float *column = oc_leaf_corners(b->tree, first_slot) + lane;
        oc_vec corners[3];
        for (unsigned i = 0; i < 3; i++)
            corners[i] = oc_xyz(column[3 * i * size], column[(3 * i + 1) * size],
                                column[(3 * i + 2) * size]);
        set_face(leaf, lane, corners);
    }
}

static void fill_leaves(const void *context, oc_chunk chunk, oc_worker *worker) {
    const building *b = context;
    for (size_t i = chunk.begin; i < chunk.end && oc_worker_step(worker, 64); i++) {
        const oc_node *node = &b->tree->nodes[i];
        for (unsigned lane = 0; lane < OC_WIDTH; lane++)
            if (node->leaf_size[lane]) fill_leaf(b, node->child[lane], node->leaf_size[lane]);
    }
}

static bool number_leaves(const building *b, oc_worker *worker) {
    oc_face_frames *made = b->made;
    made->leaf_at_slot =
        oc_worker_needs(worker, oc_allocate(b->tree->item_count, sizeof(uint32_t)));
    for (size_t i = 0; i < oc_node_count(b->tree) && oc_worker_step(worker, 1); i++) {
        const oc_node *node = &b->tree->nodes[i];
        for (unsigned lane = 0; lane < OC_WIDTH; lane++)
            if (node->leaf_size[lane])
                made->leaf_at_slot[node->child[lane]] = (uint32_t)made->leaf_count++;
    }
    return worker->status == OC_OK;
}

static void free_face_frames(oc_derived *derived) {
    oc_free_aligned(((oc_face_frames *)derived)->leaves);
    oc_free(((oc_face_frames *)derived)->leaf_at_slot);
    oc_free(derived);
}

static oc_derived *build_face_frames(const oc_mesh *mesh, oc_worker *worker) {
    oc_face_frames *made = OC_NEW_ARRAY(worker, 1, oc_face_frames);
    if (!made) return NULL;
    made->derived.free = free_face_frames;
    building b = {&mesh->tree, made};
    if (number_leaves(&b, worker))
        made->leaves =
            oc_worker_needs(worker, oc_allocate_aligned(made->leaf_count, sizeof(oc_leaf_frames)));
    if (made->leaves && oc_parallel_for(worker, oc_node_count(b.tree), 16, fill_leaves, &b, NULL))
        return &made->derived;
    free_face_frames(&made->derived);
    return NULL;
}

const oc_face_frames *oc_face_frames_of(const oc_mesh *mesh, oc_worker *worker) {
    return (const oc_face_frames *)oc_mesh_derived(mesh, OC_DERIVED_FACE_FRAMES, build_face_frames,
                                                   worker);
}

/* One shape gains about as much time as one face's frame takes to build. */
void oc_demand_face_frames(const oc_mesh *mesh, size_t shape_count, oc_worker *worker) {
    int64_t before = oc_atomic_add((int64_t *)&mesh->demand_for_face_frames, (int64_t)shape_count);
    if ((size_t)before + shape_count >= mesh->face_count) oc_face_frames_of(mesh, worker);
}

size_t oc_face_frame_bytes(const oc_mesh *mesh) {
    const oc_face_frames *made = oc_built_face_frames(mesh);
    return made ? made->leaf_count * sizeof(oc_leaf_frames) + mesh->face_count * sizeof(uint32_t)
                : 0;
}
