/* The expanding polytope algorithm. The translations of `a` at which the hulls meet are their
 * Minkowski difference, b - a. A polytope of its support points grows within it. The polytope's
 * nearest face bounds the answer from below, and each support plane bounds it from above. */
#include "separation/hulls.h"

#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "geometry/predicates.h"
#include "mesh/vertex_past.h"

/* After so many points, bounds that agree to OC_HULL_ACCURACY will do. Two balls about one
 * centre, for which all directions tie, get there with about a thousand. */
#define EXACT_POINTS 256
#define MOST_POINTS 8192

typedef struct {
    oc_vec difference, on_a;
} support;

typedef struct {
    uint32_t corner[3];
    oc_vec normal;
    double offset;
} facet;

typedef struct {
    uint32_t from, to;
} edge;

typedef struct {
    const oc_body *a, *b;
    oc_list points, facets, horizon;
    oc_hull_separation best;
    oc_worker *worker;
} polytope;

static oc_vec farthest_vertex(const oc_body *body, oc_vec direction, oc_worker *worker) {
    oc_vec own = oc_apply_transposed(&body->matrix.linear, direction);
    int32_t vertex = oc_support_vertex(body->mesh, oc_unit(own), worker);
    return oc_body_vertex(body, vertex < 0 ? 0 : (size_t)vertex);
}

/* Also lowers the upper bound. */
static support support_along(polytope *p, oc_vec direction) {
    oc_vec on_a = farthest_vertex(p->a, oc_negate(direction), p->worker),
           on_b = farthest_vertex(p->b, direction, p->worker);
    support found = {oc_sub(on_b, on_a), on_a};
    double distance = oc_dot(found.difference, direction);
    if (distance < p->best.distance)
        p->best = (oc_hull_separation){direction, distance, on_a, on_b};
    return found;
}

static oc_triangle triangle_of(const polytope *p, const uint32_t corner[3]) {
    const support *points = p->points.items;
    return (oc_triangle){
        {points[corner[0]].difference, points[corner[1]].difference, points[corner[2]].difference}};
}

static void add_facet(polytope *p, uint32_t i, uint32_t j, uint32_t k) {
    facet *f = OC_APPEND(p->worker, &p->facets, facet);
    if (!f) return;
    *f = (facet){.corner = {i, j, k}};
    oc_triangle t = triangle_of(p, f->corner);
    f->normal = oc_triangle_normal(&t);
    f->offset = oc_dot(f->normal, t.a);
}

static bool add_point(polytope *p, support point) {
    support *added = OC_APPEND(p->worker, &p->points, support);
    if (added) *added = point;
    return added;
}

/* Of the two support points along an axis, the one that is farther along it from `base`. */
static support support_off(polytope *p, oc_vec axis, oc_vec base) {
    support up = support_along(p, axis), down = support_along(p, oc_negate(axis));
    return oc_dot(oc_sub(up.difference, base), axis) >= oc_dot(oc_sub(base, down.difference), axis)
               ? up
               : down;
}

/* Returns false if the difference is flat. The upper bound is then that across it. */
static bool start_tetrahedron(polytope *p) {
    support first = support_along(p, oc_xyz(1, 0, 0));
    oc_vec base = first.difference;
    support second = support_off(p, oc_xyz(1, 0, 0), base);
    oc_vec along = oc_unit(oc_sub(second.difference, base));
    if (along.x == 0) return false;
    support third = support_off(p, oc_unit(oc_xyz(-along.y, along.x, 0)), base);
    oc_vec normal = oc_triangle_normal(&(oc_triangle){{base, second.difference, third.difference}});
    if (oc_magnitude(normal) == 0) return false;
    support fourth = support_off(p, normal, base);
    int side = oc_side_of_plane(base, second.difference, third.difference, fourth.difference);
    if (!side || !add_point(p, first) || !add_point(p, side < 0 ? second : third) ||
        !add_point(p, side < 0 ? third : second) || !add_point(p, fourth))
        return false;
    add_facet(p, 0, 1, 2);
    add_facet(p, 1, 0, 3);
    add_facet(p, 2, 1, 3);
    add_facet(p, 0, 2, 3);
    return p->worker->status == OC_OK;
}

