#include "query/points.h"

#include "geometry/nearest.h"
#include "scene/repeats.h"
#include "solid/shells.h"

typedef struct {
    oc_stream_walk walk;
    oc_closest *best;
} search;

static bool keep_closest(oc_visitor *self, const oc_body *body, uint32_t slot) {
    search *s = (search *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_nearest nearest = oc_nearest_to_point(&t, oc_triangle_normal(&t), s->walk.segment.start);
    oc_face_id id = oc_body_face(body, slot);
    if (nearest.distance > self->limit) return true;
    if (nearest.distance == s->best->distance && oc_face_order(s->best->id, id) < 0) return true;
    s->best->distance = self->limit = nearest.distance;
    s->best->point = nearest.point;
    s->best->id = id;
    s->best->slot = slot;
    return true;
}

OC_INLINE oc_stream_walk *start_search(search *s, const oc_point_query *query, oc_closest *best,
                                       oc_worker *worker) {
    static const oc_closest miss = {INFINITY, {NAN, NAN, NAN}, {-1, -1}, 0};
    *(s->best = best) = miss;
    s->walk.visitor = (oc_visitor){keep_closest, query->max_distance, worker};
    s->walk.segment.start = s->walk.segment.end = query->point;
    s->walk.has_ended = false;
    return &s->walk;
}

void oc_closest_points(const oc_group *group, const oc_point_query *queries, size_t count,
                       oc_closest *closest, oc_worker *worker) {
    if (count == 0) return;
    if (!oc_group_has_tree(group) && group->count == 1 && group->bodies->mesh->is_cloud) {
        for (size_t i = 0; i < count; i++)
            closest[i] = oc_closest_on_body(group->bodies, queries[i], worker);
        return;
    }
    search searches[OC_STREAM_SIZE];
    oc_stream_walk *walks[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++)
        walks[i] = start_search(&searches[i], &queries[i], &closest[i], worker);
    oc_walk_near_in_group(group, walks, count);
}

oc_closest oc_closest_on_body(const oc_body *body, oc_point_query query, oc_worker *worker) {
    search s;
    oc_closest closest;
    start_search(&s, &query, &closest, worker);
    oc_body room;
    oc_walk_near(oc_without_repeats(body, &room, worker), s.walk.segment, &s.walk.visitor);
    return closest;
}

bool oc_group_has_solid(const oc_group *group, oc_worker *worker) {
    oc_body_cursor cursor = {0};
    for (const oc_body *body; (body = oc_next_body(group, &cursor)) && oc_worker_step(worker, 1);)
        if (oc_solid_of(body->mesh, worker)) return true;
    return false;
}

typedef struct {
    oc_visitor base;
    oc_vec p;
} enclosure;

static bool stop_if_inside(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)slot;
    return !oc_body_contains(body, ((enclosure *)self)->p, self->worker);
}

bool oc_group_contains(const oc_group *group, oc_vec p, oc_worker *worker) {
    enclosure e = {{stop_if_inside, 0, worker}, p};
    return !oc_walk_bodies_near(group, (oc_aabb){p, p}, &e.base);
}
