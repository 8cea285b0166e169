/* Each face gets a weight in the winding number, such that repeats, twins, inner walls and reversed
 * faces change nothing. Then the holes that are left decide whether the mesh is solid. */
#include "solid/shells.h"

#include "solid/caps.h"
#include "solid/complexes.h"
#include "solid/nesting.h"
#include "solid/sides.h"

static bool find_seeds(oc_shells *shells, const oc_topology *t, oc_worker *worker) {
    oc_link *pieces = oc_union_find_create(t->mesh->vertex_count, worker);
    bool *is_used = OC_NEW_ARRAY(worker, t->mesh->vertex_count, bool);
    for (size_t face = 0; face < t->mesh->face_count && oc_worker_step(worker, 1); face++) {
        for (int corner = 0; corner < 3; corner++) {
            int32_t vertex = t->same_as[t->faces[face].vertex[corner]];
            is_used[vertex] = true;
            oc_union_find_join(pieces, (uint32_t)t->same_as[t->faces[face].vertex[0]],
                               (uint32_t)vertex, false);
        }
    }
    oc_list seeds = {0};
    for (uint32_t vertex = 0; vertex < t->mesh->vertex_count && oc_worker_step(worker, 1);
         vertex++) {
        if (!is_used[vertex] || pieces[vertex].parent != vertex) continue;
        int32_t *seed = OC_APPEND(worker, &seeds, int32_t);
        if (seed) *seed = (int32_t)vertex;
    }
    shells->seeds = seeds.items;
    shells->seed_count = seeds.count;
    oc_free(pieces);
    oc_free(is_used);
    return worker->status == OC_OK;
}

static bool weigh_faces(oc_shells *shells, oc_patches *p, oc_patch_rays *rays) {
    oc_worker *worker = rays->worker;
    size_t count = p->topology->mesh->face_count;
    int8_t *weights = shells->closure.weights = OC_NEW_ARRAY(worker, count, int8_t);
    shells->flags = OC_NEW_ARRAY(worker, count, uint8_t);
    if ((p->count > 1 || p->patch->has_fold) && oc_weigh_complexes(p, rays))
        oc_weigh_nested_shells(p, rays, weights);
    oc_weigh_faces(p, weights, worker);
    for (uint32_t face = 0; face < count && oc_worker_step(worker, 1); face++) {
        bool is_redundant = oc_is_repeat(p->topology, face) || oc_patch_of(p, face)->is_covered;
        shells->flags[face] =
            (uint8_t)((p->is_reversed[face] ? OC_REVERSED : 0) | (is_redundant ? OC_REDUNDANT : 0));
    }
    return worker->status == OC_OK;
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

/* A face with no inside next to it counts as a hole of its own size. */
static void judge(oc_shells *shells, oc_patch_rays *rays, oc_caps *caps) {
    const oc_patches *p = rays->patches;
    const oc_topology *t = p->topology;
    if (!oc_cap_holes(caps, t->mesh, oc_topology_edges(t), shells->closure.weights, rays->worker))
        return;
    double area = 0;
    for (size_t i = 0; i < p->count; i++)
        area += p->patch[i].weight ? p->patch[i].area : 0;
    bool is_declared_solid = t->mesh->solidity == OC_ALWAYS_SOLID;
    if (!is_declared_solid && !(caps->hole_area < OC_SOLID_HOLE_AREA * area)) return;
    if (!close_solid(&shells->closure, t, caps, rays->worker)) return;

    oc_sides sides = oc_find_sides(rays, &shells->closure, shells->flags);
    double loose_area = sides.loose_area;
    shells->has_foil = sides.has_foil;
    bool encloses_all = area > 0 && loose_area == 0;
    shells->is_closed = encloses_all && caps->fans.count == 0;
    shells->is_sealed = encloses_all && caps->fan_area <= t->resolution * caps->perimeter / 2;
    shells->is_solid = is_declared_solid ||
                       (t->mesh->solidity == OC_SOLID_IF_CLOSED &&
                        caps->hole_area + loose_area < OC_SOLID_HOLE_AREA * (area + loose_area));
}

static void free_shells(oc_derived *derived) {
    oc_shells *shells = (oc_shells *)derived;
    oc_free(shells->seeds);
    oc_closure_free(&shells->closure);
    oc_free(shells->flags);
    oc_free(shells);
}

static oc_derived *analyse(const oc_mesh *mesh, oc_worker *worker) {
    oc_shells *shells = OC_NEW_ARRAY(worker, 1, oc_shells);
    if (!shells) return NULL;
    shells->derived.free = free_shells;
    if (mesh->face_count == 0) return &shells->derived;

    oc_topology topology;
    oc_patches patches = {0};
    oc_caps caps = {0};
    if (oc_topology_build(&topology, mesh, worker) && find_seeds(shells, &topology, worker) &&
        oc_patches_build(&patches, &topology, worker)) {
        oc_patch_rays rays = oc_patch_rays_start(&patches, worker);
        if (weigh_faces(shells, &patches, &rays)) judge(shells, &rays, &caps);
    }
    oc_caps_free(&caps);
    oc_patches_free(&patches);
    oc_topology_free(&topology);
    if (worker->status == OC_OK) return &shells->derived;
    free_shells(&shells->derived);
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

oc_vec oc_outward_normal(const oc_body *body, uint32_t slot, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(body->mesh, worker);
    oc_triangle t = oc_body_triangle(body, slot);
    oc_vec normal = oc_triangle_normal(&t);
    return solid && solid->flags[oc_face_number(body->mesh, slot)] & OC_FACES_INWARD
               ? oc_negate(normal)
               : normal;
}
