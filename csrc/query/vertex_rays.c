/* The rays from all vertices in a box lie in the cone from that box to the centre. So the vertices
 * get an octree of their own, and only those whose cones may meet the other body cast rays.
 * Where many hit, the rays of a small cell go as one packet, which settles most of them. */
#include "query/vertex_rays.h"

#include <string.h>

#include "base/sort.h"
#include "mesh/vertex_tree.h"
#include "octree/subtrees.h"
#include "query/first_crossing.h"
#include "traversal/broad_phase.h"
#include "traversal/two_trees.h"

/* Until this many rays have hit, the cones go on culling down to the leaves. Those make packets
 * too, but only after a first buffer of single rays, since a near pose seldom repays the aiming. */
#define HITS_BEFORE_PACKETS 32

/* Farther past the centre than any face that a packet can meet, in lengths of a ray. */
#define FARTHEST_END 0x1p80

/* The search of one pose. */
typedef struct {
    oc_body_pair_visitor base;
    const oc_vertex_ray_query *query;
    size_t pose;
    bool stops_at_first;
    oc_shortlist rows; /* with a limit of 0, hits are only counted */
    int64_t count;     /* threads add to it */
} pose_search;

/* The rays of one body against another. */
typedef struct {
    pose_search *search;
    const oc_body *source_body, *obstacle;
    int source;
    oc_vec center;
    const oc_tree *vertices;
} ray_set;

typedef struct {
    oc_stream_walk walk;
    const ray_set *ray_set;
    uint32_t vertex;
    double length;
    oc_face_crossing first;
} vertex_ray;

/* A ray that a packet has narrowed down to a few faces. */
typedef struct {
    uint32_t slot, face_count, faces[OC_MOST_CANDIDATES];
} doubtful_ray;

/* One thread's rays, which wait until there are enough, since they go faster together. */
typedef struct {
    oc_cone_visitor base;
    const ray_set *ray_set;
    oc_list *rows;
    oc_worker *worker;
    const oc_ray_cones *cones;
    enum { PACKETS_UNTRIED, PACKETS_AIMED, PACKETS_UNFIT } packet_state;
    oc_packet_probe packets;
    size_t count, doubtful_count;
    vertex_ray rays[OC_STREAM_SIZE];
    doubtful_ray doubtful[OC_STREAM_SIZE];
} ray_buffer;

static oc_vec center_in_mesh(const oc_vertex_ray_query *query, const oc_mesh *mesh) {
    return query->ends_at_origin ? oc_splat(0) : mesh->mean;
}

static bool is_short_of_center(const vertex_ray *ray, const oc_face_crossing *found) {
    double t = found->crossing.t, overshoot = ray->ray_set->search->query->overshoot;
    if (fabs(t - 1) > 2 * OC_CROSSING_ERROR || fabs(overshoot) > OC_CROSSING_ERROR * ray->length)
        return t * ray->length < ray->length + overshoot;

    /* Rounding cannot tell, but the centre's side of the face can. */
    const oc_triangle *face = &found->triangle;
    int side = oc_side_of_plane(face->a, face->b, face->c, ray->ray_set->center);
    return side ? side == (found->crossing.from_front ? -1 : 1) : overshoot > 0;
}

static bool keep_crossing(oc_visitor *self, const oc_body *body, uint32_t slot) {
    vertex_ray *ray = (vertex_ray *)self;
    oc_face_crossing found = {.triangle = oc_body_triangle(body, slot)};
    if (!oc_ray_crosses(&ray->walk.ray, &found.triangle, ray->ray_set->search->query->side,
                        &found.crossing) ||
        !is_short_of_center(ray, &found))
        return true;
    found.id = oc_body_face(body, slot);
    oc_keep_first_crossing(&ray->first, &found, &ray->walk.ray, self);
    return ray->ray_set->search->rows.limit > 0;
}

static bool add_row(const ray_buffer *buffer, const vertex_ray *ray) {
    const ray_set *set = buffer->ray_set;
    oc_vertex_ray_hit *row = OC_APPEND(buffer->worker, buffer->rows, oc_vertex_ray_hit);
    if (!row) return false;
    double t = ray->first.crossing.t;
    *row =
        (oc_vertex_ray_hit){.pose = (int64_t)set->search->pose,
                            .source = set->source,
                            .vertex = ray->vertex,
                            .origin = ray->walk.ray.origin,
                            .direction = oc_unit(ray->walk.ray.direction),
                            .distance = t * ray->length + 0.0,
                            .point = oc_along(ray->walk.ray.origin, ray->walk.ray.direction, t),
                            .face = ray->first.id.face,
                            .object_a = (set->source ? set->obstacle : set->source_body)->object,
                            .object_b = (set->source ? set->source_body : set->obstacle)->object};
    return true;
}

