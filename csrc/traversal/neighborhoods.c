#include "traversal/neighborhoods.h"

#include "base/memory.h"

/* A segment that would need more than this walks. */
typedef struct {
    int bodies;
    int items; /* nodes and leaves, in each body */
} budget;

/* These were measured. They choose the path, and never change an answer. Work is a count of probes
 * and leaves: the most that a shape may need on average, and what one that walks after all adds. */
#define POINT_WORK 8
#define SEGMENT_WORK 6
#define WASTED_WORK 16
#define TRIAL_BUDGET ((budget){4, 32})
#define BUDGET ((budget){8, 96})

/* In a frame that is stretched more unevenly than this, distances cull too little. */
#define LEAST_STRETCH 0.85

/* The error of a distance, for each unit of a probe's magnitude plus 1. See face_distance.h. */
#define POINT_ERROR (64 * 0x1p-24)
#define SEGMENT_ERROR (176 * 0x1p-24)

/* A probe and its limit stay under this, which keeps keys finite and spare lanes out of reach. */
#define FRAME_LIMIT 0x1p10

/* Adds a probe to the list for each body near a segment. */
typedef struct {
    oc_visitor base;
    oc_leaf_list *list;
    const oc_neighborhood *near;
    bool are_points, has_tree;
    budget allowed;
} probe_maker;

/* What the probes of one body share. Their error is least_error + error_rate * their magnitude. */
typedef struct {
    const oc_body *body;
    const oc_face_frames *face_frames;
    double scale, least_error, error_rate;
} probe_pattern;

/* The frame's own error is on each axis, so twice it covers any direction. A frame that is not fit
 * for a list gets an infinite scale, which fails every probe. */
OC_INLINE probe_pattern pattern_for(const oc_body *body, bool are_points) {
    const oc_frame *frame = &body->frame;
    double stretch = oc_min(oc_min(frame->stretch.x, frame->stretch.y), frame->stretch.z);
    bool is_fit = stretch > LEAST_STRETCH && frame->slack + frame->drift < 0x1p-12;
    double error = are_points ? POINT_ERROR : SEGMENT_ERROR;
    return (probe_pattern){body, oc_built_face_frames(body->mesh),
                           is_fit ? 1 / (stretch * frame->world_length) : INFINITY,
                           error + 2 * frame->slack, error + 2 * frame->drift};
}

/* Returns false if the segment is too far out, or its limit too high. */
OC_INLINE bool start_probe(oc_list_probe *probe, const probe_pattern *pattern, bool is_point,
                           const oc_neighborhood *near, int items) {
    const oc_frame *frame = &pattern->body->frame;
    oc_vec start = oc_point_in_frame(frame, near->segment.start);
    oc_vec end = is_point ? start : oc_point_in_frame(frame, near->segment.end);
    oc_vec sum = is_point ? oc_abs(start) : oc_add(oc_abs(start), oc_abs(end)); /* keeps a NaN */
    if (!(sum.x + sum.y + sum.z + near->limit * pattern->scale < FRAME_LIMIT)) return false;
    double magnitude =
        is_point ? oc_magnitude(start) : oc_max(oc_magnitude(start), oc_magnitude(end));
    probe->body = pattern->body;
    probe->nodes = frame->tree->nodes;
    probe->slabs = frame->tree->slabs;
    probe->face_frames = pattern->face_frames;
    probe->scale = pattern->scale;
    probe->error = pattern->least_error + pattern->error_rate * magnitude;
    oc_to_floats(probe->start, start);
    if (!is_point) oc_to_floats(probe->along, oc_sub(end, start));
    probe->limit = oc_highest_key(probe, near->limit);
    probe->budget = items;
    return true;
}

OC_INLINE void add_probes_for_body(oc_leaf_list *list, const oc_body *body, bool are_points,
                                   oc_neighborhood *neighborhoods, size_t count, int items) {
    probe_pattern pattern = pattern_for(body, are_points);
    list->are_all_ranked = pattern.face_frames;
    oc_list_probe *next = list->probes;
    for (oc_neighborhood *near = neighborhoods; near < neighborhoods + count; near++) {
        near->probes = start_probe(next, &pattern, are_points, near, items) ? next++ : NULL;
        near->end = next;
    }
    list->probe_count = (size_t)(next - list->probes);
}

/* The bounds are widened as a tree's are, since a distance to a face rounds with its size. */
OC_INLINE bool is_far(const oc_neighborhood *near, oc_aabb bounds) {
    double gap = oc_aabb_gap(bounds, oc_aabb_of(near->segment.start, near->segment.end));
    return gap >
           near->limit + OC_FLOAT_ERROR * (gap + oc_magnitude(oc_sub(bounds.high, bounds.low)));
}

/* Returns false if the segment is to walk. */
static bool add_probe_if_near(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)slot;
    const probe_maker *m = (probe_maker *)self;
    if (!body->mesh->face_count || (!m->has_tree && is_far(m->near, body->bounds))) return true;
    oc_list_probe *next = m->list->probes + m->list->probe_count;
    if (m->list->probe_count == OC_MAX_LIST_PROBES || next - m->near->probes == m->allowed.bodies)
        return false;
    m->list->probe_count++;
    probe_pattern pattern = pattern_for(body, m->are_points);
    if (!pattern.face_frames) m->list->are_all_ranked = false;
    return start_probe(next, &pattern, m->are_points, m->near, m->allowed.items);
}

