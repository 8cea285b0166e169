/* Components are taken largest first. One that lies within a body so far, and is wound against it,
 * is a cavity of that body, or of the smallest such. Any other is a body, as is whatever is left
 * when the budget of rays is spent. */
#include "solid/bodies.h"

#include "base/sort.h"
#include "geometry/triangle_intersection.h"
#include "mesh/submesh.h"
#include "solid/caps.h"
#include "solid/components.h"
#include "solid/patch_rays.h"
#include "traversal/one_tree.h"
#include "traversal/two_trees.h"

#define SAMPLES 16 /* faces of one component */
#define NONE UINT32_MAX

typedef struct {
    uint32_t owner;      /* the component that is the outside of its body; NONE until it is taken */
    uint32_t first_slot; /* of its faces, which `next_slot` chains */
    uint32_t face_count;
    int64_t winding; /* of its body, around the start of the ray in hand */
    bool has_cavity;
} shell;

typedef struct {
    oc_visitor base;
    oc_components components;
    oc_body body;
    shell *shells; /* by component */
    uint32_t *next_slot;

    oc_ray ray;
    oc_list crossed; /* the owners of the faces that it has crossed */
    bool meets_edge;
    int64_t crossings_left;
} nesting;

static uint32_t component_in(const nesting *n, uint32_t slot) {
    return n->components.component_of[oc_face_number(n->body.mesh, slot)];
}

static bool encloses_space(const nesting *n, const oc_component *c) {
    return oc_length(c->vector_area) < OC_SOLID_HOLE_AREA * c->area &&
           2 * fabs(c->volume) > n->components.resolution * c->area;
}