/* Counts hits, and chooses the size of the packets to come: `few` where hits are still rare. */
static void add_hits(ray_buffer *buffer, int64_t hits, uint32_t few) {
    pose_search *t = buffer->ray_set->search;
    int64_t total = oc_atomic_add(&t->count, hits) + hits;
    if (!t->stops_at_first)
        buffer->base.cell_size = total < t->query->hits_before_packets ? few : OC_PACKET_SIZE;
}

/* Returns false to end the pose. */
static bool cast_buffered(ray_buffer *buffer) {
    pose_search *t = buffer->ray_set->search;
    oc_stream_walk *walks[OC_STREAM_SIZE];
    if (buffer->count == 0) return true;
    for (size_t i = 0; i < buffer->count; i++)
        walks[i] = &buffer->rays[i].walk;
    oc_walk_rays(buffer->ray_set->obstacle, walks, buffer->count);
    int64_t hits = 0;
    for (const vertex_ray *ray = buffer->rays; ray < buffer->rays + buffer->count; ray++) {
        if (ray->first.id.face < 0) continue;
        if (t->rows.limit > 0 && !add_row(buffer, ray)) return false;
        hits++;
    }
    buffer->count = 0;
    if (hits || !t->stops_at_first) add_hits(buffer, hits, OC_WIDTH);
    return !(hits && t->stops_at_first);
}

static bool is_in_stride(const oc_vertex_ray_query *query, uint32_t vertex) {
    return query->stride <= 1 || vertex % query->stride == 0;
}

/* Returns false if the vertex is at the centre, and so has no ray. */
OC_INLINE bool start_ray(vertex_ray *ray, const ray_buffer *buffer, uint32_t vertex) {
    const ray_set *set = buffer->ray_set;
    const oc_vertex_ray_query *query = set->search->query;
    oc_vec origin = oc_body_vertex(set->source_body, vertex);
    if (oc_equal(origin, set->center)) return false;

    ray->ray_set = set;
    ray->vertex = vertex;
    ray->walk.ray = oc_ray_through(origin, set->center);
    ray->length = oc_length(ray->walk.ray.direction);
    ray->first.id = OC_NO_FACE;
    double last_t = query->overshoot ? 1 + query->overshoot / ray->length : 1;
    ray->walk.visitor = (oc_visitor){
        keep_crossing, last_t * OC_CROSSING_MARGIN + 4 * OC_CROSSING_ERROR, buffer->worker};
    ray->walk.first_t = 0;
    ray->walk.has_ended = false;
    return true;
}

/* This and the next return false to end the pose. */
static bool add_ray(ray_buffer *buffer, uint32_t vertex) {
    const pose_search *t = buffer->ray_set->search;
    if (!is_in_stride(t->query, vertex) || !start_ray(&buffer->rays[buffer->count], buffer, vertex))
        return true;
    return (++buffer->count < OC_STREAM_SIZE && !t->stops_at_first) || cast_buffered(buffer);
}

static bool add_ray_from_slot(oc_visitor *self, const oc_body *none, uint32_t slot) {
    (void)none;
    ray_buffer *buffer = (ray_buffer *)self;
    return add_ray(buffer, buffer->ray_set->vertices->item_in_slot[slot]);
}

/* Picks the rays of a cell, and says where each ends. */
static void fill_packet(oc_packet *packet, const ray_set *set, const oc_vertex_cell *cell) {
    const oc_vertex_ray_query *query = set->search->query;
    const uint32_t *vertices = set->vertices->item_in_slot + cell->slots.first;
    unsigned count = cell->slots.end - cell->slots.first;
    packet->cell = cell;
    memset(packet->ends, 0, (count + OC_WIDTH - 1) / OC_WIDTH * sizeof(float[OC_WIDTH]));
    packet->rays = oc_first_rays(count);
    if (query->stride <= 1 && !query->overshoot) return;
    for (unsigned i = 0; i < count; i++) {
        if (!is_in_stride(query, vertices[i])) {
            oc_remove_ray(&packet->rays, i);
        } else if (query->overshoot) {
            oc_vec origin = oc_body_vertex(set->source_body, vertices[i]);
            double end = -query->overshoot / oc_length(oc_sub(set->center, origin));
            packet->ends[i] = (float)oc_min(oc_max(end, -FARTHEST_END), 2);
        }
    }
}

/* Tests the doubtful rays against their faces, in float64. They too wait for each other, so that
 * their reads from memory overlap. */
