#include "solid/topology.h"

#include <float.h>

#include "base/sort.h"
#include "solid/weld.h"

#define WELD_DISTANCE 1e-7 /* of the diagonal */

/* A face at the edge between its two lowest vertices. */
typedef struct {
    int32_t third;
    oc_edge_use use;
} keyed_face;

static int compare_keys(const void *first, const void *second) {
    const keyed_face *a = first, *b = second;
    return a->third != b->third ? OC_COMPARE(a->third, b->third)
                                : OC_COMPARE(a->use.face, b->use.face);
}

/* Returns whether there were any. */
static bool collapse_repeats(oc_topology *t, const oc_edges *edges, const int32_t *same_as,
                             oc_worker *worker) {
    oc_list list = {0};
    for (oc_edge e = {0}; oc_worker_step(worker, 1) && oc_next_edge(edges, &e);) {
        list.count = 0;
        for (size_t i = 0; e.count > 1 && i < e.count; i++) {
            int32_t third = oc_third_vertex(t->faces[e.uses[i].face], same_as, &e);
            keyed_face *added = third > e.high ? OC_APPEND(worker, &list, keyed_face) : NULL;
            if (added) *added = (keyed_face){third, e.uses[i]};
        }
        if (list.count > 2) oc_list_sort(&list, 0, sizeof(keyed_face), compare_keys, worker);
        const keyed_face *keyed = list.items;
        for (size_t i = 1; i < list.count; i++)
            if (keyed[i].third == keyed[i - 1].third)
                oc_union_find_join(t->copies, keyed[i].use.face, keyed[i - 1].use.face,
                                   keyed[i].use.is_upward != keyed[i - 1].use.is_upward);
    }
    oc_list_free(&list);

    bool has_repeats = false;
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_pass(worker, face); face++) {
        if (!oc_is_repeat(t, face)) continue;
        int32_t *vertex = t->faces[face].vertex;
        vertex[1] = vertex[2] = vertex[0];
        has_repeats = true;
    }
    return has_repeats;
}

static bool gather_distinct_faces(oc_topology *t, oc_edges *edges, const int32_t *same_as,
                                  oc_worker *worker) {
    const oc_mesh *mesh = t->mesh;
    if (!oc_edges_gather(edges, t->faces, mesh->face_count, same_as, mesh->vertex_count, worker))
        return false;
    if (!collapse_repeats(t, edges, same_as, worker)) return worker->status == OC_OK;
    oc_edges_free(edges);
    return oc_edges_gather(edges, t->faces, mesh->face_count, same_as, mesh->vertex_count, worker);
}

/* Only vertices on the boundary are welded, so that fine detail elsewhere is safe. Returns whether
 * any has moved. */
static bool weld_cracks(oc_topology *t, oc_worker *worker) {
    size_t count = t->mesh->vertex_count;
    bool *is_loose = OC_NEW_ARRAY(worker, count, bool);
    t->welded = OC_NEW_ARRAY(worker, count, int32_t);
    for (oc_edge e = {0}; oc_worker_step(worker, 1) && oc_next_edge(&t->exact_edges, &e);)
        if (e.count % 2) is_loose[e.low] = is_loose[e.high] = true;

    bool has_moved = false;
    if (worker->status == OC_OK) {
        for (size_t vertex = 0; vertex < count && oc_worker_pass(worker, vertex); vertex++)
            t->welded[vertex] = (int32_t)vertex;
        oc_weld(t->mesh, is_loose, WELD_DISTANCE * oc_aabb_diagonal(t->mesh->bounds), t->welded,
                worker);
        for (size_t vertex = 0; vertex < count && oc_worker_step(worker, 1); vertex++) {
            t->welded[vertex] = t->welded[t->same_as[vertex]];
            has_moved |= t->welded[vertex] != t->same_as[vertex];
        }
    }
    oc_free(is_loose);
    return has_moved;
}

bool oc_topology_build(oc_topology *t, const oc_mesh *mesh, oc_worker *worker) {
    double diagonal = oc_aabb_diagonal(mesh->bounds);
    double storage = 0x1p-22 * oc_magnitude(oc_aabb_extent(mesh->bounds));
    *t = (oc_topology){.mesh = mesh,
                       .resolution = 10 * WELD_DISTANCE * diagonal +
                                     oc_min(storage, (mesh->is_float32 ? 1e-3 : 1e-5) * diagonal)};
    t->faces = OC_NEW_ARRAY(worker, mesh->face_count, oc_face);
    t->copies = oc_union_find_create(mesh->face_count, worker);
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++)
        t->faces[oc_face_number(mesh, slot)] = mesh->faces[slot];
    t->same_as = oc_same_positions(mesh, worker);
    if (t->same_as && gather_distinct_faces(t, &t->exact_edges, t->same_as, worker) &&
        weld_cracks(t, worker))
        gather_distinct_faces(t, &t->welded_edges, t->welded, worker);
    return worker->status == OC_OK;
}

void oc_topology_free(oc_topology *t) {
    oc_free(t->faces);
    oc_free(t->copies);
    oc_free(t->same_as);
    oc_free(t->welded);
    oc_edges_free(&t->exact_edges);
    oc_edges_free(&t->welded_edges);
}

oc_vec oc_rise_over_edge(const oc_topology *t, const oc_edge *edge, size_t use) {
    const oc_vec *vertices = t->mesh->vertices;
    int32_t third = oc_third_vertex(t->faces[edge->uses[use].face], t->welded, edge);
    oc_vec along = oc_sub(vertices[edge->high], vertices[edge->low]);
    oc_vec offset = oc_sub(vertices[third], vertices[edge->low]);
    return oc_along(offset, along, -oc_dot(offset, along) / oc_max(oc_dot(along, along), DBL_MIN));
}

double oc_angle_around_edge(const oc_topology *t, const oc_edge *edge, oc_vec rise) {
    oc_vec axis = oc_unit(oc_sub(t->mesh->vertices[edge->high], t->mesh->vertices[edge->low]));
    oc_vec across =
        oc_unit(oc_cross(axis, oc_dominant_axis(axis) ? oc_xyz(1, 0, 0) : oc_xyz(0, 1, 0)));
    double x = oc_dot(rise, across), y = oc_dot(rise, oc_cross(axis, across));
    double sum = fabs(x) + fabs(y), cosine = sum > 0 ? x / sum : 1;
    return y < 0 ? 3 + cosine : 1 - cosine;
}
