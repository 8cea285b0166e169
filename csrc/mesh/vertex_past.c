#include "mesh/vertex_past.h"

/* Of the direction's 1-norm times the sum of the tree's origin and size, in magnitude. No term of a
 * height is over 3 times that. A vertex came into the frame with 21 roundings (scene/body.c), the
 * direction comes with 3 and the level with 4, and a height has 3 more: under 128 in all. */
#define HEIGHT_ERROR (256 * OC_ROUNDING)

typedef struct {
    const oc_mesh *mesh;
    oc_vec direction, frame_direction;
    double level, frame_level;
    oc_worker *worker;
} search;

static int32_t search_leaf(const search *s, uint32_t first_slot, uint32_t count) {
    int32_t best = -1;
    double most = s->level;
    for (uint32_t slot = first_slot; slot < first_slot + count; slot++)
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = s->mesh->faces[slot].vertex[corner];
            double height = oc_dot(s->direction, s->mesh->vertices[vertex]);
            best = height >= most ? vertex : best;
            most = oc_max(most, height);
        }
    return best;
}

/* The child that reaches farthest goes first. */
static int32_t search_node(const search *s, const oc_node *node) {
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
        uint32_t child = node->child[lanes[best]], leaf_size = node->leaf_size[lanes[best]];
        int32_t vertex = leaf_size ? search_leaf(s, child, leaf_size)
                                   : search_node(s, &s->mesh->tree.nodes[child]);
        if (vertex >= 0) return vertex;
        heights[best] = heights[--count];
        lanes[best] = lanes[count];
    }
    return -1;
}

int32_t oc_find_vertex_past(const oc_mesh *mesh, oc_vec direction, double level,
                            oc_worker *worker) {
    if (!mesh->face_count) return -1;
    const oc_tree *tree = &mesh->tree;
    level -= HEIGHT_ERROR * oc_dot(oc_abs(direction), oc_splat(1)) *
             (oc_magnitude(tree->origin) + 1 / tree->scale);
    search s = {mesh,
                direction,
                oc_apply(&tree->axes, direction),
                level,
                (level - oc_dot(direction, tree->origin)) * tree->scale,
                worker};
    return search_node(&s, tree->nodes);
}
