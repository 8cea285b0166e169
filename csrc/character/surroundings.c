#include "character/surroundings.h"

#include "traversal/one_tree.h"

/* A sweep may take a shape deeper into a face by this part of its radius without a hit. That is
 * far over the rounding of a slide along the face, and 1/32 of the depth that is still free. */
#define DEEPENING 0x1p-26

OC_INLINE void read_face(oc_near_face *face, const oc_surroundings *around, const oc_body *body,
                         uint32_t slot) {
    oc_triangle t = oc_body_triangle(body, slot);
    oc_obstacle_from(&face->obstacle, &t, around->origin);
    face->id = oc_body_face(body, slot);
    face->body = body;
}

static void walk_near(const oc_surroundings *around, oc_segment axis, oc_stream_walk *walk) {
    walk->segment =
        (oc_segment){oc_add(around->origin, axis.start), oc_add(around->origin, axis.end)};
    walk->visitor.limit += around->rounding;
    oc_walk_near_in_group(around->group, &walk, 1);
}

typedef struct {
    oc_stream_walk walk;
    oc_surroundings *around;
} listing;

/* The gap along any direction is a lower bound of the distance, so `away` need not be accurate.
 * The margin covers the face's rounding 64 times: a sweep may thicken a shape by 32 of those. */
static bool list_face(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_surroundings *around = ((listing *)self)->around;
    if (around->count == OC_MOST_LISTED_FACES) {
        around->range = -1;
        return false;
    }
    oc_listed_face *added = &around->listed[around->count++];
    read_face(&added->face, around, body, slot);
    const oc_obstacle *obstacle = &added->face.obstacle;
    const oc_triangle *t = &obstacle->triangle;
    added->nearest =
        oc_nearest_to_segment(t, obstacle->normal, oc_shape_at(around, oc_splat(0), 0).axis);
    oc_vec away = added->away = oc_unit(added->nearest.offset);
    double farthest = oc_max(oc_max(oc_dot(away, t->a), oc_dot(away, t->b)), oc_dot(away, t->c));
    added->gap = oc_min(oc_dot(away, around->axis), 0) - farthest - 64 * obstacle->rounding -
                 around->rounding;
    return true;
}

OC_INLINE double least_distance(const oc_listed_face *listed, oc_vec start) {
    return listed->gap + oc_dot(listed->away, start);
}

void oc_survey(oc_surroundings *around, const oc_group *group, oc_segment axis, double range,
               oc_worker *worker) {
    around->group = group;
    around->worker = worker;
    around->origin = axis.start;
    around->axis = oc_sub(axis.end, axis.start);
    around->rounding =
        32 * OC_ROUNDING * (oc_magnitude(axis.start) + oc_magnitude(axis.end) + range);
    around->range = range;
    around->count = 0;
    listing l = {{.visitor = {list_face, range + around->rounding, worker}}, around};
    walk_near(around, oc_shape_at(around, oc_splat(0), 0).axis, &l.walk);
}

OC_INLINE bool is_listed(const oc_surroundings *around, oc_vec start, double radius) {
    return oc_length(start) + radius <= around->range;
}

typedef struct {
    oc_visitor base;
    const oc_surroundings *around;
    oc_sweep sweep;
    oc_cast_hit *first;
} casting;

OC_INLINE void keep_first_impact(casting *c, const oc_near_face *face) {
    oc_impact impact;
    if (!oc_find_impact(&face->obstacle, &c->sweep, c->base.limit, &impact)) return;
    if (impact.time == c->first->impact.time && oc_face_order(face->id, c->first->face.id) > 0)
        return;
    *c->first = (oc_cast_hit){impact, *face};
    c->base.limit = impact.time;
}

static bool visit_in_the_way(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_near_face face;
    read_face(&face, ((casting *)self)->around, body, slot);
    keep_first_impact((casting *)self, &face);
    return true;
}

bool oc_cast(const oc_surroundings *around, oc_capsule shape, oc_vec move, oc_cast_hit *hit) {
    casting c = {{visit_in_the_way, 1, around->worker}, around, oc_sweep_of(shape, move), hit};
    double radius = c.sweep.shape.radius;
    /* A slide errs by up to 2^-46 of its move, which is more where the move is very long. */
    c.sweep.tolerance =
        oc_max(DEEPENING * radius, oc_min(c.sweep.tolerance, 0x1p-44 * oc_magnitude(move)));
    hit->impact.time = INFINITY;
    oc_vec start = shape.axis.start, end = oc_add(start, move);
    if (is_listed(around, start, radius) && is_listed(around, end, radius)) {
        double least = radius - c.sweep.tolerance;
        for (const oc_listed_face *f = around->listed; f < around->listed + around->count; f++)
            if (oc_min(least_distance(f, start), least_distance(f, end)) <= least)
                keep_first_impact(&c, &f->face);
    } else {
        oc_capsule in_world = {
            {oc_add(around->origin, shape.axis.start), oc_add(around->origin, shape.axis.end)},
            radius + around->rounding + 4 * OC_ROUNDING * oc_magnitude(shape.axis.start)};
        oc_walk_swept_capsule_in_group(around->group, &in_world, move, &c.base);
    }
    return hit->impact.time <= 1;
}

typedef struct {
    oc_stream_walk walk;
    const oc_surroundings *around;
    oc_capsule shape;
    oc_near_face_visitor *visit;
    void *context;
} near_search;

OC_INLINE void visit_if_near(const near_search *s, const oc_near_face *face) {
    const oc_obstacle *obstacle = &face->obstacle;
    oc_nearest nearest =
        oc_nearest_to_segment(&obstacle->triangle, obstacle->normal, s->shape.axis);
    if (nearest.distance <= s->shape.radius) s->visit(s->context, face, nearest);
}

static bool visit_maybe_near(oc_visitor *self, const oc_body *body, uint32_t slot) {
    oc_near_face face;
    read_face(&face, ((near_search *)self)->around, body, slot);
    visit_if_near((near_search *)self, &face);
    return true;
}

void oc_visit_near_faces(const oc_surroundings *around, oc_capsule shape,
                         oc_near_face_visitor *visit, void *context) {
    near_search s = {{.visitor = {visit_maybe_near, shape.radius, around->worker}},
                     around,
                     shape,
                     visit,
                     context};
    if (!is_listed(around, shape.axis.start, shape.radius)) {
        walk_near(around, shape.axis, &s.walk);
        return;
    }
    bool is_first_axis =
        oc_magnitude(shape.axis.start) == 0 && oc_equal(shape.axis.end, around->axis);
    for (const oc_listed_face *f = around->listed; f < around->listed + around->count; f++) {
        if (is_first_axis && f->nearest.distance <= shape.radius)
            visit(context, &f->face, f->nearest);
        else if (!is_first_axis && least_distance(f, shape.axis.start) <= shape.radius)
            visit_if_near(&s, &f->face);
    }
}
