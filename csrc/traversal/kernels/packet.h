/* One walk of a body's tree for a whole packet of rays.
 *
 * Seen from the centre at which the rays end, a box hides a rectangle of their slopes (u, v). A
 * child is entered only if an open ray lies in its rectangle, and a leaf is tested against those
 * alone. */
#pragma once

#include "traversal/kernels/node_pairs.h"
#include "traversal/kernels/packet_faces.h"

/* Boxes are cut off at this depth, to be divided by it. The point of a ray there is far nearer the
 * centre than any box's padding. */
#define LEAST_BOX_DEPTH 0x1p-40f

/* The work that a packet may do for each ray, in tests of one ray against one leaf. Past that, the
 * faces are too small or too slanted for it, and its rays go faster alone. */
#define WORK_PER_RAY 40
#define WORK_OF_A_LEAF 4
#define WORK_OF_A_NODE 8

/* Of 64. Fewer lie too thinly among the lanes to repay a test of the box. */
#define FEWEST_RAYS_TO_SIFT 12

/* Rectangles of slopes. An empty one runs from infinity to minus infinity. */
typedef struct {
    lanes low_u, high_u, low_v, high_v;
} shadows;

/* Of the parts of boxes from depth 0 to `top`. A slope has two roundings, which are as two of the
 * coordinate that is divided. The boxes are padded by `depth_error`, which has room for 8. */
OC_INLINE shadows shadows_of(boxes b, float top) {
    lanes low = v_max(b.low.z, v_all(LEAST_BOX_DEPTH)), high = v_min(b.high.z, v_all(top));
    lanes is_empty = v_less(high, low), endless = v_all(INFINITY);
    lanes most = v_div(v_all(1), low), least = v_div(v_all(1), v_max(high, low));
    return (shadows){
        v_select(is_empty, endless, v_min(v_mul(b.low.x, most), v_mul(b.low.x, least))),
        v_select(is_empty, v_negate(endless), v_max(v_mul(b.high.x, most), v_mul(b.high.x, least))),
        v_select(is_empty, endless, v_min(v_mul(b.low.y, most), v_mul(b.low.y, least))),
        v_select(is_empty, v_negate(endless),
                 v_max(v_mul(b.high.y, most), v_mul(b.high.y, least)))};
}

/* The children of one node, and the bins that they cover. */
typedef struct {
    float low_u[OC_LANES], high_u[OC_LANES], low_v[OC_LANES], high_v[OC_LANES];
    float order[OC_LANES];
    row low[3], high[3]; /* their padded boxes */
} child_bins;

/* Returns a bit for each child that the packet may meet. All rays pass near the centre, so the
 * children there go first, unless it is each ray's first hit that is wanted. */
OC_INLINE unsigned open_packet_node(const packet_walk *w, const oc_node *node, child_bins *bins) {
    lanes3 one = from_center(w, node->low[0], OC_WIDTH);
    lanes3 other = from_center(w, node->high[0], OC_WIDTH);
    boxes b = {v3_min(one, other), v3_max(one, other)};
    lanes error = v_add(drift_of(w, b.low.z, b.high.z), v_all(w->probe->depth_error));
    b.low = v3_sub(b.low, (lanes3){error, error, error});
    b.high = v3_add(b.high, (lanes3){error, error, error});

    keep_vectors(bins->low, b.low);
    keep_vectors(bins->high, b.high);
    shadows s = shadows_of(b, w->most_top);
    if (w->least_bottom < 0) {
        shadows past = shadows_of((boxes){v3_negate(b.high), v3_negate(b.low)}, -w->least_bottom);
        s = (shadows){v_min(s.low_u, past.low_u), v_max(s.high_u, past.high_u),
                      v_min(s.low_v, past.low_v), v_max(s.high_v, past.high_v)};
    }
    v_store(bins->low_u, bins_of(&w->by_u, s.low_u));
    v_store(bins->high_u, bins_of(&w->by_u, s.high_u));
    v_store(bins->low_v, bins_of(&w->by_v, s.low_v));
    v_store(bins->high_v, bins_of(&w->by_v, s.high_v));
    v_store(bins->order, w->probe->wants_first ? v_negate(b.high.z) : b.low.z);
    return node->used &
           ~(v_above(s.low_u, v_all(w->by_u.most)) | v_above(v_all(w->by_u.least), s.high_u) |
             v_above(s.low_v, v_all(w->by_v.most)) | v_above(v_all(w->by_v.least), s.high_v) |
             v_above(v_all(w->least_bottom), b.high.z));
}

/* A bit for each of eight rays that misses a box. The roundings are as those of a shadow. */
OC_INLINE unsigned rays_miss_box(const packet_walk *w, unsigned first, const boxes *b) {
    lanes per_u = v_load(w->per_u + first), per_v = v_load(w->per_v + first);
    lanes x[2] = {v_mul(b->low.x, per_u), v_mul(b->high.x, per_u)};
    lanes y[2] = {v_mul(b->low.y, per_v), v_mul(b->high.y, per_v)};
    lanes low = v_max(b->low.z, v_load(w->bottom + first)),
          high = v_min(b->high.z, v_load(w->top + first));
    return v_above(v_max3(v_min(x[0], x[1]), v_min(y[0], y[1]), low),
                   v_min3(v_max(x[0], x[1]), v_max(y[0], y[1]), high));
}

/* A long box that points at the centre fills little of its rectangle. So where many rays are in
 * that, those that miss the box itself are dropped. */