static bool count_crossing(oc_visitor *self, const oc_body *body, uint32_t slot) {
    nesting *n = (nesting *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_crossing crossing;
    if (!oc_ray_crosses(&n->ray, &t, OC_SIDE_DOUBLE, &crossing) || crossing.t > self->limit)
        return true;
    n->crossings_left--;
    uint32_t owner = n->shells[component_in(n, slot)].owner;
    uint32_t *added = owner == NONE ? NULL : OC_APPEND(self->worker, &n->crossed, uint32_t);
    if (!added) return true;
    *added = owner;
    n->shells[owner].winding += crossing.from_front ? -1 : 1;
    n->meets_edge |= crossing.on_edge;
    return true;
}

/* Just in front of a face (1) or behind it (-1). */
static oc_vec point_beside(const nesting *n, uint32_t slot, int side) {
    oc_triangle t = oc_body_triangle(&n->body, slot);
    return oc_along(oc_triangle_centroid(&t), oc_triangle_normal(&t),
                    side * n->components.resolution);
}

/* Sets the winding number at `p` of each body that lies wholly within `radius` of it. */
static void wind_around(nesting *n, oc_vec p, double radius) {
    n->base.limit = 2 * radius; /* the directions are only about 1 long */
    n->meets_edge = true;
    for (int i = 0; n->meets_edge && i < OC_RAY_DIRECTION_COUNT; i++) {
        for (const uint32_t *owners = n->crossed.items; n->crossed.count;)
            n->shells[owners[--n->crossed.count]].winding = 0;
        n->ray = oc_ray_along(p, oc_ray_directions[i]);
        n->meets_edge = false;
        oc_walk_ray(&n->body, &n->ray, 0, &n->base);
    }
}

/* The smallest body around the last ray's start whose volume has the given sign. */
static uint32_t smallest_around(const nesting *n, int sign) {
    const oc_component *c = n->components.component;
    const uint32_t *owners = n->crossed.items;
    uint32_t best = NONE;
    for (size_t i = 0; i < n->crossed.count; i++) {
        uint32_t owner = owners[i];
        double size = sign * c[owner].volume,
               least = best == NONE ? INFINITY : fabs(c[best].volume);
        if (size > 0 && sign * n->shells[owner].winding > 0 &&
            (size < least || (size == least && owner < best)))
            best = owner;
    }
    return best;
}

/* Faces are counted in the caller's order, so that the samples do not depend on the tree. */
static bool lies_within(nesting *n, const shell *s, uint32_t owner, int sign) {
    oc_aabb bounds = n->components.component[owner].bounds;
    uint32_t stride = 1 + s->face_count / SAMPLES, place = 0;
    for (uint32_t slot = s->first_slot; slot != NONE; slot = n->next_slot[slot]) {
        if (!oc_worker_step(n->base.worker, 1)) return false;
        if (place++ % stride) continue;
        oc_vec p = point_beside(n, slot, sign);
        if (!oc_aabb_contains(bounds, p)) return false;
        wind_around(n, p, oc_aabb_diagonal(bounds));
        if (sign * n->shells[owner].winding <= 0) return false;
    }
    return true;
}

/* The wall around a cavity is looked for first, since another body may fill the cavity exactly.
 * Failing that, the component may be the back of a body that is given both ways round. */
static uint32_t owner_of(nesting *n, uint32_t index) {
    const shell *s = &n->shells[index];
    int sign = n->components.component[index].volume < 0 ? 1 : -1; /* of a body that could own it */
    for (int i = 0; i < 2 && n->crossings_left > 0; i++) {
        wind_around(n, point_beside(n, s->first_slot, i == 0 ? -sign : sign), INFINITY);
        uint32_t owner = smallest_around(n, sign);
        if (owner != NONE && lies_within(n, s, owner, sign)) return owner;
    }
    return index;
}

typedef struct {
    double size;
    uint32_t index;
} ranked;

static int compare_ranks(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    return a->size != b->size ? OC_COMPARE(b->size, a->size) : OC_COMPARE(a->index, b->index);
}

static void chain_faces(nesting *n, oc_worker *worker) {
    const oc_mesh *mesh = n->body.mesh;
    uint32_t *slot_of = OC_NEW_ARRAY(worker, mesh->face_count, uint32_t);
    n->next_slot = OC_NEW_ARRAY(worker, mesh->face_count, uint32_t);
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++)
        slot_of[oc_face_number(mesh, slot)] = slot;
    for (size_t face = mesh->face_count; face-- > 0 && oc_worker_step(worker, 1);) {
        oc_triangle t = oc_mesh_triangle(mesh, slot_of[face]);
        if (oc_magnitude(oc_triangle_normal(&t)) == 0) continue; /* it has no sides */
        shell *s = &n->shells[n->components.component_of[face]];
        n->next_slot[slot_of[face]] = s->first_slot;
        s->first_slot = slot_of[face];
        s->face_count++;
    }
    oc_free(slot_of);
}

/* Tells whether there are any. */
static bool find_cavities(nesting *n, oc_worker *worker) {
    oc_component *c = n->components.component;
    oc_list ranks = {0};
    bool has_inward = false, has_outward = false, has_cavity = false;
    for (uint32_t i = 0; i < n->components.count && oc_worker_step(worker, 1); i++) {
        n->shells[i] = (shell){.owner = NONE, .first_slot = NONE};
        ranked *added = encloses_space(n, &c[i]) ? OC_APPEND(worker, &ranks, ranked) : NULL;
        if (!added) continue;
        *added = (ranked){fabs(c[i].volume), i};
        *(c[i].volume < 0 ? &has_inward : &has_outward) = true;
    }
    if (!has_inward || !has_outward) ranks.count = 0;
    if (ranks.count) chain_faces(n, worker);
    oc_list_sort(&ranks, 0, sizeof(ranked), compare_ranks, worker);
    for (size_t place = 0; place < ranks.count && oc_worker_step(worker, 64); place++) {
        uint32_t i = ((const ranked *)ranks.items)[place].index;
        if (n->shells[i].face_count == 0) continue;
        uint32_t owner = n->shells[i].owner = owner_of(n, i);
        if (owner == i) continue;
        has_cavity = n->shells[owner].has_cavity = true;
        /* Within a body that is inside out, a cavity is wound like any sound body. */
        c[owner].is_doubtful |=
            c[i].is_doubtful || c[i].is_open || c[owner].is_open || c[owner].volume < 0;
    }
    oc_list_free(&ranks);
    return has_cavity;
}

