#include "solid/caps.h"

#include "base/memory.h"
#include "base/sort.h"

#define MOST_BRANCHES 32 /* that are compared at one vertex */

/* An edge of the mesh's boundary, in the direction in which a cap must run along it. */
typedef struct {
    int32_t from, to;
} boundary_edge;

static bool gather_boundary(oc_list *boundary, const oc_edges *edges, const int8_t *weights,
                            oc_worker *worker) {
    for (oc_edge edge = {0}; oc_worker_step(worker, 1) && oc_next_edge(edges, &edge);) {
        int64_t surplus = oc_edge_surplus(&edge, weights);
        for (int64_t i = 0; i < surplus || i < -surplus; i++) {
            boundary_edge *added = OC_APPEND(worker, boundary, boundary_edge);
            if (!added) return false;
            *added = surplus > 0 ? (boundary_edge){edge.high, edge.low}
                                 : (boundary_edge){edge.low, edge.high};
        }
    }
    return worker->status == OC_OK;
}

static void add_cap(oc_list *caps, oc_vec a, oc_vec b, oc_vec c, oc_worker *worker) {
    if (oc_equal(a, b) || oc_equal(b, c) || oc_equal(c, a)) return;
    oc_triangle *cap = OC_APPEND(worker, caps, oc_triangle);
    if (cap) *cap = (oc_triangle){{a, b, c}};
}

/* Two slivers carry each edge of the boundary over to its welded place. Their short sides cancel,
 * since the boundary leaves each vertex as often as it arrives. */
bool oc_cap_cracks(oc_caps *caps, const oc_mesh *mesh, const oc_edges *edges, const int8_t *weights,
                   const int32_t *welded, oc_worker *worker) {
    oc_list boundary = {0};
    gather_boundary(&boundary, edges, weights, worker);
    for (size_t i = 0; i < boundary.count && oc_worker_step(worker, 1); i++) {
        boundary_edge edge = ((boundary_edge *)boundary.items)[i];
        oc_vec from = mesh->vertices[edge.from], welded_to = mesh->vertices[welded[edge.to]];
        add_cap(&caps->slivers, from, mesh->vertices[edge.to], welded_to, worker);
        add_cap(&caps->slivers, from, welded_to, mesh->vertices[welded[edge.from]], worker);
    }
    oc_list_free(&boundary);
    return worker->status == OC_OK;
}

static void cap_loop(oc_caps *caps, const oc_vec *vertices, const int32_t *loop, size_t length,
                     oc_worker *worker) {
    oc_vec first = vertices[loop[0]], sum = oc_splat(0), area = oc_splat(0);
    for (size_t i = 0; i < length; i++)
        sum = oc_add(sum, oc_sub(vertices[loop[i]], first));
    oc_vec apex = length > 4 ? oc_along(first, sum, 1 / (double)length) : first;
    for (size_t i = 0; i < length && oc_worker_pass(worker, i); i++) {
        oc_triangle triangle = {{apex, vertices[loop[i]], vertices[loop[(i + 1) % length]]}};
        add_cap(&caps->fans, triangle.a, triangle.b, triangle.c, worker);
        area = oc_add(area, oc_vector_area(&triangle));
        caps->fan_area += oc_length(oc_vector_area(&triangle));
        caps->perimeter += oc_length(oc_sub(triangle.c, triangle.b));
    }
    caps->hole_area += oc_length(area);
    if (caps->hole_area_at) caps->hole_area_at[loop[0]] += oc_length(area);
}

static int compare_boundary_edges(const void *first, const void *second) {
    const boundary_edge *a = first, *b = second;
    return a->from != b->from ? OC_COMPARE(a->from, b->from) : OC_COMPARE(a->to, b->to);
}

typedef struct {
    size_t next_edge; /* the first that leaves this vertex and is not yet walked */
    size_t place;     /* on the path, counted from 1; 0 if it is not on it */
} boundary_vertex;

/* Where several edges leave a vertex, brings forward the one most in line with the way in. A crack
 * at a T-junction then closes on itself, as a loop with no area. */
