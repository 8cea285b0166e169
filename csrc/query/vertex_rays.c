/* The rays from all vertices in a box lie in the beam from that box to the centre. So the vertices
 * get an octree of their own, and only those whose beams may meet the other body cast rays. */
#include "query/vertex_rays.h"

#include "octree/body_pairs.h"
#include "octree/relation.h"
#include "octree/vertex_tree.h"
#include "query/first_crossing.h"

/* What one pose has found so far. */
typedef struct {
    oc_body_pair_visitor base;
    const oc_vertex_ray_query *query;
    size_t pose;
    bool stops_at_first;
    oc_list *rows; /* NULL if the count is enough */
    int64_t count;
} tally;

/* The rays of one body against another. */
typedef struct {
    tally *tally;
    const oc_body *caster, *struck;
    int source;
    oc_vec center;
    const oc_tree *vertices;
    oc_relation relation;
    oc_vec end, end_half_size; /* of every beam, in the struck body's frame */
} volley;

typedef struct {
    oc_visitor base;
    const tally *tally;
    oc_ray ray;
    oc_vec center;
    double length;
    oc_face_crossing first;
} shot;

static oc_vec center_in_mesh(const oc_vertex_ray_query *query, const oc_mesh *mesh) {
    return query->aims_at_origin ? oc_splat(0) : mesh->mean;
}

static bool is_short_of_center(const shot *s, const oc_face_crossing *found) {
    double t = found->crossing.t, overshoot = s->tally->query->overshoot;
    if (fabs(t - 1) > 2 * OC_CROSSING_ERROR || fabs(overshoot) > OC_CROSSING_ERROR * s->length)
        return t * s->length < s->length + overshoot;

    /* Rounding cannot tell, but the centre's side of the face can. */
    const oc_triangle *face = &found->triangle;
    int side = oc_side_of_plane(face->a, face->b, face->c, s->center);
    return side ? side == (found->crossing.from_front ? -1 : 1) : overshoot > 0;
}

static bool strike(oc_visitor *self, const oc_body *body, uint32_t slot) {
    shot *s = (shot *)self;
    oc_face_crossing found = {.triangle = oc_body_triangle(body, slot)};
    if (!oc_ray_crosses(&s->ray, &found.triangle, s->tally->query->side, &found.crossing) ||
        !is_short_of_center(s, &found))
        return true;
    found.id = oc_body_face(body, slot);
    oc_keep_first_crossing(&s->first, &found, &s->ray, self);
    return s->tally->rows;
}

static bool add_row(const volley *v, const shot *s, uint32_t vertex) {
    oc_vertex_ray_hit *row = OC_APPEND(s->base.worker, v->tally->rows, oc_vertex_ray_hit);
    if (!row) return false;
    double t = s->first.crossing.t;
    *row = (oc_vertex_ray_hit){.pose = (int64_t)v->tally->pose,
                               .source = v->source,
                               .vertex = vertex,
                               .origin = s->ray.origin,
                               .direction = oc_unit(s->ray.direction),
                               .distance = t * s->length + 0.0,
                               .point = oc_along(s->ray.origin, s->ray.direction, t),
                               .face = s->first.id.face,
                               .object_a = (v->source ? v->struck : v->caster)->object,
                               .object_b = (v->source ? v->caster : v->struck)->object};
    return true;
}

/* Returns false to end the pose. */
static bool shoot(const volley *v, uint32_t vertex) {
    tally *t = v->tally;
    if (t->query->stride > 1 && vertex % t->query->stride) return true;
    oc_vec origin = oc_body_vertex(v->caster, vertex);
    if (oc_equal(origin, v->center)) return true;

    shot s;
    s.tally = t;
    s.ray = oc_ray_through(origin, v->center);
    s.center = v->center;
    s.length = oc_length(s.ray.direction);
    s.first.id = OC_NO_FACE;
    double overshoot = t->query->overshoot, last_t = overshoot ? 1 + overshoot / s.length : 1;
    s.base =
        (oc_visitor){strike, last_t * OC_CROSSING_MARGIN + 4 * OC_CROSSING_ERROR, t->base.worker};
    oc_walk_ray(v->struck, &s.ray, 0, &s.base);
    if (s.first.id.face < 0) return true;
    t->count++;
    return !t->stops_at_first && (!t->rows || add_row(v, &s, vertex));
}