OC_INLINE void sift_rays(const packet_walk *w, const child_bins *bins, unsigned lane,
                         oc_ray_mask *rays) {
    for (unsigned word = 0; word < w->word_count; word++) {
        if (oc_bit_count64(rays->words[word]) < FEWEST_RAYS_TO_SIFT) continue;
        boxes b = {in_all_lanes(bins->low, lane), in_all_lanes(bins->high, lane)};
        for (uint64_t left = rays->words[word]; left;) {
            unsigned bit = oc_lowest_bit64(left) / OC_LANES * OC_LANES;
            rays->words[word] &= ~((uint64_t)rays_miss_box(w, 64 * word + bit, &b) << bit);
            left &= ~((uint64_t)first_lanes(OC_LANES) << bit);
        }
    }
}

/* Gives the rays that are still open and may meet a child. Returns false if there are none. */
OC_INLINE bool rays_at_child(const packet_walk *w, const child_bins *bins, unsigned lane,
                             oc_ray_mask *rays) {
    int low_u = (int)bins->low_u[lane], end_u = (int)bins->high_u[lane] + 1;
    int low_v = (int)bins->low_v[lane], end_v = (int)bins->high_v[lane] + 1;
    uint64_t any = 0;
    for (unsigned i = 0; i < w->word_count; i++) {
        const uint64_t *u = w->by_u.before[i], *v = w->by_v.before[i];
        rays->words[i] = w->packet->rays.words[i] & u[end_u] & v[end_v] & ~(u[low_u] | v[low_v]);
        any |= rays->words[i];
    }
    return any;
}

/* A node takes four cache lines, and the corners of a leaf about as many. */
OC_INLINE void prefetch_child(const oc_tree *tree, const oc_node *node, unsigned lane) {
    uint32_t child = node->child[lane], size = node->leaf_size[lane];
    const char *start =
        size ? (const char *)oc_leaf_corners(tree, child) : (const char *)&tree->nodes[child];
    for (int line = 0; line < 4; line++)
        OC_PREFETCH(start + 64 * line);
    OC_PREFETCH(start + 9 * sizeof(float) * size);
}

/* As take_nearest, but with no branch to mispredict. */
OC_INLINE unsigned take_least(lanes keys, unsigned *remaining) {
    keys = v_select(v_mask(*remaining), keys, v_all(INFINITY));
    unsigned lane = oc_lowest_bit(*remaining & ~v_above(keys, v_least(keys)));
    *remaining ^= 1u << lane;
    return lane;
}

static void walk_packet_node(packet_walk *w, const oc_node *node) {
    child_bins bins;
    w->work_left -= WORK_OF_A_NODE;
    unsigned met = open_packet_node(w, node, &bins);
    for (unsigned left = met; left; left &= left - 1)
        prefetch_child(w->probe->obstacle, node, oc_lowest_bit(left));
    lanes order = v_load(bins.order);
    for (unsigned left = met; left && w->work_left >= 0;) {
        unsigned lane = take_least(order, &left), size = node->leaf_size[lane];
        oc_ray_mask rays;
        if (!rays_at_child(w, &bins, lane, &rays)) continue;
        if (!size) {
            walk_packet_node(w, &w->probe->obstacle->nodes[node->child[lane]]);
            continue;
        }
        sift_rays(w, &bins, lane, &rays);
        w->work_left -= WORK_OF_A_LEAF + test_packet_leaf(w, node->child[lane], size, &rays);
    }
}

/* Puts up to eight cells of a tree side by side, as the children of one node. */
OC_INLINE void gather_cells(oc_node *node, const oc_tree *tree, const oc_child *children,
                            unsigned count) {
    *node = (oc_node){.used = first_lanes(count)};
    for (unsigned i = 0; i < count; i++) {
        const oc_node *parent = &tree->nodes[children[i].node];
        unsigned lane = children[i].lane;
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis][i] = parent->low[axis][lane];
            node->high[axis][i] = parent->high[axis][lane];
        }
        node->child[i] = parent->child[lane];
        node->leaf_size[i] = parent->leaf_size[lane];
        node->leaves |= (parent->leaves >> lane & 1) << i;
    }
}

/* The cells' contents arrive while the packet is being aimed. */
OC_INLINE void prefetch_obstacles(const oc_tree *tree, const oc_vertex_cell *cell) {
    for (unsigned i = 0; i < cell->obstacle_count; i++)
        prefetch_child(tree, &tree->nodes[cell->obstacles[i].node], cell->obstacles[i].lane);
}

static bool trace_packet(const oc_packet_probe *probe, oc_packet *packet) {
    packet_walk w;
    w.probe = probe;
    w.packet = packet;
    const oc_vertex_cell *cell = packet->cell;
    prefetch_obstacles(probe->obstacle, cell);
    if (!aim_packet(&w)) return false;
    w.work_left = WORK_PER_RAY * (int)(cell->slots.end - cell->slots.first);
    packet->hits = packet->doubtful = packet->unsettled = (oc_ray_mask){{0}};
    memset(packet->candidate_counts, 0, cell->slots.end - cell->slots.first);
    for (unsigned i = 0; i < cell->obstacle_count; i += OC_WIDTH) {
        unsigned left = cell->obstacle_count - i;
        oc_node node;
        gather_cells(&node, probe->obstacle, cell->obstacles + i,
                     left < OC_WIDTH ? left : OC_WIDTH);
        walk_packet_node(&w, &node);
    }
    for (unsigned i = 0; i < OC_PACKET_WORDS; i++) {
        uint64_t open = packet->rays.words[i];
        packet->unsettled.words[i] = w.work_left < 0 ? open : open & packet->unsettled.words[i];
        packet->doubtful.words[i] &= open & ~packet->unsettled.words[i];
    }
    return true;
}
