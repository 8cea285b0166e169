/* Each face gets a weight in the winding number, such that repeats, twins, inner walls and reversed
 * faces change nothing. Then the holes that are left decide whether the mesh is solid. */
#include "solid/shells.h"

#include "solid/caps.h"
#include "solid/complexes.h"
#include "solid/nesting.h"
#include "solid/sides.h"

/* As parts of the area: the doubt for which no other weighing is tried, and that from which nothing
 * is taken for a solid. */
#define NEGLIGIBLE_DOUBT 1e-4
#define MOST_DOUBT 0.5

static bool allocate_seeds(oc_shells *shells, size_t count, oc_worker *worker) {
    shells->seeds = OC_NEW_ARRAY(worker, count, int32_t);
    shells->seed_slots = OC_NEW_ARRAY(worker, count, uint32_t);
    return worker->status == OC_OK;
}

static void add_seed(oc_shells *shells, int32_t vertex, uint32_t slot) {
    shells->seeds[shells->seed_count] = vertex;
    shells->seed_slots[shells->seed_count++] = slot;
}

static bool find_seeds(oc_shells *shells, const oc_topology *t, oc_worker *worker) {
    const oc_mesh *mesh = t->mesh;
    oc_link *pieces = oc_union_find_create(mesh->vertex_count, worker);
    bool *is_wanted = OC_NEW_ARRAY(worker, mesh->vertex_count, bool);
    for (size_t face = 0; face < mesh->face_count && oc_worker_step(worker, 1); face++) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = t->same_as[t->faces[face].vertex[corner]];
            is_wanted[vertex] = true;
            oc_union_find_join(pieces, (uint32_t)t->same_as[t->faces[face].vertex[0]],
                               (uint32_t)vertex, false);
        }
    }
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count && oc_worker_step(worker, 1); vertex++) {
        is_wanted[vertex] &= pieces[vertex].parent == vertex;
        count += is_wanted[vertex];
    }
    allocate_seeds(shells, count, worker);
    for (uint32_t slot = 0; shells->seed_count < count && oc_worker_step(worker, 1); slot++) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = t->same_as[mesh->faces[slot].vertex[corner]];
            if (is_wanted[vertex]) add_seed(shells, vertex, slot);
            is_wanted[vertex] = false;
        }
    }
    oc_free(pieces);
    oc_free(is_wanted);
    return worker->status == OC_OK;
}

/* Nothing in a cloud joins or encloses, so there is no more to work out. */
static void seed_every_point(oc_shells *shells, const oc_mesh *cloud, oc_worker *worker) {
    if (!allocate_seeds(shells, cloud->face_count, worker)) return;
    for (uint32_t slot = 0; slot < cloud->face_count && oc_worker_pass(worker, slot); slot++)
        add_seed(shells, cloud->faces[slot].vertex[0], slot);
}

/* The ways to weigh the faces, in the order in which they are tried. */
typedef enum { BY_CELLS, BY_PATCHES, AS_LISTED } weighing;

/* Tells whether any complex needed a remedy. */
static bool weigh_faces(oc_shells *shells, oc_patches *p, oc_patch_rays *rays, weighing way) {
    oc_worker *worker = rays->worker;
    size_t count = p->topology->mesh->face_count;
    int8_t *weights = shells->closure.weights = OC_NEW_ARRAY(worker, count, int8_t);
    shells->flags = OC_NEW_ARRAY(worker, count, uint8_t);
    oc_patches_reset(p, worker);
    for (size_t i = 0; way == AS_LISTED && i < p->count; i++)
        p->patch[i].weight = p->patch[i].vote != 0;
    bool is_needed = false;
    if (way != AS_LISTED && (p->count > 1 || p->patch->has_fold)) {
        is_needed =
            oc_weigh_complexes(p, rays, way == BY_CELLS ? OC_MEND_BY_CELLS : OC_KEEP_WINDING);
        if (worker->status == OC_OK) oc_weigh_nested_shells(p, rays, weights);
    }
    oc_weigh_faces(p, weights, worker);
    for (uint32_t face = 0; face < count && oc_worker_step(worker, 1); face++) {
        if (way == AS_LISTED)
            weights[face] = (int8_t)oc_clamp(p->net_copies[face], -INT8_MAX, INT8_MAX);
        bool is_redundant = oc_is_repeat(p->topology, face) || oc_patch_of(p, face)->is_covered;
        shells->flags[face] =
            (uint8_t)((p->is_reversed[face] ? OC_REVERSED : 0) | (is_redundant ? OC_REDUNDANT : 0));
    }
    return is_needed;
}

static bool close_solid(oc_closure *closure, const oc_topology *t, oc_caps *caps,
                        oc_worker *worker) {
    if (t->welded_edges.start &&
        !oc_cap_cracks(caps, t->mesh, &t->exact_edges, closure->weights, t->welded, worker))
        return false;
    if (caps->fans.count + caps->slivers.count == 0) return true;
    closure->fan_count = caps->fans.count;
    closure->caps = oc_caps_to_mesh(caps, worker);
    return closure->caps && oc_closure_measure_fans(closure, worker);
}

/* Decides whether the weighed faces are closed and solid. Returns the part of the area
 * that has no inside behind it, and 1 for a mere surface. */
