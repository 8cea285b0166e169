/* Kernels that cull nothing: the oracle for those that do. */
#include "answers.h"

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

static void fly(const oc_walk *walks, unsigned count, bool *has_ended) {
    for (unsigned i = 0; i < count; i++)
        has_ended[i] = !walk(&walks[i]);
}

static bool visit_all_pairs(oc_slots a, oc_slots b, oc_pair_visitor *visitor) {
    for (uint32_t i = a.first; i < a.end; i++)
        for (uint32_t j = b.first; j < b.end; j++)
            if (!visitor->visit(visitor, i, j)) return false;
    return true;
}

static bool ray(const oc_walk *w, const oc_ray_probe *unused) {
    return (void)unused, walk(w);
}

static bool near(const oc_walk *w, const oc_near_probe *unused) {
    return (void)unused, walk(w);
}

static bool beam(const oc_walk *w, const oc_beam_probe *unused) {
    return (void)unused, walk(w);
}

static bool touching(const oc_touch_side sides[2], oc_pair_visitor *visitor) {
    return visit_all_pairs(slots_of(&sides[0].base), slots_of(&sides[1].base), visitor);
}

static bool within(const oc_gap_probe *p, oc_pair_visitor *visitor) {
    return visit_all_pairs(slots_of(&p->sides[0].base), slots_of(&p->sides[1].base), visitor);
}

static bool cones(const oc_cone_probe *p, oc_visitor *visitor) {
    return visit_all(slots_of(&p->side.base), NULL, visitor);
}

static void rays(const oc_walk *walks, const oc_ray_probe *unused, unsigned count,
                 bool *has_ended) {
    (void)unused, fly(walks, count, has_ended);
}

static void nears(const oc_walk *walks, const oc_near_probe *unused, unsigned count,
                  bool *has_ended) {
    (void)unused, fly(walks, count, has_ended);
}

const oc_kernels brute_force_kernels = {"brute force", ray,   near, near,  beam, touching,
                                        within,        cones, rays, nears, nears};
