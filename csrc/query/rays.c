#include "query/rays.h"

#include "query/first_crossing.h"

typedef struct {
    oc_visitor base;
    const oc_ray_query *query;
    oc_ray ray;
    double length; /* of the ray's direction */
    oc_face_crossing first;
    oc_list *all;
} cast;

/* With the ray, which comparisons need. */
typedef struct {
    oc_face_crossing found;
    const oc_ray *ray;
} listed_crossing;

OC_INLINE bool crosses(const cast *c, const oc_body *body, uint32_t slot, oc_face_crossing *found) {
    found->triangle = oc_body_triangle(body, slot);
    found->id = oc_body_face(body, slot);
    if (!oc_ray_crosses(&c->ray, &found->triangle, c->query->side, &found->crossing)) return false;
    double distance = found->crossing.t * c->length;
    return c->query->near <= distance && distance <= c->query->far;
}

/* Returns false if the visitor ended the walk. */
OC_INLINE bool run(cast *c, const oc_group *group, const oc_ray_query *query,
                   bool (*visit)(oc_visitor *, const oc_body *, uint32_t), oc_worker *worker) {
    c->query = query;
    c->ray = oc_ray_along(query->origin, query->direction);
    c->length = oc_length(c->ray.direction);
    c->first.id = OC_NO_FACE;
    c->base = (oc_visitor){visit, query->far / c->length * OC_CROSSING_MARGIN, worker};
    double first_t = query->near > 0 ? query->near / (c->length * OC_CROSSING_MARGIN) : 0;
    return oc_walk_ray_in_group(group, &c->ray, first_t, &c->base);
}

OC_INLINE oc_ray_hit hit_at(const cast *c, const oc_face_crossing *found) {
    return (oc_ray_hit){.hit = true,
                        .distance = found->crossing.t * c->length + 0.0,
                        .point = oc_along(c->ray.origin, c->ray.direction, found->crossing.t),
                        .normal = oc_triangle_normal(&found->triangle),
                        .id = found->id};
}

static bool keep_first(oc_visitor *self, const oc_body *body, uint32_t slot) {
    cast *c = (cast *)self;
    oc_face_crossing found;
    if (crosses(c, body, slot, &found)) oc_keep_first_crossing(&c->first, &found, &c->ray, self);
    return true;
}

oc_ray_hit oc_raycast(const oc_group *group, const oc_ray_query *query, oc_worker *worker) {
    cast c;
    run(&c, group, query, keep_first, worker);
    if (c.first.id.face >= 0) return hit_at(&c, &c.first);
    return (oc_ray_hit){false, INFINITY, oc_splat(NAN), oc_splat(NAN), OC_NO_FACE, 0};
}

static bool stop_at_any(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_face_crossing found;
    return !crosses((cast *)self, body, slot, &found);
}

bool oc_raycast_any(const oc_group *group, const oc_ray_query *query, oc_worker *worker) {
    cast c;
    return !run(&c, group, query, stop_at_any, worker);
}

static bool keep_all(oc_visitor *self, const oc_body *body, uint32_t slot) {
    cast *c = (cast *)self;
    oc_face_crossing found;
    if (!crosses(c, body, slot, &found)) return true;
    listed_crossing *listed = OC_APPEND(self->worker, c->all, listed_crossing);
    if (listed) *listed = (listed_crossing){found, &c->ray};
    return listed;
}

static int compare_listed(const void *first, const void *second) {
    const listed_crossing *a = first, *b = second;
    return oc_face_crossing_order(a->ray, &a->found, &b->found);
}

static bool is_same_point(const oc_ray *ray, const oc_face_crossing *a, const oc_face_crossing *b) {
    return a->id.object == b->id.object &&
           oc_crossing_order(ray, &a->triangle, a->crossing.t, &b->triangle, b->crossing.t) == 0;
}

void oc_raycast_all(const oc_group *group, const oc_ray_query *query, int64_t ray, oc_list *rows,
                    oc_list *scratch, oc_worker *worker) {
    cast c;
    c.all = scratch;
    scratch->count = 0;
    if (!run(&c, group, query, keep_all, worker)) return;
    oc_list_sort(scratch, 0, sizeof(listed_crossing), compare_listed);

    const oc_face_crossing *last_on_rim = NULL;
    double distance = 0;
    for (size_t i = 0; i < scratch->count; i++) {
        const oc_face_crossing *found = &((listed_crossing *)scratch->items)[i].found;
        if (found->crossing.on_rim) {
            if (last_on_rim && is_same_point(&c.ray, last_on_rim, found)) continue;
            last_on_rim = found;
        }
        oc_ray_hit *row = OC_APPEND(worker, rows, oc_ray_hit);
        if (!row) return;
        *row = hit_at(&c, found);
        row->ray = ray;
        /* The order is exact, and rounded distances must not contradict it. */
        row->distance = distance = oc_max(row->distance, distance);
    }
}
