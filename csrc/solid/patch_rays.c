#include "solid/patch_rays.h"

#include "traversal/one_tree.h"

#define CROSSINGS_PER_FACE 256
#define SPARE_CROSSINGS 1000000

const oc_vec oc_ray_directions[OC_RAY_DIRECTION_COUNT] = {
    {0.8713, 0.3941, 0.2926},  {-0.3347, -0.9121, 0.2368}, {-0.4219, 0.3173, -0.8493},
    {-0.7907, 0.2719, 0.5485}, {0.4637, -0.5501, -0.6945}, {0.1873, 0.9323, -0.3094}};

typedef struct {
    oc_visitor base;
    oc_patch_rays *rays;
    uint32_t first, end;
    const int *weights;
    oc_ray ray;
    int64_t winding;
    bool meets_edge;
} crossing_count;

static bool count_crossing(oc_visitor *self, const oc_body *body, uint32_t slot) {
    crossing_count *c = (crossing_count *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_crossing crossing;
    if (!oc_ray_crosses(&c->ray, &t, OC_SIDE_DOUBLE, &crossing)) return true;
    c->rays->crossings_left--;

    const oc_patches *p = c->rays->patches;
    uint32_t face = oc_face_number(body->mesh, slot);
    const oc_patch *patch = oc_patch_of(p, face);
    if (oc_is_repeat(p->topology, face) || patch->group < c->first || patch->group >= c->end)
        return true;
    int weight = c->weights ? c->weights[p->patch_of[face]] : patch->weight;
    c->winding += crossing.from_front != p->is_reversed[face] ? -weight : weight;
    c->meets_edge |= crossing.on_edge;
    return true;
}

/* The first number that two rays agree on. */
static int64_t winding_at(crossing_count *c, oc_vec p) {
    int64_t found[OC_RAY_DIRECTION_COUNT];
    int count = 0;
    for (int i = 0; i < OC_RAY_DIRECTION_COUNT; i++) {
        c->ray = oc_ray_along(p, oc_ray_directions[i]);
        c->winding = 0;
        c->meets_edge = false;
        oc_walk_ray(&c->rays->body, &c->ray, 0, &c->base);
        if (c->meets_edge) continue;
        for (int j = 0; j < count; j++)
            if (found[j] == c->winding) return c->winding;
        found[count++] = c->winding;
    }
    return c->winding;
}

int64_t oc_crossing_budget(const oc_mesh *mesh) {
    return SPARE_CROSSINGS + CROSSINGS_PER_FACE * (int64_t)mesh->face_count;
}

oc_patch_rays oc_patch_rays_start(const oc_patches *patches, oc_worker *worker) {
    const oc_mesh *mesh = patches->topology->mesh;
    oc_patch_rays rays = {
        .patches = patches, .crossings_left = oc_crossing_budget(mesh), .worker = worker};
    oc_body_place(&rays.body, mesh, &OC_IDENTITY, 0);
    return rays;
}

oc_side_windings oc_windings_beside(oc_patch_rays *rays, oc_patch_sample sample, double step,
                                    uint32_t first, uint32_t end, const int *weights) {
    crossing_count c = {.base = {count_crossing, INFINITY, rays->worker},
                        .rays = rays,
                        .first = first,
                        .end = end,
                        .weights = weights};
    int64_t front = winding_at(&c, oc_along(sample.point, sample.normal, step));
    return (oc_side_windings){front, winding_at(&c, oc_along(sample.point, sample.normal, -step))};
}
