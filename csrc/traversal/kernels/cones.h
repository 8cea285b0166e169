/* The vertices whose rays may meet a body, where all rays end in one small box.
 *
 * The rays from a cell of the vertices' tree lie in the cone from that cell to the box. Each cell
 * hands down a list of the body's cells that its cone meets, about as large as itself, and its
 * eight children are tested against those alone. All is in the body's frame. */
#pragma once

#include "traversal/kernels/node_pairs.h"
#include "traversal/kernels/swept_box.h"

/* A cell of the body is opened if its sides add up to this many times a cone's extent. */
#define OPENING_RATIO 6.0f

#define MOST_OBSTACLES 32

typedef struct {
    unsigned count;
    oc_child cells[MOST_OBSTACLES];
} obstacles;

typedef struct {
    cells start;   /* with its centre in the body's frame */
    lanes3 extent; /* of the start along that frame's axes, with the pad */
    lanes pad;
} cones;

OC_INLINE cones cones_from(const oc_cone_probe *p, cells start, lanes magnitude) {
    lanes pad = v_madd(magnitude, v_all(p->side.error_rate), v_all(p->side.error));
    return (cones){
        start, v3_combine_onto(p->side.edge_sizes, start.half_size, (lanes3){pad, pad, pad}), pad};
}

/* Along one axis, a cone runs from one span to another as its time goes from 0 to 1. */
OC_INLINE void clip_by_extent(spans *s, span start, span end, lanes low, lanes high) {
    lanes move = v_sub(end.middle, start.middle), growth = v_sub(end.radius, start.radius);
    clip_by_gap(s, v_sub(low, v_add(start.middle, start.radius)), v_add(growth, move));
    clip_by_gap(s, v_sub(v_sub(start.middle, start.radius), high), v_sub(growth, move));
}

OC_INLINE unsigned cones_miss(const oc_cone_probe *p, const cones *c, boxes b, slabs across) {
    lanes3 end = v3_all(p->end), end_extent = padded(v3_all(p->end_half_size), c->pad),
           at = c->start.center;
    spans s = {v_all(0), v_all(1)};
    clip_by_extent(&s, (span){at.x, c->extent.x}, (span){end.x, end_extent.x}, b.low.x, b.high.x);
    clip_by_extent(&s, (span){at.y, c->extent.y}, (span){end.y, end_extent.y}, b.low.y, b.high.y);
    clip_by_extent(&s, (span){at.z, c->extent.z}, (span){end.z, end_extent.z}, b.low.z, b.high.z);
    if (v_above(s.entry, s.exit) == first_lanes(OC_LANES)) return first_lanes(OC_LANES);

    span start = span_of(&c->start, v3_transform(p->side.edges, across.normal));
    clip_by_extent(&s,
                   (span){v_add(start.middle, v3_dot(across.normal, at)),
                          v_add(start.radius, v_add(c->pad, c->pad))},
                   (span){v3_dot(across.normal, end), v3_dot(v3_abs(across.normal), end_extent)},
                   across.low, across.high);
    return v_above(s.entry, s.exit);
}

OC_INLINE unsigned cones_miss_cell(const oc_cone_probe *p, const cones *c, oc_child cell) {
    const oc_node *node = &p->obstacle->nodes[cell.node];
    const oc_slabs *s = &p->obstacle->slabs[cell.node];
    return cones_miss(
        p, c, (boxes){in_all_lanes(node->low, cell.lane), in_all_lanes(node->high, cell.lane)},
        (slabs){in_all_lanes(s->normal, cell.lane), v_all(s->low[cell.lane]),
                v_all(s->high[cell.lane])});
}

/* These take one cone, which is in all lanes. */

OC_INLINE unsigned children_met(const oc_cone_probe *p, const cones *cone, uint32_t index) {
    const oc_node *node = &p->obstacle->nodes[index];
    return node->used &
           ~cones_miss(p, cone, child_boxes(node), child_slabs(&p->obstacle->slabs[index]));
}

static bool meets_faces(const oc_cone_probe *p, const cones *cone, oc_child cell,
                        oc_worker *worker) {
    const oc_node *node = &p->obstacle->nodes[cell.node];
    uint32_t child = node->child[cell.lane], size = node->leaf_size[cell.lane];
    if (size) {
        triangles t = leaf_triangles(oc_leaf_corners(p->obstacle, child), size);
        return first_lanes(size) & ~cones_miss(p, cone, boxes_of(&t), planes_of(&t));
    }
    if (!oc_worker_step(worker, 2)) return false;
    for (unsigned met = children_met(p, cone, child); met; met &= met - 1)
        if (meets_faces(p, cone, (oc_child){child, oc_lowest_bit(met)}, worker)) return true;
    return false;
}

/* Puts in place of each cell that is large for the cone those of its elements that the cone meets.
 */
OC_INLINE void refine_obstacles(const oc_cone_probe *p, const cones *cone, obstacles *list,
                                oc_worker *worker) {
    float extent = v_first_lane(v3_sum(cone->extent));
    for (unsigned i = 0; i < list->count;) {
        oc_child cell = list->cells[i];
        const oc_node *node = &p->obstacle->nodes[cell.node];
        lanes3 size =
            v3_sub(in_all_lanes(node->high, cell.lane), in_all_lanes(node->low, cell.lane));
        bool is_leaf = node->leaf_size[cell.lane];
        if (v_first_lane(v3_sum(size)) <= OPENING_RATIO * extent ||
            (is_leaf ? meets_faces(p, cone, cell, worker)
                     : list->count + OC_WIDTH > MOST_OBSTACLES)) {
            i++;
            continue;
        }
        list->cells[i] = list->cells[--list->count];
        uint32_t child = node->child[cell.lane];
        for (unsigned met = is_leaf ? 0 : children_met(p, cone, child); met; met &= met - 1)
            list->cells[list->count++] = (oc_child){child, oc_lowest_bit(met)};
    }
}

