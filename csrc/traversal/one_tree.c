/* Takes shapes into a tree's frame, with a bound on the error, and runs the kernels on them. A
 * shape that float32 cannot place there becomes one that covers the whole frame: slow, but right.
 */
#include "traversal/one_tree.h"

/* How far from a frame's origin a shape may be, if its square is to stay in range. */
#define FRAME_LIMIT 0x1p28

/* Fewer probes than this go faster one by one. */
#define FEWEST_IN_STREAM 8

/* Up to this many faces are culled well enough by the box around a moving capsule. */
#define FEW_FACES 64

/* A pad that covers any tree. */
#define WHOLE_FRAME 4.0f

OC_INLINE double pad_at(const oc_frame *frame, double magnitude) {
    return frame->slack + (frame->drift + OC_FLOAT_ERROR) * magnitude + OC_FLOAT_FLOOR;
}

/* Unlike the largest coordinate, this keeps a NaN. */
OC_INLINE double coordinate_sum(oc_vec v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

/* Fills the probe and the walk's limit. Returns false if the ray passes the whole frame by. */
OC_INLINE bool ray_to_frame(const oc_frame *frame, const oc_ray *ray, double first_t, oc_walk *walk,
                            oc_ray_probe *probe) {
    oc_vec origin = oc_point_in_frame(frame, ray->origin);
    oc_vec direction = oc_apply(&frame->to_frame, ray->direction);
    int axis = oc_dominant_axis(direction);
    double speed = oc_magnitude(direction);
    direction = oc_scale(direction, 1 / speed);

    /* The ray is restarted close to the frame, where float32 resolves it best. */
    double progress = oc_on_axis(origin, axis) * oc_on_axis(direction, axis);
    double skipped = oc_max(-1.5 - progress, first_t * speed);
    double slack =
        2 * frame->drift * (coordinate_sum(origin) + coordinate_sum(direction) * skipped);
    origin = oc_along(origin, direction, skipped);
    if (!(frame->slack + slack < 0.125 && speed > 0x1p-900)) {
        *probe = (oc_ray_probe){.direction = {1, 0, 0}, .pad = WHOLE_FRAME};
        walk->limit_scale = 0;
        walk->limit_offset = INFINITY;
        return true;
    }
    double magnitude = oc_magnitude(origin);
    if (magnitude > 8) return false;
    oc_to_floats(probe->origin, origin);
    oc_to_floats(probe->direction, direction);
    probe->pad = (float)(pad_at(frame, magnitude) + slack);
    probe->dominant_axis = axis;
    walk->limit_scale = speed;
    walk->limit_offset = slack - skipped;
    return true;
}

static bool cast_ray(const oc_frame *frame, const oc_body *body, const oc_ray *ray, double first_t,
                     oc_visitor *visitor) {
    oc_walk walk = {.tree = frame->tree, .body = body, .visitor = visitor};
    oc_probe probe;
    return !ray_to_frame(frame, ray, first_t, &walk, &probe.ray) ||
           oc_kernels_in_use->ray.single(&walk, &probe);
}

/* Fills the probe and the walk's limit. Returns false if the whole tree is beyond the limit. */
OC_INLINE bool segment_to_frame(const oc_frame *frame, const oc_segment *segment, oc_vec half_size,
                                oc_walk *walk, oc_near_probe *probe) {
    oc_vec start = oc_point_in_frame(frame, segment->start), end = start;
    if (!oc_equal(segment->start, segment->end)) end = oc_point_in_frame(frame, segment->end);
    double magnitude = oc_max(oc_magnitude(start), oc_magnitude(end)) + oc_magnitude(half_size);
    walk->limit_scale = 1 / frame->world_length;
    walk->limit_offset = 0;
    if (!(coordinate_sum(oc_add(start, end)) + magnitude + frame->slack < FRAME_LIMIT &&
          frame->drift < 0.125)) {
        *probe = (oc_near_probe){.pad = WHOLE_FRAME};
        oc_aabb bounds = oc_aabb_of(segment->start, segment->end);
        return !walk->body || oc_aabb_gap(walk->body->bounds, bounds) <= 2 * walk->visitor->limit;
    }
    oc_vec extent = oc_add(half_size, oc_splat(pad_at(frame, magnitude)));
    oc_to_floats(probe->start, start);
    oc_to_floats(probe->along, oc_sub(end, start));
    probe->pad = (float)(extent.x + extent.y + extent.z);
    oc_to_floats(probe->low, oc_sub(oc_lower(start, end), extent));
    oc_to_floats(probe->high, oc_add(oc_upper(start, end), extent));
    oc_to_floats(probe->stretch, frame->stretch);
    probe->least_stretch =
        (float)oc_min(oc_min(frame->stretch.x, frame->stretch.y), frame->stretch.z);
    return true;
}

OC_INLINE const oc_probe_kernels *near_kernels(bool is_point) {
    return is_point ? &oc_kernels_in_use->point : &oc_kernels_in_use->segment;
}

static bool search_near(const oc_frame *frame, const oc_body *body, oc_segment segment,
                        oc_vec half_size, oc_visitor *visitor) {
    oc_walk walk = {.tree = frame->tree, .body = body, .visitor = visitor};
    oc_probe probe;
    return !segment_to_frame(frame, &segment, half_size, &walk, &probe.near) ||
           near_kernels(oc_equal(segment.start, segment.end))->single(&walk, &probe);
}

/* A moving capsule in the world, and the box around it. */
typedef struct {
    oc_swept_box box;
    oc_vec half_axis;
    double radius;
} swept_capsule;

/* `pad` is that of the box, on each axis, so sqrt(3) times it covers the same errors in any
 * direction. It holds 32 float32 roundings of the box's magnitude, so one more covers the 6 in each
 * of the two further terms of a capsule's extent. That makes under 3. */
static void capsule_to_frame(const oc_frame *frame, const swept_capsule *shape, double pad,
                             oc_capsule_probe *probe) {
    const oc_vec *row = frame->to_frame.row;
    double gain = oc_magnitude(oc_apply_to_size(&frame->to_frame, oc_splat(1)));
    oc_linear unit = oc_linear_scaled(&frame->to_frame, 1 / gain);
    oc_vec x = oc_column(&unit, 0), y = oc_column(&unit, 1), z = oc_column(&unit, 2);
    oc_to_floats(probe->to_world[0], oc_cross(y, z));
    oc_to_floats(probe->to_world[1], oc_cross(z, x));
    oc_to_floats(probe->to_world[2], oc_cross(x, y));
    for (int i = 0; i < 3; i++)
        oc_to_floats(probe->ball[i], oc_scale(row[i], shape->radius));
    oc_to_floats(probe->half_axis, oc_apply(&frame->to_frame, shape->half_axis));
    probe->pad = (float)(3 * pad);
    probe->small_size = (float)(gain * shape->radius);
}

/* `shape` is what the box holds, or NULL. */
static bool sweep_in_frame(const oc_frame *frame, const oc_body *body, const oc_swept_box *box,
                           const swept_capsule *shape, double slack, oc_visitor *visitor) {
    oc_vec extent = oc_add(oc_add(oc_abs(box->start), box->start_half_size),
                           oc_add(oc_abs(box->end), box->end_half_size));
    oc_walk walk = {frame->tree, body, visitor, 1, 0};
    oc_swept_box_probe probe = {.half_size = {WHOLE_FRAME, WHOLE_FRAME, WHOLE_FRAME}};
    oc_capsule_probe capsule;
    if (coordinate_sum(extent) + frame->slack + slack < FRAME_LIMIT && frame->drift < 0.125) {
        double pad = pad_at(frame, 2 * oc_magnitude(extent)) + slack;
        oc_to_floats(probe.center, box->start);
        oc_to_floats(probe.move, oc_sub(box->end, box->start));
        oc_to_floats(probe.half_size, oc_add(box->start_half_size, oc_splat(pad)));
        oc_to_floats(probe.growth, oc_sub(box->end_half_size, box->start_half_size));
        if (shape && body && body->mesh->face_count > FEW_FACES) {
            capsule_to_frame(frame, shape, pad, &capsule);
            probe.capsule = &capsule;
        }
    }
    return oc_kernels_in_use->swept_box(&walk, &probe);
}

/* Against a face that is too large or far to resolve its radius, a shape counts as thicker: see
 * oc_sweep_against. This is at least that thick for every face of the tree. */
static swept_capsule thickened(const oc_frame *frame, const oc_body *body,
                               const swept_capsule *shape) {
    oc_aabb all =
        body ? body->bounds : oc_aabb_around(frame->origin, oc_splat(frame->world_length));
    double span = oc_magnitude(oc_sub(all.low, shape->box.start)) + oc_magnitude(shape->half_axis) +
                  2 * oc_magnitude(oc_sub(all.high, all.low));
    swept_capsule thick = *shape;
    thick.radius = oc_max(shape->radius, 0x1p-43 * span);
    thick.box.start_half_size = oc_add(oc_splat(thick.radius), oc_abs(shape->half_axis));
    thick.box.end_half_size = thick.box.start_half_size;
    return thick;
}

static bool sweep(const oc_frame *frame, const oc_body *body, const swept_capsule *given,
                  oc_visitor *visitor) {
    swept_capsule shape = thickened(frame, body, given);
    const oc_swept_box *box = &shape.box;
    oc_swept_box in_frame = {oc_point_in_frame(frame, box->start),
                             oc_point_in_frame(frame, box->end),
                             oc_apply_to_size(&frame->to_frame, box->start_half_size),
                             oc_apply_to_size(&frame->to_frame, box->end_half_size)};
    return sweep_in_frame(frame, body, &in_frame, &shape, 0, visitor);
}

/* A turned box where a walk finds it. */
typedef struct {
    const oc_turned_box *box;
    oc_box_in_frame *kept;
    oc_vec center;
    float *key;
} moved_box;

/* Fills in the box's own axes, for a map from them to the frame whose inf-norm is 1. Where they are
 * the frame's, or the inverse is too large to be trusted, the box's bounds stand in. The inverse
 * is off by a few float64 roundings times the square of its norm, far below one of float32. */
static void set_local_axes(oc_box_in_frame *shape, const oc_linear *to_frame, oc_vec half_size,
                           oc_vec extent) {
    oc_turned_box_probe *probe = &shape->probe;
    oc_linear to_local = oc_inverse(to_frame);
    shape->local_gains = oc_apply_to_size(&to_local, oc_splat(1));
    probe->is_aligned =
        oc_is_along_axes(to_frame) ||
        !(coordinate_sum(shape->local_gains) < 0x1p12 && fabs(oc_determinant(to_frame)) > 0x1p-24);
    oc_to_floats(probe->half_size, probe->is_aligned ? extent : half_size);
    for (int i = 0; i < 3; i++)
        probe->inverse_half_size[i] = 1 / probe->half_size[i];
    if (probe->is_aligned) {
        shape->local_gains = oc_splat(1);
        return;
    }
    for (int i = 0; i < 3; i++) {
        oc_to_floats(probe->to_local[i], to_local.row[i]);
        oc_to_floats(probe->to_local_size[i], oc_abs(to_local.row[i]));
        oc_to_floats(probe->half_edges[i],
                     oc_scale(oc_column(to_frame, i), oc_on_axis(half_size, i)));
    }
}

/* The probe is left unset for a box that is too large for the frame. */
static void box_to_frame(const oc_frame *frame, const oc_turned_box *box, oc_box_in_frame *shape) {
    oc_linear to_frame = oc_linear_product(&frame->to_frame, &box->rotation);
    shape->frame = frame;
    shape->gain = oc_magnitude(oc_apply_to_size(&to_frame, oc_splat(1)));
    shape->half_size = oc_upper(oc_scale(box->gauge_size, shape->gain), oc_splat(OC_FLOAT_FLOOR));
    if (!(coordinate_sum(shape->half_size) < FRAME_LIMIT)) return;
    to_frame = oc_linear_scaled(&to_frame, 1 / shape->gain);
    oc_vec extent =
        oc_upper(oc_apply_to_size(&to_frame, shape->half_size), oc_splat(OC_FLOAT_FLOOR));
    for (int i = 0; i < 3; i++)
        shape->probe.inverse_extent[i] = 1 / (float)oc_on_axis(extent, i);
    /* A radius along a slab's normal may cancel, so its rounding is covered by the pad. */
    shape->radius_error = 2 * OC_FLOAT_ERROR * (float)oc_magnitude(extent);
    set_local_axes(shape, &to_frame, shape->half_size, extent);
}

static bool search_turned_box(const oc_frame *frame, const oc_body *body, const moved_box *moved,
                              oc_box_in_frame *shape, oc_visitor *visitor) {
    const oc_turned_box *box = moved->box;
    oc_walk walk = {frame->tree, body, visitor, 1, 0};
    if (shape->frame != frame) box_to_frame(frame, box, shape);
    oc_vec center = oc_point_in_frame(frame, moved->center);

    /* An offset from the centre is at most m = 1 + |center| long on each axis. Going to the box's
     * axes and on to a separating one rounds it under 16 times in float32, which is one
     * OC_FLOAT_ERROR of m. pad_at has another for the rounding of the centre and the items. */
    double farthest = 1 + oc_magnitude(center);
    double pad = pad_at(frame, farthest) + OC_FLOAT_ERROR * farthest +
                 2 * frame->drift * oc_magnitude(shape->half_size) +
                 shape->gain * oc_box_slack(box);
    if (!(coordinate_sum(center) + coordinate_sum(shape->half_size) + pad < FRAME_LIMIT &&
          frame->drift < 0.125)) {
        oc_vec extent = oc_apply_to_size(&box->rotation, box->gauge_size);
        oc_aabb bounds = oc_aabb_grown(oc_aabb_around(moved->center, extent), oc_box_slack(box));
        /* To this probe, every key is 0. */
        if (moved->key) *moved->key = 0;
        return (body && !oc_aabbs_overlap(body->bounds, bounds)) ||
               oc_kernels_in_use->turned_box(&walk, &(oc_turned_box_probe){.pad = WHOLE_FRAME});
    }
    oc_turned_box_probe *probe = &shape->probe;
    probe->key = moved->key;
    probe->pad = (float)pad + shape->radius_error;
    oc_to_floats(probe->center, center);
    oc_to_floats(probe->center_low, oc_sub(center, oc_splat(pad)));
    oc_to_floats(probe->center_high, oc_add(center, oc_splat(pad)));
    oc_to_floats(probe->local_pad, oc_scale(shape->local_gains, pad));
    return oc_kernels_in_use->turned_box(&walk, probe);
}

bool oc_walk_ray(const oc_body *body, const oc_ray *ray, double first_t, oc_visitor *visitor) {
    return !body->mesh->face_count || cast_ray(&body->frame, body, ray, first_t, visitor);
}

bool oc_walk_near(const oc_body *body, oc_segment segment, oc_visitor *visitor) {
    return !body->mesh->face_count ||
           search_near(&body->frame, body, segment, oc_splat(0), visitor);
}

bool oc_walk_swept_box_in_frame(const oc_body *body, const oc_swept_box *box, double slack,
                                oc_visitor *visitor) {
    return !body->mesh->face_count || sweep_in_frame(&body->frame, body, box, NULL, slack, visitor);
}

/* Stands between a group's tree and the visitor, and enters each body that the tree turns up. */
typedef struct relay relay;
struct relay {
    oc_visitor base;
    const oc_group *group;
    oc_visitor *visitor;
    bool (*enter)(const relay *self, const oc_body *body);
    const void *shape;
    size_t layer; /* the one that is being walked */
};

OC_INLINE bool enter_if_current(const relay *r, const oc_body *body) {
    return oc_is_replaced(r->group, r->layer, body->object) || r->enter(r, body);
}

static bool relay_body(oc_visitor *self, const oc_body *none, uint32_t slot) {
    (void)none;
    relay *r = (relay *)self;
    const oc_group *layer = oc_layer(r->group, r->layer);
    bool goes_on = enter_if_current(r, &layer->bodies[layer->tree.item_in_slot[slot]]);
    self->limit = r->visitor->limit;
    return goes_on;
}

OC_INLINE relay relay_for(const oc_group *group, bool (*enter)(const relay *, const oc_body *),
                          const void *shape, oc_visitor *visitor) {
    return (relay){{relay_body, visitor->limit, visitor->worker}, group, visitor, enter, shape, 0};
}

OC_INLINE bool enter_each(const relay *r, const oc_group *layer) {
    for (size_t i = 0; i < layer->count; i++)
        if (!enter_if_current(r, &layer->bodies[i])) return false;
    return true;
}

/* The oldest layer goes first: it has most of the bodies, and so lowers the limit most. */
OC_INLINE bool walk_layers(relay *r, bool (*walk_tree)(relay *, const oc_frame *)) {
    for (r->layer = 0; r->layer < oc_layer_count(r->group); r->layer++) {
        const oc_group *layer = oc_layer(r->group, r->layer);
        r->base.limit = r->visitor->limit;
        if (!(oc_group_has_tree(layer) ? walk_tree(r, &layer->frame) : enter_each(r, layer)))
            return false;
    }
    return true;
}

static bool walk_tree_with_ray(relay *r, const oc_frame *frame) {
    const oc_stream_walk *ray = r->shape;
    return cast_ray(frame, NULL, &ray->ray, ray->first_t, &r->base);
}

static bool walk_tree_with_segment(relay *r, const oc_frame *frame) {
    const oc_stream_walk *near = r->shape;
    return search_near(frame, NULL, near->segment, oc_splat(0), &r->base);
}

static bool enter_with_ray(const relay *r, const oc_body *body) {
    const oc_stream_walk *ray = r->shape;
    return oc_walk_ray(body, &ray->ray, ray->first_t, r->visitor);
}

static bool enter_with_segment(const relay *r, const oc_body *body) {
    return oc_walk_near(body, ((const oc_stream_walk *)r->shape)->segment, r->visitor);
}

typedef enum { RAYS, SEGMENTS } stream_kind;

OC_INLINE void stream_through_body(stream_kind kind, const oc_body *body,
                                   oc_stream_walk *const *stream, size_t count) {
    oc_walk walks[OC_STREAM_SIZE];
    oc_probe probes[OC_STREAM_SIZE];
    oc_stream_walk *active[OC_STREAM_SIZE];
    bool are_points = true;
    unsigned n = 0;
    for (size_t i = 0; i < count && body->mesh->face_count; i++) {
        oc_stream_walk *w = active[n] = stream[i];
        walks[n].tree = body->frame.tree;
        walks[n].body = body;
        walks[n].visitor = &w->visitor;
        if (kind == RAYS) {
            n += !w->has_ended &&
                 ray_to_frame(&body->frame, &w->ray, w->first_t, &walks[n], &probes[n].ray);
        } else {
            n += !w->has_ended && segment_to_frame(&body->frame, &w->segment, oc_splat(0),
                                                   &walks[n], &probes[n].near);
            are_points &= oc_equal(w->segment.start, w->segment.end);
        }
    }

    const oc_probe_kernels *kernels =
        kind == RAYS ? &oc_kernels_in_use->ray : near_kernels(are_points);
    bool has_ended[OC_STREAM_SIZE];
    bool streams = n >= FEWEST_IN_STREAM && body->frame.tree->depth <= OC_STREAM_DEPTH;
    if (streams) kernels->stream(walks, probes, n, has_ended);
    for (unsigned i = 0; i < n; i++)
        active[i]->has_ended = streams ? has_ended[i] : !kernels->single(&walks[i], &probes[i]);
}

/* Under a top-level tree the probes part ways at once, so each goes alone. */
OC_INLINE void stream_through_group(stream_kind kind, const oc_group *group,
                                    oc_stream_walk *const *stream, size_t count) {
    if (!oc_group_has_tree(group)) {
        for (size_t i = 0; i < group->count; i++)
            stream_through_body(kind, &group->bodies[i], stream, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        oc_stream_walk *w = stream[i];
        relay r =
            relay_for(group, kind == RAYS ? enter_with_ray : enter_with_segment, w, &w->visitor);
        w->has_ended = !walk_layers(&r, kind == RAYS ? walk_tree_with_ray : walk_tree_with_segment);
    }
}

void oc_walk_rays(const oc_body *body, oc_stream_walk *const *rays, size_t count) {
    stream_through_body(RAYS, body, rays, count);
}

void oc_walk_rays_in_group(const oc_group *group, oc_stream_walk *const *rays, size_t count) {
    stream_through_group(RAYS, group, rays, count);
}

void oc_walk_near_in_group(const oc_group *group, oc_stream_walk *const *segments, size_t count) {
    stream_through_group(SEGMENTS, group, segments, count);
}

static bool enter_with_swept_capsule(const relay *r, const oc_body *body) {
    return !body->mesh->face_count || sweep(&body->frame, body, r->shape, r->visitor);
}

static bool walk_tree_with_swept_capsule(relay *r, const oc_frame *frame) {
    return sweep(frame, NULL, r->shape, &r->base);
}

bool oc_walk_swept_capsule_in_group(const oc_group *group, const oc_capsule *shape, oc_vec move,
                                    oc_visitor *visitor) {
    oc_vec half_axis = oc_scale(oc_sub(shape->axis.end, shape->axis.start), 0.5);
    oc_vec center = oc_add(shape->axis.start, half_axis), end = oc_add(center, move);
    /* The centre and the end round once on each axis, which is under 4 roundings in any direction.
     */
    double radius = shape->radius + 8 * OC_ROUNDING * (oc_magnitude(center) + oc_magnitude(end));
    oc_vec half_size = oc_add(oc_splat(radius), oc_abs(half_axis));
    swept_capsule swept = {{center, end, half_size, half_size}, half_axis, radius};
    relay r = relay_for(group, enter_with_swept_capsule, &swept, visitor);
    return walk_layers(&r, walk_tree_with_swept_capsule);
}

static bool enter_with_turned_box(const relay *r, const oc_body *body) {
    const moved_box *moved = r->shape;
    return !body->mesh->face_count ||
           search_turned_box(&body->frame, body, moved, moved->kept, r->visitor);
}

static bool walk_tree_with_turned_box(relay *r, const oc_frame *frame) {
    oc_box_in_frame shape;
    shape.frame = NULL;
    return search_turned_box(frame, NULL, r->shape, &shape, &r->base);
}

bool oc_walk_turned_box_in_group(const oc_group *group, const oc_turned_box *box, oc_vec move,
                                 oc_box_in_frame *kept, float *key, oc_visitor *visitor) {
    moved_box moved = {box, kept, oc_add(box->center, move), key};
    relay r = relay_for(group, enter_with_turned_box, &moved, visitor);
    return walk_layers(&r, walk_tree_with_turned_box);
}

static bool enter_if_near(const relay *r, const oc_body *body) {
    double gap = oc_aabb_gap(body->bounds, *(const oc_aabb *)r->shape);
    return gap > r->visitor->limit * (1 + 0x1p-40) || r->visitor->visit(r->visitor, body, 0);
}

static bool visit_body(const relay *r, const oc_body *body) {
    return r->visitor->visit(r->visitor, body, 0);
}

bool oc_walk_bodies_near_segment(const oc_group *group, oc_segment segment, oc_visitor *visitor) {
    relay r = relay_for(group, visit_body, &(oc_stream_walk){.segment = segment}, visitor);
    return walk_layers(&r, walk_tree_with_segment);
}

static bool walk_tree_with_box(relay *r, const oc_frame *frame) {
    oc_aabb box = *(const oc_aabb *)r->shape;
    oc_vec center = oc_aabb_center(box);
    oc_vec half_size = oc_upper(oc_sub(box.high, center), oc_sub(center, box.low));
    return search_near(frame, NULL, (oc_segment){center, center},
                       oc_scale(half_size, frame->tree->scale), &r->base);
}

bool oc_walk_bodies_near(const oc_group *group, oc_aabb box, oc_visitor *visitor) {
    relay r = relay_for(group, enter_if_near, &box, visitor);
    return walk_layers(&r, walk_tree_with_box);
}