static double judge(oc_shells *shells, oc_patch_rays *rays, oc_caps *caps) {
    const oc_patches *p = rays->patches;
    const oc_topology *t = p->topology;
    if (!oc_cap_holes(caps, t->mesh, oc_topology_edges(t), shells->closure.weights, rays->worker))
        return 1;
    double area = 0;
    for (size_t i = 0; i < p->count; i++)
        area += p->patch[i].weight ? p->patch[i].area : 0;
    bool is_declared_solid = t->mesh->solidity == OC_ALWAYS_SOLID;
    if (!is_declared_solid && !(caps->hole_area < MOST_DOUBT * area)) return 1;
    if (!close_solid(&shells->closure, t, caps, rays->worker)) return 1;

    if (caps->hole_area >= OC_SOLID_HOLE_AREA * area && caps->fans.count) {
        caps->hole_area *= oc_open_part_of_fans(rays, &shells->closure, caps);
        if (!is_declared_solid && caps->hole_area >= OC_SOLID_HOLE_AREA * area) return 1;
    }

    oc_sides sides = oc_find_sides(rays, &shells->closure, shells->flags);
    double open_area = caps->hole_area + sides.fin_area, whole = area + sides.fin_area;
    bool is_whole = area > 0 && sides.fin_area == 0;
    shells->has_foil = sides.foil_area + sides.flap_area > 0;
    shells->is_closed = is_whole && caps->fans.count == 0;
    shells->is_sealed = is_whole && caps->fan_area <= t->resolution * caps->perimeter / 2 &&
                        sides.flap_area <= t->resolution * sqrt(area) && !p->has_guessed_cavity &&
                        !oc_has_opposed_bodies(rays, &shells->closure, area);
    shells->is_solid = is_declared_solid || (t->mesh->solidity == OC_SOLID_IF_CLOSED &&
                                             open_area < OC_SOLID_HOLE_AREA * whole);
    if (!(open_area < OC_SOLID_HOLE_AREA * whole)) return 1;
    return (open_area + sides.flap_area + sides.foil_area) / (whole + sides.flap_area);
}

static void free_inside(oc_shells *shells) {
    oc_closure_free(&shells->closure);
    oc_free(shells->flags);
}

/* Keeps the weighing that leaves the least in doubt. */
static void find_inside(oc_shells *shells, oc_patches *patches, oc_worker *worker) {
    for (size_t i = 0; i < patches->count; i++)
        shells->area += patches->patch[i].area;
    const oc_shells blank = *shells;
    double least = INFINITY;
    for (weighing way = BY_CELLS; way <= AS_LISTED; way++) {
        oc_shells tried = blank;
        oc_caps caps = {0};
        oc_patch_rays rays = oc_patch_rays_start(patches, worker);
        bool is_mended = weigh_faces(&tried, patches, &rays, way);
        double doubt = worker->status == OC_OK ? judge(&tried, &rays, &caps) : 1;
        oc_caps_free(&caps);
        bool is_better = way == BY_CELLS || (doubt < least && doubt < MOST_DOUBT) ||
                         (tried.is_closed && !shells->is_closed && doubt < OC_SOLID_HOLE_AREA);
        free_inside(is_better ? shells : &tried);
        if (is_better) {
            *shells = tried;
            least = doubt;
        }
        if (patches->count == 1 || (shells->is_closed && least < NEGLIGIBLE_DOUBT) ||
            worker->status != OC_OK)
            return;
        if (way == BY_CELLS && !is_mended) way = BY_PATCHES; /* which would give the same */
    }
}

static void free_shells(oc_derived *derived) {
    oc_shells *shells = (oc_shells *)derived;
    oc_free(shells->seeds);
    oc_free(shells->seed_slots);
    free_inside(shells);
    oc_free(shells);
}

static void analyse_surface(oc_shells *shells, const oc_mesh *mesh, oc_worker *worker) {
    oc_topology topology;
    oc_patches patches = {0};
    if (oc_topology_build(&topology, mesh, worker) && find_seeds(shells, &topology, worker) &&
        oc_patches_build(&patches, &topology, worker))
        find_inside(shells, &patches, worker);
    oc_patches_free(&patches);
    oc_topology_free(&topology);
}

static oc_derived *analyse(const oc_mesh *mesh, oc_worker *worker) {
    oc_shells *shells = OC_NEW_ARRAY(worker, 1, oc_shells);
    if (!shells) return NULL;
    shells->derived.free = free_shells;
    if (mesh->is_cloud)
        seed_every_point(shells, mesh, worker);
    else if (mesh->face_count)
        analyse_surface(shells, mesh, worker);
    if (worker->status == OC_OK) return &shells->derived;
    free_shells(&shells->derived);
    return NULL;
}

const oc_shells *oc_shells_of(const oc_mesh *mesh, oc_worker *worker) {
    return (const oc_shells *)oc_mesh_derived(mesh, OC_DERIVED_SHELLS, analyse, worker);
}

bool oc_body_contains(const oc_body *body, oc_vec p, oc_worker *worker) {
    if (!oc_aabb_contains(body->bounds, p)) return false;
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    if (!solid) return false;
    oc_winding winding = oc_winding_at(body, &solid->closure, p, 0.5, worker);
    return winding.is_on_surface || fabs(winding.number) > 0.5;
}

oc_vec oc_outward_normal(const oc_body *body, uint32_t slot, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec normal = oc_triangle_normal(&t);
    return solid && solid->flags[oc_face_number(body->mesh, slot)] & OC_FACES_INWARD
               ? oc_negate(normal)
               : normal;
}
