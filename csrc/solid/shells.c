#include "solid/shells.h"

#include "solid/caps.h"
#include "solid/twins.h"
#include "solid/union_find.h"
#include "solid/weld.h"
#include "traversal/one_tree.h"

#define WELD_DISTANCE 1e-7   /* of the diagonal */
#define SOLID_HOLE_AREA 0.05 /* of the area */
#define CROSSINGS_PER_FACE 64
#define RAYS_PER_SAMPLE 7 /* of the faces that coincide where a ray starts */

/* All is done in the caller's order of faces, so that nothing depends on the tree. */
typedef struct {
    const oc_mesh *mesh;
    oc_shells *shells;
    oc_worker *worker;
    oc_face *faces;
    int32_t *same_as, *welded; /* by vertex */
    oc_edges exact_edges, welded_edges;
    oc_link *patches; /* faces that join along edges, and whether they are wound alike */

    double area;
    oc_caps caps;
    int64_t rays, crossings;
    bool was_inside_out;
} analysis;

static void *allocate(analysis *a, size_t count, size_t item_size) {
    return oc_worker_needs(a->worker, oc_allocate_zeroed(count, item_size));
}

static oc_triangle triangle_of(const analysis *a, size_t face) {
    return oc_face_triangle(a->mesh->vertices, a->faces[face]);
}

static double area_of(const analysis *a, size_t face) {
    oc_triangle t = triangle_of(a, face);
    return oc_length(oc_vector_area(&t));
}

static bool gather_edges(analysis *a, oc_edges *edges, const int32_t *same_as) {
    return oc_edges_gather(edges, a->faces, a->mesh->face_count, same_as, a->mesh->vertex_count,
                           a->worker);
}

static bool join_exactly(analysis *a) {
    a->faces = allocate(a, a->mesh->face_count, sizeof *a->faces);
    for (uint32_t slot = 0; slot < a->mesh->face_count && oc_worker_step(a->worker, 1); slot++)
        a->faces[oc_face_number(a->mesh, slot)] = a->mesh->faces[slot];
    a->same_as = oc_same_positions(a->mesh, a->worker);
    return a->same_as && gather_edges(a, &a->exact_edges, a->same_as);
}

/* The second face of each pair is collapsed, which hides it from all that follows. */
static bool drop_twins(analysis *a) {
    uint32_t *first_of_pair = a->shells->closure.first_of_pair =
        oc_find_twins(&a->exact_edges, a->faces, a->mesh->face_count, a->same_as, a->worker);
    if (!first_of_pair) return a->worker->status == OC_OK;
    for (size_t face = 0; face < a->mesh->face_count && oc_worker_pass(a->worker, face); face++) {
        int32_t *vertex = a->faces[face].vertex;
        if (first_of_pair[face] != face) vertex[1] = vertex[2] = vertex[0];
    }
    oc_edges_free(&a->exact_edges);
    return gather_edges(a, &a->exact_edges, a->same_as);
}

static bool find_seeds(analysis *a) {
    oc_link *pieces = oc_union_find_create(a->mesh->vertex_count, a->worker);
    bool *is_used = allocate(a, a->mesh->vertex_count, sizeof *is_used);
    for (size_t face = 0; face < a->mesh->face_count && oc_worker_step(a->worker, 1); face++) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = a->same_as[a->faces[face].vertex[corner]];
            is_used[vertex] = true;
            oc_union_find_join(pieces, (uint32_t)a->same_as[a->faces[face].vertex[0]],
                               (uint32_t)vertex, false);
        }
    }
    oc_list seeds = {0};
    for (uint32_t vertex = 0; vertex < a->mesh->vertex_count && oc_worker_step(a->worker, 1);
         vertex++) {
        if (!is_used[vertex] || pieces[vertex].parent != vertex) continue;
        int32_t *seed = OC_APPEND(a->worker, &seeds, int32_t);
        if (seed) *seed = (int32_t)vertex;
    }
    a->shells->seeds = seeds.items;
    a->shells->seed_count = seeds.count;
    oc_free(pieces);
    oc_free(is_used);
    return a->worker->status == OC_OK;
}

