/* A mesh is cut into slices by parallel planes. From a point inside a closed surface, every ray
 * along those planes meets it, so the box around a slice of the faces also holds that slice of the
 * inside. An open surface gets one box, since what lies between its faces counts as near it. */
#include "query/proxies.h"

#include <string.h>

#include "base/memory.h"
#include "solid/shells.h"

/* Slicing is tried on a mesh with under this part of the area of its box, and kept if the slices'
 * boxes have under this part too. */
#define SPARSE 0.5

/* The principal axes must shrink the box to this part of its area. */
#define WORTHWHILE 0.9

/* Rounds of Jacobi's method. Any axes are safe, and these are near enough. */
#define JACOBI_ROUNDS 4

typedef struct {
    oc_linear axes;
    size_t count;
    oc_aabb boxes[OC_MAX_PROXIES];
} slicing;

typedef struct {
    oc_derived derived;
    oc_linear axes, slice_axes;
    oc_aabb whole;
    size_t slice_count; /* 0 if one box does as well */
    oc_aabb slices[];
} mesh_proxies;

/* Turns axes i and j so that the vertices' scatter has no term between them. */
static void diagonalise(oc_linear *axes, const oc_linear *scatter, int i, int j) {
    oc_vec u = axes->row[i], v = axes->row[j];
    double between = 2 * oc_dot(u, oc_apply(scatter, v));
    double excess = oc_dot(u, oc_apply(scatter, u)) - oc_dot(v, oc_apply(scatter, v));
    double divisor = excess + copysign(sqrt(excess * excess + between * between), excess);
    if (!(fabs(divisor) > fabs(between) / 2)) return;
    axes->row[i] = oc_unit(oc_along(u, v, between / divisor));
    axes->row[j] = oc_unit(oc_along(v, u, -between / divisor));
}

static oc_linear principal_axes(const oc_mesh *mesh, oc_worker *worker) {
    oc_linear scatter = {0}, axes = OC_IDENTITY.linear;
    for (size_t i = 0; i < mesh->vertex_count && oc_worker_pass(worker, i); i++) {
        oc_vec p = oc_sub(mesh->vertices[i], mesh->mean);
        scatter.row[0] = oc_along(scatter.row[0], p, p.x);
        scatter.row[1] = oc_along(scatter.row[1], p, p.y);
        scatter.row[2] = oc_along(scatter.row[2], p, p.z);
    }
    for (int step = 0; step < 3 * JACOBI_ROUNDS; step++)
        diagonalise(&axes, &scatter, step % 3, (step + 1) % 3);
    return oc_orthonormal_axes(axes.row[0], axes.row[1]);
}

static double area_of(oc_aabb box) {
    return 8 * oc_box_area(oc_aabb_half_size(box));
}

static oc_aabb bounds_along(const oc_mesh *mesh, const oc_linear *axes, oc_worker *worker) {
    oc_aabb bounds = oc_aabb_empty();
    for (size_t i = 0; i < mesh->vertex_count && oc_worker_pass(worker, i); i++)
        bounds = oc_aabb_with(bounds, oc_apply(axes, mesh->vertices[i]));
    return bounds;
}

/* The sum is in whole 2^-40ths of `area`, so that the order of the faces cannot change it. */
static bool has_less_area(const oc_mesh *mesh, double area, oc_worker *worker) {
    double sum = 0;
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++) {
        oc_triangle t = oc_mesh_triangle(mesh, slot);
        sum += floor(0x1p39 * oc_length(oc_cross(oc_sub(t.b, t.a), oc_sub(t.c, t.a))) / area);
        if (!(sum < 0x1p40)) return false;
    }
    return true;
}

/* The edge runs from `from` to `to`, counted in slices. A face that is cut by planes has all its
 * new corners on its edges, so those are enough. */
static void add_edge(slicing *s, oc_segment edge, double from, double to) {
    int first = (int)oc_min(oc_min(from, to), OC_MAX_PROXIES - 1);
    int last = (int)oc_min(oc_max(from, to), OC_MAX_PROXIES - 1);
    oc_aabb *own = &s->boxes[from < to ? first : last];
    *own = oc_aabb_with(*own, edge.start);
    for (int plane = first + 1; plane <= last; plane++) {
        oc_vec p = oc_along(edge.start, oc_sub(edge.end, edge.start), (plane - from) / (to - from));
        s->boxes[plane - 1] = oc_aabb_with(s->boxes[plane - 1], p);
        s->boxes[plane] = oc_aabb_with(s->boxes[plane], p);
    }
}

/* Drops the empty slices, joins neighbours that one box fits as well, and returns the total area.
 */
static double merge_slices(slicing *s) {
    s->count = 0;
    for (size_t i = 0; i < OC_MAX_PROXIES; i++) {
        oc_aabb next = s->boxes[i], *last = &s->boxes[s->count ? s->count - 1 : 0];
        if (next.low.x > next.high.x) continue;
        oc_aabb both = oc_aabb_union(*last, next);
        if (s->count && area_of(both) <= area_of(*last) + area_of(next))
            *last = both;
        else
            s->boxes[s->count++] = next;
    }
    double area = 0;
    for (size_t i = 0; i < s->count; i++)
        area += area_of(s->boxes[i]);
    return area;
}