static void settle_doubtful(ray_buffer *buffer) {
    const ray_set *set = buffer->ray_set;
    const oc_mesh *struck = set->obstacle->mesh;
    const uint32_t *vertices = set->vertices->item_in_slot;
    const doubtful_ray *end = buffer->doubtful + buffer->doubtful_count;
    for (const doubtful_ray *each = buffer->doubtful; each < end; each++) {
        OC_PREFETCH(&set->source_body->mesh->vertices[vertices[each->slot]]);
        for (int corner = 0; corner < 3; corner++)
            OC_PREFETCH(&struck->vertices[struck->faces[each->faces[0]].vertex[corner]]);
    }
    int64_t hits = 0;
    for (const doubtful_ray *each = buffer->doubtful; each < end; each++) {
        vertex_ray ray;
        if (!start_ray(&ray, buffer, vertices[each->slot])) continue;
        for (unsigned i = 0; i < each->face_count; i++)
            if (!keep_crossing(&ray.walk.visitor, set->obstacle, each->faces[i])) break;
        if (ray.first.id.face < 0) continue;
        if (set->search->rows.limit > 0 && !add_row(buffer, &ray)) break;
        hits++;
    }
    buffer->doubtful_count = 0;
    if (hits) add_hits(buffer, hits, OC_WIDTH);
}

static void add_doubtful(ray_buffer *buffer, const oc_packet *packet, unsigned ray) {
    const ray_set *set = buffer->ray_set;
    doubtful_ray *added = &buffer->doubtful[buffer->doubtful_count++];
    added->slot = packet->cell->slots.first + ray;
    added->face_count = packet->candidate_counts[ray];
    memcpy(added->faces, packet->candidates[ray], sizeof added->faces);
    OC_PREFETCH(&set->vertices->item_in_slot[added->slot]);
    OC_PREFETCH(&set->obstacle->mesh->faces[added->faces[0]]);
    OC_PREFETCH(&set->obstacle->mesh->tree.item_in_slot[added->faces[0]]);
    if (buffer->doubtful_count == OC_STREAM_SIZE) settle_doubtful(buffer);
}

static bool can_trace_packets(ray_buffer *buffer) {
    const ray_set *set = buffer->ray_set;
    if (buffer->packet_state == PACKETS_UNTRIED) {
        bool is_aimed = oc_aim_packets(&buffer->packets, buffer->cones, set->obstacle,
                                       set->search->query->side, set->search->rows.limit > 0);
        buffer->packet_state = is_aimed ? PACKETS_AIMED : PACKETS_UNFIT;
    }
    return buffer->packet_state == PACKETS_AIMED;
}

/* Only a failed worker can end a count, and the walk of the cones sees that for itself. */
static bool take_packet(oc_cone_visitor *self, const oc_vertex_cell *cell) {
    ray_buffer *buffer = (ray_buffer *)self;
    if (!can_trace_packets(buffer)) return false;
    oc_packet packet;
    fill_packet(&packet, buffer->ray_set, cell);
    if (!oc_kernels_in_use->packet(&buffer->packets, &packet)) return false;

    int64_t hits = 0;
    const uint32_t *vertices = buffer->ray_set->vertices->item_in_slot + cell->slots.first;
    for (unsigned word = 0; 64 * word < cell->slots.end - cell->slots.first; word++) {
        hits += oc_bit_count64(packet.hits.words[word]);
        for (uint64_t left = packet.doubtful.words[word]; left; left &= left - 1)
            add_doubtful(buffer, &packet, 64 * word + oc_lowest_bit64(left));
        for (uint64_t left = packet.unsettled.words[word]; left; left &= left - 1)
            if (!add_ray(buffer, vertices[64 * word + oc_lowest_bit64(left)])) return true;
    }
    add_hits(buffer, hits, OC_WIDTH);
    oc_worker_step(buffer->worker, cell->slots.end - cell->slots.first);
    return true;
}

static void start_buffer(ray_buffer *buffer, const ray_set *set, oc_list *rows, oc_worker *worker) {
    buffer->base = (oc_cone_visitor){{add_ray_from_slot, 0, worker}, take_packet, 0};
    buffer->worker = worker;
    buffer->packet_state = PACKETS_UNTRIED;
    buffer->ray_set = set;
    buffer->rows = rows;
    buffer->count = buffer->doubtful_count = 0;
}

static void cast_from_subtree(const void *context, oc_child start, oc_list *rows,
                              oc_worker *worker) {
    const ray_set *set = context;
    ray_buffer buffer;
    start_buffer(&buffer, set, rows, worker);
    oc_ray_cones fan = {set->vertices, start, &set->source_body->matrix, set->center,
                        oc_max(set->search->query->overshoot, 0)};
    buffer.cones = &fan;
    if (!set->search->stops_at_first) add_hits(&buffer, 0, 0);
    if (!oc_walk_ray_cones(&fan, set->obstacle, &buffer.base) || worker->status != OC_OK) return;
    settle_doubtful(&buffer);
    cast_buffered(&buffer);
}

