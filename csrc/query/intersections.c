#include "query/intersections.h"

#include "base/sort.h"
#include "octree/subtrees.h"
#include "traversal/broad_phase.h"
#include "traversal/two_trees.h"

typedef struct {
    oc_pair_visitor base;
    const oc_body *a, *b;
    size_t pose;
    oc_shortlist rows;
} face_listing;

typedef struct {
    oc_body_pair_visitor base;
    size_t pose;
    oc_shortlist rows;
    bool is_only_pair;
} body_listing;

static int compare_intersections(const void *first, const void *second) {
    const oc_intersection *s = first, *t = second;
    if (s->a.object != t->a.object) return OC_COMPARE(s->a.object, t->a.object);
    if (s->b.object != t->b.object) return OC_COMPARE(s->b.object, t->b.object);
    return s->a.face != t->a.face ? OC_COMPARE(s->a.face, t->a.face)
                                  : OC_COMPARE(s->b.face, t->b.face);
}

static bool list_if_intersecting(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    const face_listing *f = (face_listing *)self;
    oc_triangle s = oc_body_triangle(f->a, slot_a), t = oc_body_triangle(f->b, slot_b);
    oc_triangle_intersection intersection;
    if (!oc_intersect_triangles(&s, &t, &intersection)) return true;
    oc_intersection *row = OC_APPEND(self->worker, f->rows.list, oc_intersection);
    if (!row) return false;
    *row = (oc_intersection){(int64_t)f->pose, oc_body_face(f->a, slot_a),
                             oc_body_face(f->b, slot_b), intersection};
    oc_shortlist_trim(&f->rows, self->worker);
    return true;
}

static bool is_b_larger(const face_listing *f) {
    return f->b->mesh->face_count > f->a->mesh->face_count;
}

static void list_subtree(const void *whole, oc_child start, oc_list *rows, oc_worker *worker) {
    face_listing f = *(const face_listing *)whole;
    f.base.worker = worker;
    f.rows.list = rows;
    f.rows.first = rows->count;
    bool is_of_b = is_b_larger(&f);
    oc_walk_pair_from(f.a, is_of_b ? OC_ROOT : start, f.b, is_of_b ? start : OC_ROOT, &f.base);
}

static bool list_bodies(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    const body_listing *l = (body_listing *)self;
    face_listing f = {{list_if_intersecting, 0, NULL}, a, b, l->pose, l->rows};
    const oc_tree *larger = &(is_b_larger(&f) ? b : a)->mesh->tree;
    bool goes_on = oc_walk_subtrees(larger, l->is_only_pair, list_subtree, &f, l->rows.list,
                                    sizeof(oc_intersection), self->worker);
    oc_shortlist_trim(&l->rows, self->worker);
    return goes_on;
}

void oc_list_intersections(const oc_target *a, const oc_target *b, size_t pose, size_t limit,
                           oc_list *rows, oc_worker *worker) {
    body_listing l = {{list_bodies, 0, worker},
                      pose,
                      {rows, rows->count, limit, sizeof(oc_intersection), compare_intersections},
                      oc_are_lone_objects(a, b)};
    if (limit && oc_walk_body_pairs(a, b, pose, &l.base)) oc_shortlist_finish(&l.rows, worker);
}