/* The children of one node of the vertices' tree. */
typedef struct {
    const oc_node *node;
    const obstacles *list;
    row rows[ROWS], order;
    uint8_t met[MOST_OBSTACLES]; /* for each obstacle, a bit for each child whose cone meets it */
} child_cones;

/* Returns a bit for each child that meets an obstacle. Those nearer the middle of the body are to
 * go first, since their rays hit most often. */
OC_NOT_INLINE unsigned open_child_cones(const oc_cone_probe *p, uint32_t index, child_cones *f) {
    cells children = open_node(&p->side.base, index, f->rows);
    children.center = v3_combine_onto(p->side.edges, children.center, v3_all(p->side.origin));
    keep_vectors(f->rows + CENTER, children.center);
    lanes3 offset = v3_sub(children.center, v3_all(p->middle));
    v_store(f->order, v3_dot(offset, offset));

    cones all = cones_from(p, children, v_load(f->rows[MAGNITUDE]));
    unsigned any = 0;
    for (unsigned i = 0; i < f->list->count; i++)
        any |= f->met[i] = (uint8_t)(f->node->used & ~cones_miss_cell(p, &all, f->list->cells[i]));
    return any;
}

/* Lists the obstacles of one child. Returns false if its rays are sure to miss. */
OC_NOT_INLINE bool inherit_obstacles(const oc_cone_probe *p, child_cones *f, unsigned lane,
                                     obstacles *own, oc_worker *worker) {
    own->count = 0;
    for (unsigned i = 0; i < f->list->count; i++) {
        own->cells[own->count] = f->list->cells[i];
        own->count += f->met[i] >> lane & 1;
    }
    element cell = child_of_node(f->node, 0, f->rows, lane);
    cones cone = cones_from(p, cells_of(cell), value_of(cell, MAGNITUDE));
    if (!cell.leaf_size) {
        refine_obstacles(p, &cone, own, worker);
        return own->count > 0;
    }
    for (unsigned i = 0; i < own->count; i++)
        if (meets_faces(p, &cone, own->cells[i], worker)) return true;
    return false;
}

/* Gives a child's slots if it is small enough to be offered, and otherwise none. */
OC_INLINE oc_slots slots_to_offer(const oc_tree *tree, const oc_node *node, unsigned lane,
                                  uint32_t most) {
    if (!node->leaf_size[lane] && most <= OC_WIDTH) return (oc_slots){0};
    oc_slots slots = oc_child_slots(tree, node, lane);
    return slots.end - slots.first <= most ? slots : (oc_slots){0};
}

OC_INLINE void prefetch_slot_ranges(const oc_tree *tree, const oc_node *node, unsigned children) {
    for (; children; children &= children - 1) {
        unsigned lane = oc_lowest_bit(children);
        if (!node->leaf_size[lane]) OC_PREFETCH(&tree->nodes[node->child[lane]].end_slot);
    }
}

/* A cache line holds 16 floats. */
OC_INLINE void prefetch_points(const oc_tree *tree, oc_slots slots) {
    for (size_t axis = 0; axis < 3; axis++) {
        const float *values = tree->points + axis * oc_point_stride(tree);
        for (uint32_t slot = slots.first; slot < slots.end; slot += 16)
            OC_PREFETCH(values + slot);
        OC_PREFETCH(values + slots.end);
    }
}

static bool walk_cones_of(const oc_cone_probe *p, uint32_t index, unsigned wanted,
                          const obstacles *list, oc_cone_visitor *visitor) {
    const oc_tree *tree = p->side.base.tree;
    oc_worker *worker = visitor->base.worker;
    child_cones f;
    f.node = &tree->nodes[index];
    f.list = list;
    unsigned left = wanted & open_child_cones(p, index, &f);
    if (visitor->cell_size > OC_WIDTH) prefetch_slot_ranges(tree, f.node, left);
    while (left) {
        if (!oc_worker_step(worker, 8)) return false;
        unsigned lane = take_nearest(f.order, &left), size = f.node->leaf_size[lane];
        uint32_t child = f.node->child[lane];
        oc_slots offer = slots_to_offer(tree, f.node, lane, visitor->cell_size);
        if (offer.end && !size) prefetch_points(tree, offer);
        obstacles own;
        if (!inherit_obstacles(p, &f, lane, &own, worker)) continue;
        if (offer.end &&
            visitor->take_cell(visitor, &(oc_vertex_cell){offer, own.cells, own.count}))
            continue;
        if (!size && !walk_cones_of(p, child, first_lanes(OC_WIDTH), &own, visitor)) return false;
        for (uint32_t slot = child; slot < child + size; slot++)
            if (!visitor->base.visit(&visitor->base, NULL, slot)) return false;
    }
    return true;
}

static bool walk_cones(const oc_cone_probe *probe, oc_cone_visitor *visitor) {
    obstacles root;
    root.count = 1;
    root.cells[0] = OC_ROOT;
    oc_child start = probe->side.base.start;
    return walk_cones_of(probe, start.node, 1u << start.lane, &root, visitor);
}