static bool shoot_from_node(const volley *v, const oc_node *node) {
    for (unsigned lane = 0; oc_has_child(node, lane); lane++) {
        if (!oc_worker_step(v->tally->base.worker, 4)) return false;
        if (oc_is_beam_clear(v->struck, &v->relation, oc_child_box(node, lane), v->end,
                             v->end_half_size, v->tally->base.worker))
            continue;
        uint32_t child = node->child[lane];
        if (!node->leaf_size[lane] && !shoot_from_node(v, &v->vertices->nodes[child])) return false;
        for (uint32_t slot = child; slot < child + node->leaf_size[lane]; slot++)
            if (!shoot(v, v->vertices->item_in_slot[slot])) return false;
    }
    return true;
}

static bool shoot_from_body(tally *t, const oc_body *caster, const oc_body *struck, int source) {
    volley v = {.tally = t,
                .caster = caster,
                .struck = struck,
                .source = source,
                .center = oc_place(&caster->matrix, center_in_mesh(t->query, caster->mesh)),
                .vertices = oc_vertex_tree_of(caster->mesh, t->base.worker)};
    if (!v.vertices) return false;
    v.relation = oc_relate(v.vertices, &caster->matrix, struck);
    oc_vec past_center = oc_splat(oc_max(t->query->overshoot, 0));
    v.end = oc_view_point(&struck->view, v.center);
    v.end_half_size = oc_apply_to_size(&struck->view.to_frame, past_center);
    return shoot_from_node(&v, &v.vertices->nodes[0]);
}

static bool shoot_both_ways(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    return shoot_from_body((tally *)self, a, b, 0) && shoot_from_body((tally *)self, b, a, 1);
}

static int64_t count_rays(const oc_vertex_ray_query *query, size_t pose, bool stops_at_first,
                          oc_list *rows, oc_worker *worker) {
    tally t = {{shoot_both_ways, query->reach, worker}, query, pose, stops_at_first, rows, 0};
    oc_walk_body_pairs(query->a, query->b, pose, &t.base);
    return t.count;
}

/* How far a centre stands outside its body's bounds, at most. */
static double farthest_center(const oc_vertex_ray_query *query, const oc_target *target,
                              size_t pose_count) {
    double farthest = 0;
    for (size_t i = 0; i < target->object_count; i++) {
        const oc_object *object = &target->objects[i];
        oc_box bounds = object->mesh->vertex_bounds;
        oc_vec center = center_in_mesh(query, object->mesh);
        oc_vec outside = oc_sub(center, oc_upper(oc_lower(center, bounds.high), bounds.low));
        if (object->mesh->vertex_count == 0 || oc_magnitude(outside) == 0) continue;
        for (size_t pose = 0; pose < (object->moves ? pose_count : 1); pose++) {
            oc_matrix matrix = oc_object_matrix(object, pose);
            farthest =
                oc_max(farthest, oc_length(oc_apply_to_size(&matrix.linear, oc_abs(outside))));
        }
    }
    return farthest;
}

void oc_vertex_rays_prepare(oc_vertex_ray_query *query, size_t pose_count) {
    double farthest = oc_max(farthest_center(query, query->a, pose_count),
                             farthest_center(query, query->b, pose_count));
    query->reach = (farthest + oc_max(query->overshoot, 0)) * OC_CROSSING_MARGIN;
}

bool oc_vertex_rays_collide(const oc_vertex_ray_query *query, size_t pose, oc_worker *worker) {
    return count_rays(query, pose, true, NULL, worker) > 0;
}

static int compare_hits(const void *first, const void *second) {
    const oc_vertex_ray_hit *a = first, *b = second;
    if (a->source != b->source) return OC_COMPARE(a->source, b->source);
    int by_a = OC_COMPARE(a->object_a, b->object_a), by_b = OC_COMPARE(a->object_b, b->object_b);
    int by_caster = a->source ? by_b : by_a, by_struck = a->source ? by_a : by_b;
    return by_caster ? by_caster : by_struck ? by_struck : OC_COMPARE(a->vertex, b->vertex);
}

int64_t oc_vertex_ray_hits(const oc_vertex_ray_query *query, size_t pose, size_t limit,
                           oc_list *rows, oc_worker *worker) {
    size_t first = rows->count;
    int64_t count = count_rays(query, pose, false, limit ? rows : NULL, worker);
    if (worker->status != OC_OK) return 0;
    oc_list_sort(rows, first, sizeof(oc_vertex_ray_hit), compare_hits);
    if (rows->count - first > limit) rows->count = first + limit;
    return count;
}
