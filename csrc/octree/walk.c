/* Takes shapes into a tree's frame, with a bound on the error, and runs the kernels on them. A
 * shape that float32 cannot place there becomes one that covers the whole frame: slow, but right.
 */
#include "octree/walk.h"

/* How far from a frame's origin a shape may be, if its square is to stay in range. */
#define FRAME_LIMIT 0x1p28

/* Fewer probes than this go faster one by one. */
#define FEWEST_IN_FLIGHT 8

/* A pad that covers any tree. */
#define WHOLE_FRAME 4.0f

OC_INLINE bool can_fly(const oc_body *body, unsigned count) {
    return count >= FEWEST_IN_FLIGHT && body->view.tree->depth <= OC_FLIGHT_DEPTH;
}

OC_INLINE double pad_at(const oc_view *view, double magnitude) {
    return view->slack + (view->drift + OC_FLOAT_ERROR) * magnitude + OC_FLOAT_FLOOR;
}

/* Unlike the largest coordinate, this keeps a NaN. */
OC_INLINE double coordinate_sum(oc_vec v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

/* Fills the probe and the walk's limit. Returns false if the ray passes the whole frame by. */
OC_INLINE bool aim_ray(const oc_view *view, const oc_ray *ray, double first_t, oc_walk *walk,
                       oc_ray_probe *probe) {
    oc_vec origin = oc_view_point(view, ray->origin);
    oc_vec direction = oc_apply(&view->to_frame, ray->direction);
    int axis = oc_dominant_axis(direction);
    double speed = oc_magnitude(direction);
    direction = oc_scale(direction, 1 / speed);

    /* The ray is restarted close to the frame, where float32 resolves it best. */
    double progress = oc_on_axis(origin, axis) * oc_on_axis(direction, axis);
    double skipped = oc_max(-1.5 - progress, first_t * speed);
    double slack = 2 * view->drift * (coordinate_sum(origin) + coordinate_sum(direction) * skipped);
    origin = oc_along(origin, direction, skipped);
    if (!(view->slack + slack < 0.125 && speed > 0x1p-900)) {
        *probe = (oc_ray_probe){.direction = {1, 0, 0}, .pad = WHOLE_FRAME};
        walk->limit_scale = 0, walk->limit_offset = INFINITY;
        return true;
    }
    double magnitude = oc_magnitude(origin);
    if (magnitude > 8) return false;
    oc_to_floats(probe->origin, origin);
    oc_to_floats(probe->direction, direction);
    probe->pad = (float)(pad_at(view, magnitude) + slack);
    probe->dominant_axis = axis;
    walk->limit_scale = speed, walk->limit_offset = slack - skipped;
    return true;
}

static bool cast_ray(const oc_view *view, const oc_body *body, const oc_ray *ray, double first_t,
                     oc_visitor *visitor) {
    oc_walk walk = {.tree = view->tree, .body = body, .visitor = visitor};
    oc_ray_probe probe;
    return !aim_ray(view, ray, first_t, &walk, &probe) || oc_kernels_in_use->ray(&walk, &probe);
}

/* Fills the probe and the walk's limit. Returns false if the whole tree is out of reach. */
OC_INLINE bool aim_near(const oc_view *view, const oc_segment *segment, oc_vec half_size,
                        oc_walk *walk, oc_near_probe *probe) {
    oc_vec start = oc_view_point(view, segment->start), end = start;
    if (!oc_equal(segment->start, segment->end)) end = oc_view_point(view, segment->end);
    double magnitude = oc_max(oc_magnitude(start), oc_magnitude(end)) + oc_magnitude(half_size);
    walk->limit_scale = 1 / view->world_length, walk->limit_offset = 0;
    if (!(coordinate_sum(oc_add(start, end)) + magnitude + view->slack < FRAME_LIMIT &&
          view->drift < 0.125)) {
        *probe = (oc_near_probe){.pad = WHOLE_FRAME};
        oc_box bounds = oc_box_of(segment->start, segment->end);
        return !walk->body || oc_box_gap(walk->body->bounds, bounds) <= 2 * walk->visitor->limit;
    }
    oc_vec reach = oc_add(half_size, oc_splat(pad_at(view, magnitude)));
    oc_to_floats(probe->start, start);
    oc_to_floats(probe->along, oc_sub(end, start));
    probe->pad = (float)(reach.x + reach.y + reach.z);
    oc_to_floats(probe->low, oc_sub(oc_lower(start, end), reach));
    oc_to_floats(probe->high, oc_add(oc_upper(start, end), reach));
    oc_to_floats(probe->stretch, view->stretch);
    probe->least_stretch = (float)oc_min(oc_min(view->stretch.x, view->stretch.y), view->stretch.z);
    return true;
}

static bool walk_aimed(const oc_walk *walk, const oc_near_probe *probe, bool is_point) {
    return (is_point ? oc_kernels_in_use->point : oc_kernels_in_use->segment)(walk, probe);
}

static bool search_near(const oc_view *view, const oc_body *body, oc_segment segment,
                        oc_vec half_size, oc_visitor *visitor) {
    oc_walk walk = {.tree = view->tree, .body = body, .visitor = visitor};
    oc_near_probe probe;
    return !aim_near(view, &segment, half_size, &walk, &probe) ||
           walk_aimed(&walk, &probe, oc_equal(segment.start, segment.end));
}

static bool sweep_in_frame(const oc_view *view, const oc_body *body, const oc_beam *beam,
                           double slack, oc_visitor *visitor) {
    oc_vec reach = oc_add(oc_add(oc_abs(beam->start), beam->start_half_size),
                          oc_add(oc_abs(beam->end), beam->end_half_size));
    oc_walk walk = {view->tree, body, visitor, 1, 0};
    oc_beam_probe probe = {.half_size = {WHOLE_FRAME, WHOLE_FRAME, WHOLE_FRAME}};
    if (coordinate_sum(reach) + view->slack + slack < FRAME_LIMIT && view->drift < 0.125) {
        double pad = pad_at(view, 2 * oc_magnitude(reach)) + slack;
        oc_to_floats(probe.center, beam->start);
        oc_to_floats(probe.move, oc_sub(beam->end, beam->start));
        oc_to_floats(probe.half_size, oc_add(beam->start_half_size, oc_splat(pad)));
        oc_to_floats(probe.growth, oc_sub(beam->end_half_size, beam->start_half_size));
    }
    return oc_kernels_in_use->beam(&walk, &probe);
}

static bool sweep(const oc_view *view, const oc_body *body, const oc_beam *beam,
                  oc_visitor *visitor) {
    oc_beam in_frame = {oc_view_point(view, beam->start), oc_view_point(view, beam->end),
                        oc_apply_to_size(&view->to_frame, beam->start_half_size),
                        oc_apply_to_size(&view->to_frame, beam->end_half_size)};
    return sweep_in_frame(view, body, &in_frame, 0, visitor);
}

bool oc_walk_ray(const oc_body *body, const oc_ray *ray, double first_t, oc_visitor *visitor) {
    return !body->mesh->face_count || cast_ray(&body->view, body, ray, first_t, visitor);
}

bool oc_walk_near(const oc_body *body, oc_segment segment, oc_visitor *visitor) {
    return !body->mesh->face_count || search_near(&body->view, body, segment, oc_splat(0), visitor);
}

bool oc_walk_beam_in_frame(const oc_body *body, const oc_beam *beam, double slack,
                           oc_visitor *visitor) {
    return !body->mesh->face_count || sweep_in_frame(&body->view, body, beam, slack, visitor);
}

/* Stands between a group's tree and the visitor, and enters each body that the tree turns up. */
typedef struct relay relay;
struct relay {
    oc_visitor base;
    const oc_group *group;
    oc_visitor *visitor;
    bool (*enter)(const relay *self, const oc_body *body);
    const void *shape;
};

static bool relay_body(oc_visitor *self, const oc_body *none, uint32_t slot) {
    (void)none;
    relay *r = (relay *)self;
    bool goes_on = r->enter(r, &r->group->bodies[r->group->tree.item_in_slot[slot]]);
    self->limit = r->visitor->limit;
    return goes_on;
}

OC_INLINE relay relay_for(const oc_group *group, bool (*enter)(const relay *, const oc_body *),
                          const void *shape, oc_visitor *visitor) {
    return (relay){{relay_body, visitor->limit, visitor->worker}, group, visitor, enter, shape};
}

OC_INLINE bool enter_each(const relay *r) {
    for (size_t i = 0; i < r->group->count; i++)
        if (!r->enter(r, &r->group->bodies[i])) return false;
    return true;
}

static bool enter_with_ray(const relay *r, const oc_body *body) {
    const oc_ray_walk *ray = r->shape;
    return oc_walk_ray(body, &ray->ray, ray->first_t, r->visitor);
}

static bool walk_ray_in_group(const oc_group *group, oc_ray_walk *ray) {
    relay r = relay_for(group, enter_with_ray, ray, &ray->visitor);
    return cast_ray(&group->view, NULL, &ray->ray, ray->first_t, &r.base);
}

void oc_walk_rays(const oc_body *body, oc_ray_walk *const *rays, size_t count) {
    oc_walk walks[OC_FLIGHT_SIZE];
    oc_ray_probe probes[OC_FLIGHT_SIZE];
    oc_ray_walk *flying[OC_FLIGHT_SIZE];
    bool has_ended[OC_FLIGHT_SIZE];
    unsigned n = 0;
    for (size_t i = 0; i < count && body->mesh->face_count; i++) {
        oc_ray_walk *r = flying[n] = rays[i];
        walks[n].tree = body->view.tree, walks[n].body = body, walks[n].visitor = &r->visitor;
        n += !r->has_ended && aim_ray(&body->view, &r->ray, r->first_t, &walks[n], &probes[n]);
    }
    if (can_fly(body, n)) oc_kernels_in_use->rays(walks, probes, n, has_ended);
    for (unsigned i = 0; i < n; i++)
        flying[i]->has_ended =
            can_fly(body, n) ? has_ended[i] : !oc_kernels_in_use->ray(&walks[i], &probes[i]);
}

void oc_walk_rays_in_group(const oc_group *group, oc_ray_walk *const *rays, size_t count) {
    if (oc_group_has_tree(group))
        for (size_t i = 0; i < count; i++)
            rays[i]->has_ended = !walk_ray_in_group(group, rays[i]);
    else
        for (size_t i = 0; i < group->count; i++)
            oc_walk_rays(&group->bodies[i], rays, count);
}

static bool enter_with_segment(const relay *r, const oc_body *body) {
    return oc_walk_near(body, *(const oc_segment *)r->shape, r->visitor);
}

static void fly_near(const oc_body *body, oc_near_walk *const *searches, size_t count) {
    oc_walk walks[OC_FLIGHT_SIZE];
    oc_near_probe probes[OC_FLIGHT_SIZE];
    oc_near_walk *flying[OC_FLIGHT_SIZE];
    bool has_ended[OC_FLIGHT_SIZE], are_points = true;
    unsigned n = 0;
    for (size_t i = 0; i < count && body->mesh->face_count; i++) {
        oc_near_walk *s = flying[n] = searches[i];
        walks[n].tree = body->view.tree, walks[n].body = body, walks[n].visitor = &s->visitor;
        n +=
            !s->has_ended && aim_near(&body->view, &s->segment, oc_splat(0), &walks[n], &probes[n]);
        are_points &= oc_equal(s->segment.start, s->segment.end);
    }
    if (can_fly(body, n))
        (are_points ? oc_kernels_in_use->points : oc_kernels_in_use->segments)(walks, probes, n,
                                                                               has_ended);
    for (unsigned i = 0; i < n; i++)
        flying[i]->has_ended =
            can_fly(body, n) ? has_ended[i] : !walk_aimed(&walks[i], &probes[i], are_points);
}

static bool walk_near_in_group(const oc_group *group, oc_near_walk *search) {
    relay r = relay_for(group, enter_with_segment, &search->segment, &search->visitor);
    return search_near(&group->view, NULL, search->segment, oc_splat(0), &r.base);
}

void oc_walk_near_in_group(const oc_group *group, oc_near_walk *const *searches, size_t count) {
    if (oc_group_has_tree(group))
        for (size_t i = 0; i < count; i++)
            searches[i]->has_ended = !walk_near_in_group(group, searches[i]);
    else
        for (size_t i = 0; i < group->count; i++)
            fly_near(&group->bodies[i], searches, count);
}

static bool enter_with_beam(const relay *r, const oc_body *body) {
    return !body->mesh->face_count || sweep(&body->view, body, r->shape, r->visitor);
}

bool oc_walk_beam_in_group(const oc_group *group, const oc_beam *beam, oc_visitor *visitor) {
    relay r = relay_for(group, enter_with_beam, beam, visitor);
    if (!oc_group_has_tree(group)) return enter_each(&r);
    return sweep(&group->view, NULL, beam, &r.base);
}

static bool enter_if_near(const relay *r, const oc_body *body) {
    double gap = oc_box_gap(body->bounds, *(const oc_box *)r->shape);
    return gap > r->visitor->limit * (1 + 0x1p-40) || r->visitor->visit(r->visitor, body, 0);
}

bool oc_walk_bodies_near(const oc_group *group, oc_box box, oc_visitor *visitor) {
    relay r = relay_for(group, enter_if_near, &box, visitor);
    if (!oc_group_has_tree(group)) return enter_each(&r);
    oc_vec center = oc_box_center(box);
    oc_vec half_size = oc_upper(oc_sub(box.high, center), oc_sub(center, box.low));
    return search_near(&group->view, NULL, (oc_segment){center, center},
                       oc_scale(half_size, group->tree.scale), &r.base);
}
