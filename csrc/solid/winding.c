#include "solid/winding.h"

#include "base/memory.h"
#include "mesh/bounds.h"
#include "traversal/one_tree.h"

#define FULL_SPHERE (4 * 3.14159265358979323846)

/* A ray that meets an edge is not counted. Another is tried, this many times. */
#define RAY_ATTEMPTS 8

typedef struct {
    oc_visitor base;
    oc_ray ray;
    const oc_closure *closure; /* NULL among the caps */
    int64_t exits;             /* less entries */
    int64_t crossings;
    bool starts_on_face, meets_edge;
} crossing_count;

static bool count_crossing(oc_visitor *self, const oc_body *body, uint32_t slot) {
    crossing_count *count = (crossing_count *)self;
    oc_triangle t = oc_body_triangle(body, slot);
    oc_crossing crossing;
    if (!oc_ray_crosses(&count->ray, &t, OC_SIDE_DOUBLE, &crossing)) return true;
    int weight = count->closure ? count->closure->weights[oc_face_number(body->mesh, slot)] : 1;
    count->exits += crossing.from_front ? -weight : weight;
    count->crossings++;
    count->meets_edge |= crossing.on_edge;
    count->starts_on_face = crossing.t == 0;
    return !count->starts_on_face;
}

/* Mostly toward the nearest side of the bounds, and at an angle that no model would have. */
static oc_vec ray_direction(oc_aabb bounds, oc_vec p, int attempt) {
    oc_vec offset = oc_sub(p, oc_aabb_center(bounds));
    oc_vec depth = oc_sub(oc_aabb_half_size(bounds), oc_abs(offset));
    int axis = depth.y < depth.x;
    axis = depth.z < oc_on_axis(depth, axis) ? 2 : axis;
    oc_vec direction = oc_xyz(0.0713972846105 + 0.1318407265939 * attempt,
                              -0.1094736281573 + 0.0577215664901 * attempt * attempt,
                              0.0931758264397 - 0.1732960148527 * attempt);
    return oc_with_axis(direction, axis, oc_on_axis(offset, axis) < 0 ? -1 : 1);
}

/* The slow way, face by face, for when no ray will do. */
static double summed_winding(const oc_body *body, const oc_closure *closure, oc_vec p,
                             oc_worker *worker) {
    /* Whole numbers add up alike in any order of the slots. */
    int64_t sum = 0;
    for (uint32_t slot = 0; slot < body->mesh->face_count && oc_worker_step(worker, 1); slot++) {
        oc_triangle t = oc_body_triangle(body, slot);
        int64_t angle = (int64_t)(oc_solid_angle(&t, p) * (0x1p32 / FULL_SPHERE));
        sum += angle * closure->weights[oc_face_number(body->mesh, slot)];
    }
    return (double)sum * 0x1p-32;
}

/* The fans' solid angle, leaving out children that cannot add more than `negligible`. */
typedef struct {
    const oc_body *caps;
    const oc_closure *closure;
    oc_vec p;
    double area_gain; /* the most that the matrix multiplies an area by */
    double negligible, angle, error;
    int64_t visits;
    oc_worker *worker;
} fan_sum;

static void add_fans(fan_sum *v, const oc_node *node, unsigned lane) {
    const oc_tree *tree = &v->caps->mesh->tree;
    oc_slots slots = oc_child_slots(tree, node, lane);
    const double *before = v->closure->fan_area_before;
    double area = before[slots.end] - before[slots.first] + 0x1p-40 * before[slots.end];
    oc_aabb box = oc_place_child(v->caps->mesh, node, lane, &v->caps->matrix);
    double gap = oc_aabb_gap(box, (oc_aabb){v->p, v->p});
    v->visits += 1 + node->leaf_size[lane];
    if (!oc_worker_step(v->worker, 2)) return;

    if (area * v->area_gain < v->negligible * gap * gap) {
        v->error += area * v->area_gain / (gap * gap);
    } else if (node->leaf_size[lane]) {
        for (uint32_t slot = slots.first; slot < slots.end; slot++) {
            if (oc_face_number(v->caps->mesh, slot) >= v->closure->fan_count) continue;
            oc_triangle t = oc_body_triangle(v->caps, slot);
            v->angle += oc_solid_angle(&t, v->p);
        }
    } else {
        const oc_node *child = &tree->nodes[node->child[lane]];
        for (unsigned inner = 0; oc_has_child(child, inner); inner++)
            add_fans(v, child, inner);
    }
}