typedef struct {
    oc_pair_visitor base;
    nesting *nesting;
    const oc_mesh *meshes[2]; /* of the cavities, and of the outsides of their bodies */
    const uint32_t *slots[2]; /* in the whole mesh, by their faces */
} breach_search;

static bool doubt_if_meeting(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    const breach_search *b = (breach_search *)self;
    nesting *n = b->nesting;
    uint32_t cavity = component_in(n, b->slots[0][oc_face_number(b->meshes[0], slot_a)]);
    uint32_t outside = component_in(n, b->slots[1][oc_face_number(b->meshes[1], slot_b)]);
    bool *is_doubtful = &n->components.component[outside].is_doubtful;
    if (n->shells[cavity].owner != outside || *is_doubtful) return true;
    oc_triangle s = oc_mesh_triangle(b->meshes[0], slot_a);
    oc_triangle t = oc_mesh_triangle(b->meshes[1], slot_b);
    *is_doubtful = oc_triangles_intersect(&s, &t);
    return true;
}

/* Samples can miss where a supposed cavity breaks through its wall, so that is tested exactly. */
static void doubt_breaches(nesting *n, oc_worker *worker) {
    const oc_mesh *mesh = n->body.mesh;
    oc_list slots[2] = {{0}};
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++) {
        uint32_t i = component_in(n, slot), owner = n->shells[i].owner;
        if (owner == NONE || !n->shells[owner].has_cavity) continue;
        uint32_t *added = OC_APPEND(worker, &slots[owner == i], uint32_t);
        if (added) *added = slot;
    }
    oc_mesh *meshes[2] = {NULL, NULL};
    oc_body bodies[2];
    for (int i = 0; i < 2 && worker->status == OC_OK; i++) {
        meshes[i] = oc_submesh(mesh, slots[i].items, slots[i].count, worker);
        if (meshes[i]) oc_body_place(&bodies[i], meshes[i], &OC_IDENTITY, 0);
    }
    breach_search search = {
        {doubt_if_meeting, 0, worker}, n, {meshes[0], meshes[1]}, {slots[0].items, slots[1].items}};
    if (meshes[1]) oc_walk_pair(&bodies[0], &bodies[1], &search.base);
    for (int i = 0; i < 2; i++) {
        oc_mesh_free(meshes[i]);
        oc_list_free(&slots[i]);
    }
}

bool oc_find_bodies(const oc_mesh *mesh, int64_t *body_of, uint8_t *is_doubtful,
                    oc_worker *worker) {
    if (mesh->face_count == 0) return true;
    nesting n = {.base = {count_crossing, INFINITY, worker},
                 .crossings_left = oc_crossing_budget(mesh)};
    oc_body_place(&n.body, mesh, &OC_IDENTITY, 0);
    oc_components_find(&n.components, mesh, worker);
    n.shells = OC_NEW_ARRAY(worker, n.components.count, shell);
    if (find_cavities(&n, worker)) doubt_breaches(&n, worker);

    uint32_t *numbers = OC_NEW_ARRAY(worker, n.components.count, uint32_t); /* plus one */
    uint32_t count = 0;
    for (size_t face = 0; face < mesh->face_count && oc_worker_step(worker, 1); face++) {
        uint32_t i = n.components.component_of[face];
        if (n.shells[i].owner != NONE) i = n.shells[i].owner;
        if (numbers[i] == 0) numbers[i] = ++count;
        body_of[face] = numbers[i] - 1;
        is_doubtful[face] = n.components.component[i].is_doubtful;
    }
    oc_free(numbers);
    oc_free(n.shells);
    oc_free(n.next_slot);
    oc_list_free(&n.crossed);
    oc_components_free(&n.components);
    return worker->status == OC_OK;
}
