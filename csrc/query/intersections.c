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

typedef struct {
    oc_pair_visitor base;
    const oc_mesh *mesh;
    oc_list *rows;
} self_listing;

static bool list_if_unjoined(oc_pair_visitor *self, uint32_t first, uint32_t second) {
    const self_listing *l = (self_listing *)self;
    if (first >= second) return true;
    oc_triangle s = oc_mesh_triangle(l->mesh, first), t = oc_mesh_triangle(l->mesh, second);
    if (!oc_triangles_intersect_unjoined(&s, &t)) return true;
    int64_t a = oc_face_number(l->mesh, first), b = oc_face_number(l->mesh, second);
    oc_face_pair *row = OC_APPEND(self->worker, l->rows, oc_face_pair);
    if (row) *row = a < b ? (oc_face_pair){a, b} : (oc_face_pair){b, a};
    return row;
}

/* The pairs whose first face, by slot, is in a leaf of `node`. */
static void list_node(const oc_mesh *mesh, uint32_t node, oc_list *rows, oc_worker *worker) {
    oc_body body;
    oc_body_place(&body, mesh, &OC_IDENTITY, 0);
    self_listing l = {{list_if_unjoined, 0, worker}, mesh, rows};
    for (unsigned lane = 0; lane < OC_WIDTH; lane++)
        if (mesh->tree.nodes[node].leaf_size[lane])
            oc_walk_pair_from(&body, (oc_child){node, lane}, &body, OC_ROOT, &l.base);
}

static void list_nodes(const void *mesh, oc_chunk chunk, oc_worker *worker) {
    for (size_t node = chunk.begin; node < chunk.end && oc_worker_step(worker, 4); node++)
        list_node(mesh, (uint32_t)node, chunk.rows, worker);
}

static int compare_face_pairs(const void *first, const void *second) {
    const oc_face_pair *p = first, *q = second;
    return p->low != q->low ? OC_COMPARE(p->low, q->low) : OC_COMPARE(p->high, q->high);
}

void oc_list_self_intersections(const oc_mesh *mesh, oc_list *rows, oc_worker *worker) {
    size_t first = rows->count;
    if (oc_parallel_append(worker, oc_node_count(&mesh->tree), list_nodes, mesh, rows,
                           sizeof(oc_face_pair)))
        oc_list_sort(rows, first, sizeof(oc_face_pair), compare_face_pairs, worker);
}