/* `bounds` are the mesh's along `s->axes`. Returns the area of the slices' boxes. */
static double slice(slicing *s, const oc_mesh *mesh, oc_aabb bounds, int axis, oc_worker *worker) {
    double low = oc_on_axis(bounds.low, axis), length = oc_on_axis(bounds.high, axis) - low;
    if (!(length > 0x1p-900)) return INFINITY;
    for (size_t i = 0; i < OC_MAX_PROXIES; i++)
        s->boxes[i] = oc_aabb_empty();
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 2); slot++) {
        oc_triangle t = oc_mesh_triangle(mesh, slot);
        double at[3];
        for (int i = 0; i < 3; i++) {
            t.corner[i] = oc_apply(&s->axes, t.corner[i]);
            at[i] = (oc_on_axis(t.corner[i], axis) - low) * (OC_MAX_PROXIES / length);
        }
        for (int i = 0; i < 3; i++)
            add_edge(s, (oc_segment){t.corner[i], t.corner[(i + 1) % 3]}, at[i], at[(i + 1) % 3]);
    }
    return merge_slices(s);
}

static void free_proxies(oc_derived *proxies) {
    oc_free(proxies);
}

static oc_derived *derive_proxies(const oc_mesh *mesh, oc_worker *worker) {
    oc_linear axes[2] = {OC_IDENTITY.linear, principal_axes(mesh, worker)};
    oc_aabb bounds[2] = {mesh->bounds, bounds_along(mesh, &axes[1], worker)};
    int chosen = area_of(bounds[1]) < WORTHWHILE * area_of(bounds[0]);

    slicing best = {.count = 0};
    double least = SPARSE * area_of(bounds[chosen]);
    bool is_sparse = has_less_area(mesh, least, worker);
    for (int i = 0; is_sparse && i < 6 && worker->status == OC_OK; i++) {
        slicing tried = {.axes = axes[i / 3]};
        double area = slice(&tried, mesh, bounds[i / 3], i % 3, worker);
        if (area < least) {
            least = area;
            best = tried;
        }
    }
    if (worker->status != OC_OK) return NULL;
    size_t slice_bytes = best.count * sizeof(oc_aabb);
    mesh_proxies *proxies = oc_worker_needs(worker, oc_allocate(1, sizeof *proxies + slice_bytes));
    if (!proxies) return NULL;
    *proxies = (mesh_proxies){{free_proxies}, axes[chosen], best.axes, bounds[chosen], best.count};
    memcpy(proxies->slices, best.boxes, slice_bytes);
    return &proxies->derived;
}

/* Slivers over cracks are in no slice, so a mesh that needs any does not count. */
static bool is_exactly_closed(const oc_mesh *mesh, oc_worker *worker) {
    const oc_shells *shells = oc_shells_of(mesh, worker);
    return shells && shells->is_closed && !shells->closure.caps;
}

/* How far beyond its convex hull a solid may have an inside, in the mesh's own lengths. There the
 * winding number is that of the fans over its holes, which from a distance d is at most their area
 * over 4 pi d^2. To pass 1/2 takes d^2 < area / 6. */
static double reach_of_holes(const oc_mesh *mesh, oc_worker *worker) {
    const oc_shells *solid = oc_solid_of(mesh, worker);
    if (!solid || !solid->closure.fan_count) return 0;
    return sqrt(solid->closure.fan_area_before[solid->closure.caps->face_count] / 6);
}

size_t oc_body_proxies(const oc_body *body, oc_obb boxes[OC_MAX_PROXIES], oc_worker *worker) {
    const oc_mesh *mesh = body->mesh;
    const mesh_proxies *p =
        (const mesh_proxies *)oc_mesh_derived(mesh, OC_DERIVED_PROXIES, derive_proxies, worker);
    if (!p) return 0;

    /* In roundings of the mesh's largest coordinate, which the matrix magnifies: 48 for axes that
     * are not quite orthonormal, 6 to turn a vertex, 28 to cut an edge and 24 to place the box.
     * Those 106 are in any direction, so 3 times as many for the change of norm: under 512. The
     * translation rounds once in a vertex and once in the box, on each of 3 axes, and the narrow
     * phase may misjudge a distance by oc_arithmetic_noise, 32 roundings: under 64. */
    double gain = oc_magnitude(oc_apply_to_size(&body->matrix.linear, oc_splat(1)));
    double extent = gain * oc_magnitude(oc_aabb_extent(mesh->vertex_bounds));
    double error = OC_ROUNDING * (512 * extent + 64 * oc_magnitude(body->matrix.translation));
    /* A report warns of a neighbour that rounding to float32 may have moved clear. */
    if (mesh->is_float32) error += 0x1p-22 * extent;
    /* The matrix stretches no length by more than sqrt(3) times `gain`. */
    error += 1.75 * gain * reach_of_holes(mesh, worker);
    if (p->slice_count == 0 || !is_exactly_closed(mesh, worker)) {
        boxes[0] = oc_place_obb(&body->matrix, &p->axes, p->whole, error);
        return worker->status == OC_OK;
    }
    for (size_t i = 0; i < p->slice_count; i++)
        boxes[i] = oc_place_obb(&body->matrix, &p->slice_axes, p->slices[i], error);
    return p->slice_count;
}
