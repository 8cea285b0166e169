/* Kernels that cull nothing: the oracle for those that do. */
#include "answers.h"
#include "traversal/kernels/leaf_list.h"

static oc_slots slots_of(const oc_pair_tree *t) {
    return oc_child_slots(t->tree, &t->tree->nodes[t->start.node], t->start.lane);
}

static bool visit_all(oc_slots slots, const oc_body *body, oc_visitor *visitor) {
    for (uint32_t slot = slots.first; slot < slots.end; slot++)
        if (!visitor->visit(visitor, body, slot)) return false;
    return true;
}

static bool walk(const oc_walk *w) {
    return visit_all((oc_slots){0, (uint32_t)w->tree->item_count}, w->body, w->visitor);
}

static void stream(const oc_walk *walks, const oc_probe *unused, unsigned count, bool *has_ended) {
    (void)unused;
    for (unsigned i = 0; i < count; i++)
        has_ended[i] = !walk(&walks[i]);
}

static bool visit_all_pairs(oc_slots a, oc_slots b, oc_pair_visitor *visitor) {
    for (uint32_t i = a.first; i < a.end; i++)
        for (uint32_t j = b.first; j < b.end; j++)
            if (!visitor->visit(visitor, i, j)) return false;
    return true;
}

static bool single(const oc_walk *w, const oc_probe *unused) {
    return (void)unused, walk(w);
}

static bool swept_box(const oc_walk *w, const oc_swept_box_probe *unused) {
    return (void)unused, walk(w);
}

static bool turned_box(const oc_walk *w, const oc_turned_box_probe *unused) {
    return (void)unused, walk(w);
}

static bool overlap(const oc_overlap_side sides[2], oc_pair_visitor *visitor) {
    return visit_all_pairs(slots_of(&sides[0].base), slots_of(&sides[1].base), visitor);
}

static bool distance(const oc_distance_probe *p, oc_pair_visitor *visitor) {
    return visit_all_pairs(slots_of(&p->sides[0].base), slots_of(&p->sides[1].base), visitor);
}

/* It offers no cells, so no packet is ever traced. */
static bool cones(const oc_cone_probe *p, oc_cone_visitor *visitor) {
    return visit_all(slots_of(&p->side.base), NULL, &visitor->base);
}

/* It gives up on each probe, which then walks. */
static void rank(oc_leaf_list *list) {
    list->leaf_count = 0;
    list->are_all_ranked = false;
    for (size_t i = 0; i < list->probe_count; i++)
        list->probes[i].budget = -1;
}

const oc_kernels brute_force_kernels = {
    .name = "brute force",
    .ray = {single, stream},
    .point = {single, stream},
    .segment = {single, stream},
    .list = {rank, rank, NULL},
    .swept_box = swept_box,
    .turned_box = turned_box,
    .overlap = overlap,
    .distance = distance,
    .cones = cones,
};