static ray_set ray_set_of(pose_search *t, const oc_body *a, const oc_body *b, int source) {
    const oc_body *source_body = source ? b : a;
    oc_vec center = oc_place(&source_body->matrix, center_in_mesh(t->query, source_body->mesh));
    return (ray_set){t, source_body, source ? a : b, source, center, NULL};
}

static int compare_hits(const void *first, const void *second) {
    const oc_vertex_ray_hit *a = first, *b = second;
    if (a->source != b->source) return OC_COMPARE(a->source, b->source);
    int by_a = OC_COMPARE(a->object_a, b->object_a), by_b = OC_COMPARE(a->object_b, b->object_b);
    int by_caster = a->source ? by_b : by_a, by_struck = a->source ? by_a : by_b;
    return by_caster ? by_caster : by_struck ? by_struck : OC_COMPARE(a->vertex, b->vertex);
}

static bool count_hits(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    pose_search *t = (pose_search *)self;
    bool is_only_pair = oc_are_lone_objects(t->query->a, t->query->b);
    for (int source = 0; source < 2; source++) {
        ray_set set = ray_set_of(t, a, b, source);
        set.vertices = oc_vertex_tree_of(set.source_body->mesh, self->worker);
        if (!set.vertices ||
            !oc_walk_subtrees(set.vertices, is_only_pair, cast_from_subtree, &set, t->rows.list,
                              sizeof(oc_vertex_ray_hit), self->worker))
            return false;
    }
    /* Rows beyond the limit must not pile up from one pair of bodies to the next. */
    if (!is_only_pair) oc_shortlist_trim(&t->rows, self->worker);
    return true;
}

static bool stop_if_hit(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    pose_search *t = (pose_search *)self;
    ray_set both[2] = {ray_set_of(t, a, b, 0), ray_set_of(t, a, b, 1)};
    /* If a centre is inside the other body most rays hit, so one is worth trying unculled. */
    for (const ray_set *set = both; set < both + 2; set++) {
        ray_buffer buffer;
        start_buffer(&buffer, set, NULL, self->worker);
        if (oc_aabb_contains(set->obstacle->bounds, set->center) && !add_ray(&buffer, 0))
            return false;
    }
    for (ray_set *set = both; set < both + 2 && t->count == 0; set++) {
        set->vertices = oc_vertex_tree_of(set->source_body->mesh, self->worker);
        if (!set->vertices) return false;
        cast_from_subtree(set, OC_ROOT, NULL, self->worker);
    }
    return t->count == 0;
}

/* How far a centre stands outside its body's bounds, at most. */
static double farthest_center(const oc_vertex_ray_query *query, const oc_target *target,
                              size_t pose_count, oc_worker *worker) {
    double farthest =
        target->earlier ? farthest_center(query, target->earlier, pose_count, worker) : 0;
    for (size_t i = 0; i < target->listed_count; i++) {
        const oc_object *object = &target->objects[i];
        oc_aabb bounds = object->mesh->vertex_bounds;
        oc_vec center = center_in_mesh(query, object->mesh);
        oc_vec outside = oc_sub(center, oc_upper(oc_lower(center, bounds.high), bounds.low));
        if (object->mesh->vertex_count == 0 || oc_magnitude(outside) == 0) continue;
        for (size_t pose = 0; pose < (object->moves ? pose_count : 1); pose++) {
            if (!oc_worker_step(worker, 1)) return 0;
            oc_matrix matrix = oc_object_matrix(object, pose);
            farthest =
                oc_max(farthest, oc_length(oc_apply_to_size(&matrix.linear, oc_abs(outside))));
        }
    }
    return farthest;
}

void oc_vertex_rays_prepare(oc_vertex_ray_query *query, size_t pose_count, oc_worker *worker) {
    double farthest = oc_max(farthest_center(query, query->a, pose_count, worker),
                             farthest_center(query, query->b, pose_count, worker));
    query->margin = (farthest + oc_max(query->overshoot, 0)) * OC_CROSSING_MARGIN;
    query->hits_before_packets = HITS_BEFORE_PACKETS;
}

bool oc_vertex_rays_collide(const oc_vertex_ray_query *query, size_t pose, oc_worker *worker) {
    pose_search t = {{stop_if_hit, query->margin, worker}, query, pose, .stops_at_first = true};
    oc_walk_body_pairs(query->a, query->b, pose, &t.base);
    return t.count > 0;
}

int64_t oc_vertex_ray_hits(const oc_vertex_ray_query *query, size_t pose, size_t limit,
                           oc_list *rows, oc_worker *worker) {
    pose_search t = {{count_hits, query->margin, worker},
                     query,
                     pose,
                     .rows = {rows, rows->count, limit, sizeof(oc_vertex_ray_hit), compare_hits}};
    oc_walk_body_pairs(query->a, query->b, pose, &t.base);
    if (worker->status != OC_OK) return 0;
    oc_shortlist_finish(&t.rows, worker);
    return t.count;
}