static void add_probes_for_group(probe_maker *m, const oc_group *group,
                                 oc_neighborhood *neighborhoods, size_t count) {
    oc_leaf_list *list = m->list;
    list->probe_count = 0;
    for (oc_neighborhood *near = neighborhoods; near < neighborhoods + count; near++) {
        size_t first = list->probe_count;
        m->near = near;
        m->base.limit = near->limit;
        near->probes = list->probes + first;
        if (!oc_walk_bodies_near_segment(group, near->segment, &m->base)) {
            list->probe_count = first;
            near->probes = NULL;
        }
        near->end = list->probes + list->probe_count;
    }
}

static void rank_within(budget allowed, const oc_group *group, oc_neighborhood *neighborhoods,
                        size_t count, bool are_points, oc_leaf_list *list, oc_worker *worker) {
    list->are_all_ranked = true;
    probe_maker m = {{add_probe_if_near, 0, worker}, list,   NULL, are_points,
                     oc_group_has_tree(group),       allowed};
    if (group->count != 1 || !group->bodies->mesh->face_count)
        add_probes_for_group(&m, group, neighborhoods, count);
    else if (are_points)
        add_probes_for_body(list, group->bodies, true, neighborhoods, count, allowed.items);
    else
        add_probes_for_body(list, group->bodies, false, neighborhoods, count, allowed.items);

    const oc_list_kernels *kernels = &oc_kernels_in_use->list;
    (are_points ? kernels->rank_for_points : kernels->rank_for_segments)(list);
    oc_worker_step(worker, (int64_t)list->leaf_count);
}

OC_INLINE bool is_within_budget(const oc_neighborhood *near) {
    if (!near->probes) return false;
    for (const oc_list_probe *probe = near->probes; probe < near->end; probe++)
        if (probe->budget < 0) return false;
    return true;
}

/* Where frames were missing, adds to the demand for them. Returns whether any were. */
OC_INLINE bool demand_frames(const oc_neighborhood *near, size_t shape_count, oc_worker *worker) {
    bool were_missing = false;
    for (const oc_list_probe *probe = near->probes; probe < near->end; probe++) {
        if (probe->face_frames) continue;
        oc_demand_face_frames(probe->body->mesh, shape_count, worker);
        were_missing = true;
    }
    return were_missing;
}

void oc_rank_neighborhoods(const oc_group *group, oc_neighborhood *neighborhoods, size_t count,
                           bool are_points, oc_leaf_list *list, oc_worker *worker) {
    rank_within(BUDGET, group, neighborhoods, count, are_points, list, worker);
    if (list->are_all_ranked) return;
    for (oc_neighborhood *near = neighborhoods; near < neighborhoods + count; near++)
        if (!is_within_budget(near) || demand_frames(near, 1, worker)) near->probes = NULL;
}

static bool lacks_frames(const oc_neighborhood *near) {
    for (const oc_list_probe *probe = near->probes; probe < near->end; probe++)
        if (!oc_built_face_frames(probe->body->mesh)) return true;
    return false;
}

/* Frames are demanded only by shapes that would gain by them. */
static bool passes_trial(const oc_group *group, oc_neighborhood *trials, size_t count,
                         size_t shapes_per_trial, oc_leaf_list *list, oc_worker *worker) {
    bool are_points = true;
    for (size_t i = 0; i < count; i++)
        are_points &= oc_equal(trials[i].segment.start, trials[i].segment.end);
    rank_within(TRIAL_BUDGET, group, trials, count, are_points, list, worker);
    size_t work = list->probe_count + list->leaf_count, most = 0;
    for (oc_neighborhood *near = trials; near < trials + count; near++) {
        most += oc_equal(near->segment.start, near->segment.end) ? POINT_WORK : SEGMENT_WORK;
        work += is_within_budget(near) ? 0 : WASTED_WORK;
    }
    if (work > most) return false;
    for (oc_neighborhood *near = trials; near < trials + count; near++)
        if (is_within_budget(near)) demand_frames(near, shapes_per_trial, worker);
    for (oc_neighborhood *near = trials; near < trials + count; near++)
        work += is_within_budget(near) && lacks_frames(near) ? WASTED_WORK : 0;
    return work <= most;
}

bool oc_gathering_pays(const oc_group *group, const oc_capsule *sample, size_t count,
                       size_t shapes_per_sample, oc_worker *worker) {
    oc_neighborhood trials[OC_STREAM_SIZE];
    for (size_t i = 0; i < count; i++)
        trials[i] = (oc_neighborhood){.segment = sample[i].axis, .limit = sample[i].radius};
    oc_leaf_list *list = oc_new_leaf_list(worker);
    bool pays = list && passes_trial(group, trials, count, shapes_per_sample, list, worker);
    oc_free_aligned(list);
    return pays;
}

oc_leaf_list *oc_new_leaf_list(oc_worker *worker) {
    return oc_worker_needs(worker, oc_allocate_aligned(1, sizeof(oc_leaf_list)));
}
