#include "mesh/vertex_past.h"

/* Of the direction's 1-norm times the sum of the tree's origin and size, in magnitude. No term of a
 * height is over 3 times that. A vertex came into the frame with 21 roundings (scene/body.c), the
 * direction comes with 3 and the level with 4, and a height has 3 more: under 128 in all. */
#define HEIGHT_ERROR (256 * OC_ROUNDING)

typedef struct {
    const oc_mesh *mesh;
    oc_vec direction, frame_direction;
    double error, level, frame_level;
    bool wants_farthest;
    int32_t vertex;
    oc_worker *worker;
} search;

static void set_level(search *s, double level) {
    const oc_tree *tree = &s->mesh->tree;
    s->level = level;
    s->frame_level = (level - s->error - oc_dot(s->direction, tree->origin)) * tree->scale;
}

static void search_leaf(search *s, uint32_t first_slot, uint32_t count) {
    int32_t best = s->vertex;
    double most = s->wants_farthest ? s->level : s->level - s->error;
    for (uint32_t slot = first_slot; slot < first_slot + count; slot++)
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = s->mesh->faces[slot].vertex[corner];
            double height = oc_dot(s->direction, s->mesh->vertices[vertex]);
            bool wins_tie = (uint32_t)vertex < (uint32_t)best;
            best = (height > most) | ((height == most) & wins_tie) ? vertex : best;
            most = oc_max(most, height);
        }
    if (best != s->vertex) set_level(s, most);
    s->vertex = best;
}

/* A bound on the height of a child: the part of the direction along its slab's normal is bounded by
 * the slab, and the rest by its box. Near the top of a curved surface the box alone rules out
 * little. The slab's float32 padding covers the rounding here. */
static double height_by_slab(const search *s, const oc_node *node, unsigned lane) {
    const oc_tree *tree = &s->mesh->tree;
    const oc_slabs *slabs = &tree->slabs[node - tree->nodes];
    oc_vec normal = oc_slab_normal(slabs, lane);
    double along = oc_dot(s->frame_direction, normal);
    oc_vec rest = oc_along(s->frame_direction, normal, -along);
    oc_aabb box = oc_child_aabb(node, lane);
    return along * (along > 0 ? slabs->high[lane] : slabs->low[lane]) +
           oc_dot(rest, oc_aabb_center(box)) + oc_dot(oc_abs(rest), oc_aabb_half_size(box));
}

/* The child that reaches farthest goes first. */
static void search_node(search *s, const oc_node *node) {
    oc_vec d = s->frame_direction;
    const float *x = d.x > 0 ? node->high[0] : node->low[0],
                *y = d.y > 0 ? node->high[1] : node->low[1],
                *z = d.z > 0 ? node->high[2] : node->low[2];
    double heights[OC_WIDTH];
    unsigned lanes[OC_WIDTH], count = 0;
    for (unsigned lane = 0; oc_has_child(node, lane); lane++) {
        heights[count] = oc_dot(d, oc_xyz(x[lane], y[lane], z[lane]));
        lanes[count] = lane;
        count += heights[count] >= s->frame_level;
    }
    while (count > 0 && oc_worker_step(s->worker, 1)) {
        unsigned best = 0;
        for (unsigned i = 1; i < count; i++)
            best = heights[i] > heights[best] ? i : best;
        if (heights[best] < s->frame_level) return;
        uint32_t child = node->child[lanes[best]], leaf_size = node->leaf_size[lanes[best]];
        if (leaf_size)
            search_leaf(s, child, leaf_size);
        else if (!(height_by_slab(s, node, lanes[best]) < s->frame_level))
            search_node(s, &s->mesh->tree.nodes[child]);
        if (s->vertex >= 0 && !s->wants_farthest) return;
        heights[best] = heights[--count];
        lanes[best] = lanes[count];
    }
}

static int32_t find_vertex(const oc_mesh *mesh, oc_vec direction, double level, bool wants_farthest,
                           oc_worker *worker) {
    if (!mesh->face_count) return -1;
    const oc_tree *tree = &mesh->tree;
    search s = {mesh,
                direction,
                oc_apply(&tree->axes, direction),
                HEIGHT_ERROR * oc_dot(oc_abs(direction), oc_splat(1)) *
                    (oc_magnitude(tree->origin) + 1 / tree->scale),
                .wants_farthest = wants_farthest,
                .vertex = -1,
                .worker = worker};
    set_level(&s, level);
    search_node(&s, tree->nodes);
    return s.vertex;
}

int32_t oc_find_vertex_past(const oc_mesh *mesh, oc_vec direction, double level,
                            oc_worker *worker) {
    return find_vertex(mesh, direction, level, false, worker);
}

int32_t oc_support_vertex(const oc_mesh *mesh, oc_vec direction, oc_worker *worker) {
    return find_vertex(mesh, direction, -INFINITY, true, worker);
}
