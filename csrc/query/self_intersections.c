/* The faces of a vertex star all touch at its apex, so no bounding volume can part them. Each large
 * star therefore becomes a mesh of its own, whose inner pairs are found by angle, and which meets
 * the other stars and the rest of the faces as one body meets another. */
#include "query/self_intersections.h"

#include "base/memory.h"
#include "base/sort.h"
#include "geometry/separation.h"
#include "geometry/triangle_intersection.h"
#include "mesh/stars.h"
#include "mesh/submesh.h"
#include "scene/group.h"
#include "traversal/one_tree.h"
#include "traversal/self_pairs.h"
#include "traversal/star_pairs.h"
#include "traversal/two_trees.h"

#define NO_SLOT UINT32_MAX

/* Some of the faces of the whole mesh. */
typedef struct {
    const oc_body *body;
    const oc_mesh *whole;
    const uint32_t *slots; /* in the whole, by the part's face numbers; NULL if it is the whole */
} part;

static int64_t number_in_whole(const part *p, uint32_t slot) {
    uint32_t number = oc_face_number(p->body->mesh, slot);
    return p->slots ? oc_face_number(p->whole, p->slots[number]) : number;
}

typedef struct {
    oc_pair_visitor base;
    part a, b;
    oc_list *rows;
    uint32_t slot_a; /* that of `separator`: walks tend to show one face's pairs in a row */
    oc_separator separator;
} face_listing;

static bool list_if_unjoined(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    face_listing *l = (face_listing *)self;
    if (slot_a != l->slot_a) {
        oc_triangle s = oc_mesh_triangle(l->a.body->mesh, slot_a);
        oc_separator_set(&l->separator, &s);
        l->slot_a = slot_a;
    }
    oc_triangle t = oc_mesh_triangle(l->b.body->mesh, slot_b);
    if (oc_separates(&l->separator, &t)) return true;
    if (!oc_triangles_intersect_unjoined(&l->separator.triangle, &t))
        return oc_worker_step(self->worker, 4);
    int64_t a = number_in_whole(&l->a, slot_a), b = number_in_whole(&l->b, slot_b);
    oc_face_pair *row = OC_APPEND(self->worker, l->rows, oc_face_pair);
    if (row) *row = a < b ? (oc_face_pair){a, b} : (oc_face_pair){b, a};
    return row;
}

static face_listing start_listing(part a, part b, oc_list *rows, oc_worker *worker) {
    return (face_listing){{list_if_unjoined, 0, worker}, a, b, rows, .slot_a = NO_SLOT};
}

static void list_nodes(const void *context, oc_chunk chunk, oc_worker *worker) {
    const part *p = context;
    face_listing l = start_listing(*p, *p, chunk.rows, worker);
    for (size_t node = chunk.begin; node < chunk.end && oc_worker_step(worker, 1); node++)
        for (unsigned lane = 0; lane < OC_WIDTH; lane++)
            if (p->body->mesh->tree.nodes[node].leaf_size[lane] &&
                !oc_walk_self_pairs(p->body, (oc_child){(uint32_t)node, lane}, &l.base))
                return;
}

static void list_within(part p, oc_list *rows, oc_worker *worker) {
    oc_parallel_append(worker, oc_node_count(&p.body->mesh->tree), list_nodes, &p, rows,
                       sizeof(oc_face_pair));
}

/* A mesh taken apart. Bodies are numbered as the stars are, and the rest, if any, comes last. */
typedef struct {
    const oc_mesh *whole;
    const oc_stars *found;
    oc_body *bodies; /* each owns its mesh */
    oc_group group;
} partition;

static oc_star faces_of(const partition *p, size_t number) {
    const oc_stars *found = p->found;
    if (number < found->stars.count) return ((const oc_star *)found->stars.items)[number];
    return (oc_star){.first = found->in_stars, .count = p->whole->face_count - found->in_stars};
}

static part part_of(const partition *p, size_t number) {
    return (part){&p->bodies[number], p->whole, p->found->slots + faces_of(p, number).first};
}

static void build_parts(const void *context, oc_chunk chunk, oc_worker *worker) {
    const partition *p = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        oc_star run = faces_of(p, i);
        oc_mesh *mesh = oc_submesh(p->whole, p->found->slots + run.first, run.count, worker);
        if (!mesh) return;
        oc_body_place(&p->bodies[i], mesh, &OC_IDENTITY, (int64_t)i);
    }
}

typedef struct {
    oc_visitor base;
    const partition *parts;
    size_t star;
    oc_list *rows;
} partner_search;

static bool list_between(oc_visitor *self, const oc_body *partner, uint32_t slot) {
    (void)slot;
    const partner_search *s = (partner_search *)self;
    if ((size_t)partner->object <= s->star) return true;
    part a = part_of(s->parts, s->star), b = part_of(s->parts, (size_t)partner->object);
    face_listing l = start_listing(a, b, s->rows, self->worker);
    return oc_walk_pair(a.body, b.body, &l.base);
}

/* The pairs within each star, and those that it makes with later parts. */
static void list_stars(const void *context, oc_chunk chunk, oc_worker *worker) {
    const partition *p = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        part star = part_of(p, i);
        face_listing l = start_listing(star, star, chunk.rows, worker);
        partner_search s = {{list_between, 0, worker}, p, i, chunk.rows};
        if (!oc_walk_star_pairs(star.body->mesh, faces_of(p, i).apex, &l.base) ||
            !oc_walk_bodies_near(&p->group, star.body->bounds, &s.base))
            return;
    }
}

static void list_by_parts(const oc_mesh *mesh, const oc_stars *found, oc_list *rows,
                          oc_worker *worker) {
    size_t star_count = found->stars.count;
    size_t count = star_count + (found->in_stars < mesh->face_count);
    partition p = {.whole = mesh, .found = found};
    p.bodies = oc_worker_needs(worker, oc_allocate_zeroed(count, sizeof(oc_body)));
    if (!p.bodies) return;
    /* The rest is built outside the loop, so that its build can have the threads. */
    build_parts(&p, (oc_chunk){star_count, count, NULL}, worker);
    if (oc_parallel_for(worker, star_count, 1, build_parts, &p, NULL) &&
        oc_group_build(&p.group, p.bodies, count, worker) &&
        oc_parallel_append(worker, star_count, list_stars, &p, rows, sizeof(oc_face_pair)) &&
        count > star_count)
        list_within(part_of(&p, star_count), rows, worker);
    oc_group_free(&p.group);
    for (size_t i = 0; i < count; i++)
        oc_mesh_free((oc_mesh *)p.bodies[i].mesh);
    oc_free(p.bodies);
}

static int compare_face_pairs(const void *first, const void *second) {
    const oc_face_pair *p = first, *q = second;
    return p->low != q->low ? OC_COMPARE(p->low, q->low) : OC_COMPARE(p->high, q->high);
}

void oc_list_self_intersections(const oc_mesh *mesh, oc_list *rows, oc_worker *worker) {
    if (mesh->face_count < 2) return;
    size_t first = rows->count;
    oc_stars found;
    if (oc_find_stars(&found, mesh, worker)) {
        if (found.stars.count) {
            list_by_parts(mesh, &found, rows, worker);
        } else {
            oc_body body;
            oc_body_place(&body, mesh, &OC_IDENTITY, 0);
            list_within((part){&body, mesh, NULL}, rows, worker);
        }
    }
    oc_stars_free(&found);
    if (worker->status == OC_OK)
        oc_list_sort(rows, first, sizeof(oc_face_pair), compare_face_pairs, worker);
}