/* Only vertices on the boundary are welded, so that fine detail elsewhere is safe. */
static bool weld_cracks(analysis *a) {
    size_t count = a->mesh->vertex_count;
    bool *is_loose = allocate(a, count, sizeof *is_loose), has_moved = false;
    a->welded = allocate(a, count, sizeof *a->welded);
    for (oc_edge e = {0}; oc_worker_step(a->worker, 1) && oc_next_edge(&a->exact_edges, &e);)
        if (e.count % 2) is_loose[e.low] = is_loose[e.high] = true;
    if (a->worker->status == OC_OK) {
        for (size_t vertex = 0; vertex < count && oc_worker_pass(a->worker, vertex); vertex++)
            a->welded[vertex] = (int32_t)vertex;
        double max_distance = WELD_DISTANCE * oc_aabb_diagonal(a->mesh->bounds);
        oc_weld(a->mesh, is_loose, max_distance, a->welded, a->worker);
        for (size_t vertex = 0; vertex < count && oc_worker_step(a->worker, 1); vertex++) {
            a->welded[vertex] = a->welded[a->same_as[vertex]];
            has_moved |= a->welded[vertex] != a->same_as[vertex];
        }
    }
    oc_free(is_loose);
    return a->worker->status == OC_OK &&
           (!has_moved || gather_edges(a, &a->welded_edges, a->welded));
}

static const oc_edges *final_edges(const analysis *a) {
    return a->welded_edges.start ? &a->welded_edges : &a->exact_edges;
}

/* Within each patch, the faces that are wound against most of its area count as turned over. */
static bool agree_on_winding(analysis *a) {
    size_t count = a->mesh->face_count;
    a->patches = oc_union_find_create(count, a->worker);
    /* By root: the area of the faces wound like it, less that of the others. */
    double *majority = allocate(a, count, sizeof *majority);
    bool *is_reversed = a->shells->closure.is_reversed = allocate(a, count, sizeof *is_reversed);
    for (oc_edge e = {0}; oc_worker_step(a->worker, 1) && oc_next_edge(final_edges(a), &e);) {
        /* A face and its copy would pass for a flat solid. */
        if (e.count == 2 &&
            !oc_have_same_corners(a->faces[e.uses[0].face], a->faces[e.uses[1].face], a->welded))
            oc_union_find_join(a->patches, e.uses[0].face, e.uses[1].face,
                               e.uses[0].is_upward == e.uses[1].is_upward);
    }
    for (uint32_t face = 0; face < count && oc_worker_step(a->worker, 1); face++) {
        oc_link root = oc_union_find_root(a->patches, face);
        double area = area_of(a, face);
        majority[root.parent] += root.is_opposite ? -area : area;
        a->area += area;
    }
    for (uint32_t face = 0; face < count && oc_worker_step(a->worker, 1); face++) {
        oc_link root = oc_union_find_root(a->patches, face);
        is_reversed[face] = root.is_opposite != (majority[root.parent] < 0);
    }
    oc_free(majority);
    return a->worker->status == OC_OK;
}

static bool judge(analysis *a) {
    oc_shells *shells = a->shells;
    if (!oc_cap_holes(&a->caps, a->mesh, final_edges(a), shells->closure.is_reversed, a->worker))
        return false;
    shells->is_closed = a->area > 0 && a->caps.fans.count == 0;
    shells->is_solid = a->mesh->solidity == OC_SOLID_IF_CLOSED
                           ? a->caps.hole_area < SOLID_HOLE_AREA * a->area
                           : a->mesh->solidity == OC_ALWAYS_SOLID;
    return true;
}

static bool close_solid(analysis *a) {
    oc_closure *closure = &a->shells->closure;
    if (a->welded_edges.start && !oc_cap_cracks(&a->caps, a->mesh, &a->exact_edges,
                                                closure->is_reversed, a->welded, a->worker))
        return false;
    if (a->caps.fans.count + a->caps.slivers.count == 0) return true;
    closure->fan_count = a->caps.fans.count;
    closure->caps = oc_caps_to_mesh(&a->caps, a->worker);
    return closure->caps && oc_closure_measure_fans(closure, a->worker);
}

typedef struct {
    oc_visitor base;
    oc_ray ray;
    int64_t count;
} layer_count;