/* An edge between two removed facets comes twice, and cancels. */
static void toggle_horizon(polytope *p, edge e) {
    edge *edges = p->horizon.items;
    for (size_t i = 0; i < p->horizon.count; i++) {
        if (edges[i].from != e.to || edges[i].to != e.from) continue;
        edges[i] = edges[--p->horizon.count];
        return;
    }
    edge *added = OC_APPEND(p->worker, &p->horizon, edge);
    if (added) *added = e;
}

/* Which facets see the point is decided exactly, so the polytope stays convex. Returns false if
 * none does. */
static bool expand(polytope *p, support point) {
    facet *facets = p->facets.items;
    size_t kept = 0;
    p->horizon.count = 0;
    for (size_t i = 0; i < p->facets.count; i++) {
        oc_triangle t = triangle_of(p, facets[i].corner);
        if (oc_side_of_plane(t.a, t.b, t.c, point.difference) <= 0) {
            facets[kept++] = facets[i];
            continue;
        }
        for (int k = 0; k < 3; k++)
            toggle_horizon(p, (edge){facets[i].corner[k], facets[i].corner[oc_next_corner(k)]});
    }
    p->facets.count = kept;
    if (!p->horizon.count || !add_point(p, point)) return false;
    const edge *edges = p->horizon.items;
    for (size_t i = 0; i < p->horizon.count; i++)
        add_facet(p, edges[i].from, edges[i].to, (uint32_t)p->points.count - 1);
    return oc_worker_step(p->worker, (int64_t)kept);
}

static facet nearest_facet(const polytope *p) {
    const facet *facets = p->facets.items, *nearest = facets;
    for (size_t i = 1; i < p->facets.count; i++)
        if (facets[i].offset < nearest->offset) nearest = &facets[i];
    return *nearest;
}

/* The point of the polytope that is nearest to the move is a mix of three support points. The same
 * mix of their vertices lies on each hull. */
static void find_witnesses(polytope *p) {
    oc_vec move = oc_scale(p->best.direction, p->best.distance);
    const facet *facets = p->facets.items;
    const support *points = p->points.items;
    double least = INFINITY;
    for (const facet *f = facets; f < facets + p->facets.count; f++) {
        oc_triangle t = triangle_of(p, f->corner);
        oc_nearest nearest = oc_nearest_to_point(&t, f->normal, move);
        double area = oc_dot(oc_vector_area(&t), f->normal);
        if (nearest.distance >= least || !(area > 0)) continue;
        least = nearest.distance;
        oc_vec base = points[f->corner[0]].on_a;
        p->best.point_a = base;
        for (int k = 1; k < 3; k++) {
            oc_triangle part = t;
            part.corner[k] = nearest.point;
            p->best.point_a = oc_along(p->best.point_a, oc_sub(points[f->corner[k]].on_a, base),
                                       oc_dot(oc_vector_area(&part), f->normal) / area);
        }
        p->best.point_b = oc_add(p->best.point_a, nearest.point);
    }
}

oc_hull_separation oc_separate_hulls(const oc_body *a, const oc_body *b, oc_worker *worker) {
    polytope p = {a, b, .best.distance = INFINITY, .worker = worker};
    double noise = oc_arithmetic_noise(a, b);
    if (start_tetrahedron(&p)) {
        while (p.points.count < MOST_POINTS && p.best.distance > 0) {
            facet nearest = nearest_facet(&p);
            support point = support_along(&p, nearest.normal);
            double slack = p.points.count < EXACT_POINTS ? 0 : OC_HULL_ACCURACY * nearest.offset;
            if (p.best.distance - nearest.offset <= oc_max(slack, noise) || !expand(&p, point))
                break;
        }
        find_witnesses(&p);
    }
    oc_list_free(&p.points);
    oc_list_free(&p.facets);
    oc_list_free(&p.horizon);
    return p.best;
}