static double without_fans(const oc_body *caps, const oc_closure *closure, oc_vec p,
                           double closed_winding, double threshold, int64_t *work,
                           oc_worker *worker) {
    const oc_vec *row = caps->matrix.linear.row;
    double area_gain =
        (oc_dot(row[0], row[0]) + oc_dot(row[1], row[1]) + oc_dot(row[2], row[2])) / 2;
    for (double negligible = 2;; negligible = negligible > 0x1p-12 ? negligible / 32 : 0) {
        fan_sum v = {caps, closure, p, area_gain, negligible, 0, 0, 0, worker};
        add_fans(&v, &caps->mesh->tree.nodes[0], 0);
        *work += v.visits;
        double number = closed_winding - v.angle / FULL_SPHERE;
        if (negligible == 0 || fabs(fabs(number) - threshold) > v.error / FULL_SPHERE)
            return number;
    }
}

oc_winding oc_winding_at(const oc_body *body, const oc_closure *closure, oc_vec p, double threshold,
                         oc_worker *worker) {
    oc_body caps;
    if (closure->caps) oc_body_place(&caps, closure->caps, &body->matrix, body->object);
    for (int attempt = 0; attempt < RAY_ATTEMPTS; attempt++) {
        crossing_count count = {.base = {count_crossing, INFINITY, worker},
                                .ray = oc_ray_along(p, ray_direction(body->bounds, p, attempt)),
                                .closure = closure};
        oc_walk_ray(body, &count.ray, 0, &count.base);
        if (count.starts_on_face) return (oc_winding){true, 0, count.crossings};
        count.closure = NULL;
        if (closure->caps) oc_walk_ray(&caps, &count.ray, 0, &count.base);
        /* The number is continuous across a cap, so a point on one can be moved off it. */
        if (count.starts_on_face) {
            double nudge = 0x1p-44 * oc_placed_magnitude(&body->matrix, body->mesh->bounds);
            p = oc_along(p, count.ray.direction, nudge);
        }
        if (count.starts_on_face || count.meets_edge) continue;

        double number = (double)count.exits;
        if (closure->caps && closure->fan_count)
            number = without_fans(&caps, closure, p, number, threshold, &count.crossings, worker);
        return (oc_winding){false, number, count.crossings};
    }
    return (oc_winding){false, summed_winding(body, closure, p, worker),
                        (int64_t)body->mesh->face_count};
}

bool oc_closure_measure_fans(oc_closure *closure, oc_worker *worker) {
    const oc_mesh *caps = closure->caps;
    double *before = oc_worker_needs(worker, oc_allocate(caps->face_count + 1, sizeof *before));
    closure->fan_area_before = before;
    if (before) before[0] = 0;
    for (uint32_t slot = 0; slot < caps->face_count && oc_worker_step(worker, 1); slot++) {
        oc_triangle t = oc_mesh_triangle(caps, slot);
        bool is_fan = oc_face_number(caps, slot) < closure->fan_count;
        before[slot + 1] = before[slot] + (is_fan ? oc_length(oc_vector_area(&t)) : 0);
    }
    return worker->status == OC_OK;
}

void oc_closure_free(oc_closure *closure) {
    oc_free(closure->weights);
    oc_mesh_free(closure->caps);
    oc_free(closure->fan_area_before);
}
