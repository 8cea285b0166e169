#include "query/rays.h"

#include "base/sort.h"
#include "query/first_crossing.h"

typedef struct {
    oc_stream_walk walk;
    const oc_ray_query *query;
    double length; /* of the ray's direction */
    oc_face_crossing first;
    oc_list *all;
} cast;

/* A crossing with the walk that found it, since comparing two needs the ray. */
typedef struct {
    oc_face_crossing found;
    const oc_stream_walk *walk;
} listed_crossing;

OC_INLINE bool crosses(const cast *c, const oc_body *body, uint32_t slot, oc_face_crossing *found) {
    found->triangle = oc_body_triangle(body, slot);
    found->id = oc_body_face(body, slot);
    if (!oc_ray_crosses(&c->walk.ray, &found->triangle, c->query->side, &found->crossing))
        return false;
    double distance = found->crossing.t * c->length;
    return c->query->near <= distance && distance <= c->query->far;
}

OC_INLINE void run(cast *casts, const oc_group *group, const oc_ray_query *queries, size_t count,
                   bool (*visit)(oc_visitor *, const oc_body *, uint32_t), oc_worker *worker) {
    oc_stream_walk *walks[OC_STREAM_SIZE];
    if (count == 0) return;
    for (size_t i = 0; i < count; i++) {
        cast *c = &casts[i];
        const oc_ray_query *query = c->query = &queries[i];
        c->walk.ray = oc_ray_along(query->origin, query->direction);
        c->length = oc_length(c->walk.ray.direction);
        c->first.id = OC_NO_FACE;
        c->walk.visitor = (oc_visitor){visit, query->far / c->length * OC_CROSSING_MARGIN, worker};
        c->walk.first_t = query->near > 0 ? query->near / (c->length * OC_CROSSING_MARGIN) : 0;
        c->walk.has_ended = false;
        walks[i] = &c->walk;
    }
    oc_walk_rays_in_group(group, walks, count);
}

OC_INLINE void describe_hit(oc_ray_hit *hit, const cast *c, const oc_face_crossing *found) {
    hit->hit = true;
    hit->distance = found->crossing.t * c->length + 0.0;
    hit->point = oc_along(c->walk.ray.origin, c->walk.ray.direction, found->crossing.t);
    hit->normal = oc_triangle_normal(&found->triangle);
    hit->id = found->id;
}

static bool keep_first(oc_visitor *self, const oc_body *body, uint32_t slot) {
    cast *c = (cast *)self;
    oc_face_crossing found;
    if (crosses(c, body, slot, &found))
        oc_keep_first_crossing(&c->first, &found, &c->walk.ray, self);
    return true;
}

void oc_raycast(const oc_group *group, const oc_ray_query *queries, size_t count, oc_ray_hit *hits,
                oc_worker *worker) {
    static const oc_ray_hit miss = {false, INFINITY, {NAN, NAN, NAN}, {NAN, NAN, NAN}, {-1, -1}, 0};
    cast casts[OC_STREAM_SIZE];
    run(casts, group, queries, count, keep_first, worker);
    size_t hitting[OC_STREAM_SIZE], hit_count = 0;
    for (size_t i = 0; i < count; i++) {
        hits[i] = miss;
        hitting[hit_count] = i;
        hit_count += casts[i].first.id.face >= 0;
    }
    for (const size_t *i = hitting; i < hitting + hit_count; i++)
        describe_hit(&hits[*i], &casts[*i], &casts[*i].first);
}

static bool stop_at_any(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_face_crossing found;
    return !crosses((cast *)self, body, slot, &found);
}

void oc_raycast_any(const oc_group *group, const oc_ray_query *queries, size_t count, bool *hits,
                    oc_worker *worker) {
    cast casts[OC_STREAM_SIZE];
    run(casts, group, queries, count, stop_at_any, worker);
    for (size_t i = 0; i < count; i++)
        hits[i] = casts[i].walk.has_ended;
}

static bool keep_all(oc_visitor *self, const oc_body *body, uint32_t slot) {
    cast *c = (cast *)self;
    oc_face_crossing found;
    if (!crosses(c, body, slot, &found)) return true;
    listed_crossing *listed = OC_APPEND(self->worker, c->all, listed_crossing);
    if (listed) *listed = (listed_crossing){found, &c->walk};
    return listed;
}

static int compare_listed(const void *first, const void *second) {
    const listed_crossing *a = first, *b = second;
    /* Exact comparisons can be so slow that even a short sort must be open to cancellation. */
    if (!oc_worker_step(a->walk->visitor.worker, 4)) return 0;
    return oc_face_crossing_order(&a->walk->ray, &a->found, &b->found);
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
    run(&c, group, query, 1, keep_all, worker);
    if (worker->status != OC_OK) return;
    oc_list_sort(scratch, 0, sizeof(listed_crossing), compare_listed, worker);

    const oc_face_crossing *last_on_edge = NULL;
    double distance = 0;
    for (size_t i = 0; i < scratch->count && oc_worker_step(worker, 4); i++) {
        const oc_face_crossing *found = &((listed_crossing *)scratch->items)[i].found;
        if (found->crossing.on_edge) {
            if (last_on_edge && is_same_point(&c.walk.ray, last_on_edge, found)) continue;
            last_on_edge = found;
        }
        oc_ray_hit *row = OC_APPEND(worker, rows, oc_ray_hit);
        if (!row) return;
        describe_hit(row, &c, found);
        row->ray = ray;
        /* The order is exact, and rounded distances must not contradict it. */
        row->distance = distance = oc_max(row->distance, distance);
    }
}