static bool count_layer(oc_visitor *self, const oc_body *body, uint32_t slot) {
    layer_count *layers = (layer_count *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_crossing crossing;
    layers->count += oc_ray_crosses(&layers->ray, &t, OC_SIDE_DOUBLE, &crossing) && crossing.t <= 1;
    return true;
}

/* A ray that starts on a stack of coincident faces has to test them all, though it may cross none.
 */
static int64_t layers_between(const oc_body *body, oc_vec from, oc_vec to, oc_worker *worker) {
    layer_count layers = {{count_layer, 2, worker}, oc_ray_along(from, oc_sub(to, from)), 0};
    if (!oc_equal(from, to)) oc_walk_ray(body, &layers.ray, 0, &layers.base);
    return layers.count;
}

/* Just in front of a face that is inside out, the winding number is -1. Among very many overlapping
 * shells the rays would take quadratic time, so past a generous budget the last verdict stands for
 * the rest. */
static bool is_inside_out(analysis *a, const oc_body *body, uint32_t face) {
    if (a->crossings / CROSSINGS_PER_FACE > (int64_t)a->mesh->face_count) return a->was_inside_out;
    oc_triangle t = triangle_of(a, face);
    oc_vec normal = oc_triangle_normal(&t), center = oc_triangle_centroid(&t);
    if (oc_magnitude(normal) == 0) return false; /* it has no sides */
    double step = 0x1p-24 * sqrt(area_of(a, face)) + 0x1p-48 * oc_magnitude(t.a);
    if (a->shells->closure.is_reversed[face]) step = -step;
    oc_vec in_front = oc_along(center, normal, step);
    oc_winding winding = oc_winding_at(body, &a->shells->closure, in_front, 0.75, a->worker);
    a->crossings += winding.crossings;
    if (++a->rays % RAYS_PER_SAMPLE == 0)
        a->crossings += RAYS_PER_SAMPLE *
                        layers_between(body, oc_along(center, normal, -step), in_front, a->worker);
    return a->was_inside_out = winding.number < -0.75;
}

/* Each patch is judged at its largest face. */
static bool find_outsides(analysis *a) {
    size_t count = a->mesh->face_count;
    bool *faces_inward = a->shells->faces_inward = allocate(a, count, sizeof *faces_inward);
    uint32_t *largest = allocate(a, count, sizeof *largest);
    double *largest_area = allocate(a, count, sizeof *largest_area);
    for (uint32_t face = 0; face < count && oc_worker_step(a->worker, 1); face++) {
        uint32_t root = oc_union_find_root(a->patches, face).parent;
        double area = area_of(a, face);
        if (root == face || area > largest_area[root]) {
            largest_area[root] = area;
            largest[root] = face;
        }
    }
    oc_body body;
    oc_body_place(&body, a->mesh, &OC_IDENTITY, 0);
    const bool *is_reversed = a->shells->closure.is_reversed;
    const uint32_t *first_of_pair = a->shells->closure.first_of_pair;
    for (uint32_t face = 0; face < count && oc_worker_step(a->worker, 1); face++) {
        if (first_of_pair && first_of_pair[face] != face) {
            faces_inward[face] = !faces_inward[first_of_pair[face]];
            continue;
        }
        uint32_t root = oc_union_find_root(a->patches, face).parent;
        bool patch_is_inside_out = root == face ? is_inside_out(a, &body, largest[root])
                                                : faces_inward[root] != is_reversed[root];
        faces_inward[face] = patch_is_inside_out != is_reversed[face];
    }
    oc_free(largest);
    oc_free(largest_area);
    return a->worker->status == OC_OK;
}

static void free_shells(oc_derived *derived) {
    oc_shells *shells = (oc_shells *)derived;
    oc_free(shells->seeds);
    oc_closure_free(&shells->closure);
    oc_free(shells->faces_inward);
    oc_free(shells);
}

static oc_derived *analyse(const oc_mesh *mesh, oc_worker *worker) {
    analysis a = {.mesh = mesh, .worker = worker};
    a.shells = allocate(&a, 1, sizeof *a.shells);
    if (!a.shells) return NULL;
    a.shells->derived.free = free_shells;
    bool is_done =
        mesh->face_count == 0 || (join_exactly(&a) && drop_twins(&a) && find_seeds(&a) &&
                                  weld_cracks(&a) && agree_on_winding(&a) && judge(&a) &&
                                  (!a.shells->is_solid || (close_solid(&a) && find_outsides(&a))));
    oc_free(a.faces);
    oc_free(a.same_as);
    oc_free(a.welded);
    oc_edges_free(&a.exact_edges);
    oc_edges_free(&a.welded_edges);
    oc_free(a.patches);

    oc_caps_free(&a.caps);
    if (is_done) return &a.shells->derived;
    free_shells(&a.shells->derived);
    return NULL;
}

const oc_shells *oc_shells_of(const oc_mesh *mesh, oc_worker *worker) {
    return (const oc_shells *)oc_mesh_derived(mesh, OC_DERIVED_SHELLS, analyse, worker);
}

const oc_shells *oc_solid_of(const oc_mesh *mesh, oc_worker *worker) {
    if (mesh->solidity == OC_NEVER_SOLID) return NULL;
    const oc_shells *shells = oc_shells_of(mesh, worker);
    return shells && shells->is_solid ? shells : NULL;
}

bool oc_body_contains(const oc_body *body, oc_vec p, oc_worker *worker) {
    if (!oc_aabb_contains(body->bounds, p)) return false;
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    if (!solid) return false;
    oc_winding winding = oc_winding_at(body, &solid->closure, p, 0.5, worker);
    return winding.is_on_surface || fabs(winding.number) > 0.5;
}