static void prefer_straight_on(boundary_edge *branches, const boundary_edge *end,
                               const oc_vec *vertices, int32_t previous) {
    oc_vec here = vertices[branches->from], incoming = oc_sub(here, vertices[previous]);
    double straightest = -1;
    for (boundary_edge *branch = branches;
         branch < end && branch - branches < MOST_BRANCHES && branch->from == branches->from;
         branch++) {
        double straightness = fabs(oc_dot(incoming, oc_unit(oc_sub(vertices[branch->to], here))));
        if (straightness <= straightest) continue;
        boundary_edge other = *branches;
        *branches = *branch;
        *branch = other;
        straightest = straightness;
    }
}

/* Follows the boundary, and cuts a loop off the path each time that it meets itself. */
static void cap_loops(oc_caps *caps, const oc_mesh *mesh, boundary_edge *boundary, size_t count,
                      boundary_vertex *state, int32_t *path, oc_worker *worker) {
    for (size_t i = count; i-- > 0 && oc_worker_pass(worker, i);)
        state[boundary[i].from].next_edge = i;
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        int32_t vertex = boundary[i].from;
        if (state[vertex].next_edge > i) continue;
        size_t length = 0;
        do {
            if (!oc_worker_step(worker, 2)) return;
            if (length)
                prefer_straight_on(&boundary[state[vertex].next_edge], boundary + count,
                                   mesh->vertices, path[length - 1]);
            path[length++] = vertex;
            state[vertex].place = length;
            vertex = boundary[state[vertex].next_edge++].to;
            size_t place = state[vertex].place;
            if (place == 0) continue;
            cap_loop(caps, mesh->vertices, path + place - 1, length - place + 1, worker);
            while (length >= place)
                state[path[--length]].place = 0;
        } while (length > 0);
    }
}

bool oc_cap_holes(oc_caps *caps, const oc_mesh *mesh, const oc_edges *edges, const int8_t *weights,
                  oc_worker *worker) {
    oc_list boundary = {0};
    if (gather_boundary(&boundary, edges, weights, worker) && boundary.count &&
        oc_list_sort(&boundary, 0, sizeof(boundary_edge), compare_boundary_edges, worker)) {
        boundary_vertex *state =
            oc_worker_needs(worker, oc_allocate_zeroed(mesh->vertex_count, sizeof *state));
        int32_t *path = oc_worker_needs(worker, oc_allocate(boundary.count, sizeof *path));
        if (state && path)
            cap_loops(caps, mesh, boundary.items, boundary.count, state, path, worker);
        oc_free(state);
        oc_free(path);
    }
    oc_list_free(&boundary);
    return worker->status == OC_OK;
}

oc_mesh *oc_caps_to_mesh(const oc_caps *caps, oc_worker *worker) {
    size_t count = caps->fans.count + caps->slivers.count;
    if (count > OC_MAX_ITEMS / 3) return oc_worker_needs(worker, NULL);
    oc_mesh_arrays arrays = {oc_allocate(3 * count, sizeof(oc_vec)),
                             oc_allocate(count, sizeof(oc_face)), 3 * count, count};
    if (!arrays.vertices || !arrays.faces) oc_worker_needs(worker, NULL);
    const oc_triangle *fans = caps->fans.items, *slivers = caps->slivers.items;
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        const oc_triangle *cap = i < caps->fans.count ? &fans[i] : &slivers[i - caps->fans.count];
        for (size_t corner = 0; corner < 3; corner++) {
            arrays.vertices[3 * i + corner] = cap->corner[corner];
            arrays.faces[i].vertex[corner] = (int32_t)(3 * i + corner);
        }
    }
    if (worker->status == OC_OK)
        return oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, OC_NEVER_SOLID, worker);
    oc_free(arrays.vertices);
    oc_free(arrays.faces);
    return NULL;
}

void oc_caps_free(oc_caps *caps) {
    oc_list_free(&caps->slivers);
    oc_list_free(&caps->fans);
}
