#include "depth/tolerance.h"

#include "solid/shells.h"

/* As parts of a diagonal. */
#define SIZE_TOLERANCE 1e-5
#define FLOAT32_CAP 1e-3
#define FLOAT64_CAP 1e-4

static oc_vec axis_lengths(const oc_body *body) {
    const oc_linear *m = &body->matrix.linear;
    return oc_xyz(oc_length(oc_column(m, 0)), oc_length(oc_column(m, 1)),
                  oc_length(oc_column(m, 2)));
}

static oc_vec stretched(const oc_body *body, oc_vec v) {
    oc_vec lengths = axis_lengths(body);
    return body->mesh->face_count ? oc_xyz(v.x * lengths.x, v.y * lengths.y, v.z * lengths.z)
                                  : oc_splat(0);
}

double oc_body_diagonal(const oc_body *body) {
    return oc_length(stretched(body, oc_sub(body->mesh->bounds.high, body->mesh->bounds.low)));
}

/* Float32 moves a coordinate by up to 2^-24 of its size. Two faces that were meant to coincide may
 * each move so, along a diagonal: 2 sqrt(3) < 4 times that. */
double oc_storage_rounding(const oc_body *body) {
    return 0x1p-22 * oc_magnitude(stretched(body, oc_aabb_extent(body->mesh->bounds)));
}

/* Float64 that stands far from its origin may have been through float32 unknown to us, or may be
 * exact, so it gets less benefit of the doubt. analysis/doubts.py warns where the first cap binds.
 */
static double capped_rounding(const oc_body *body, double diagonal) {
    return oc_min(oc_storage_rounding(body),
                  (body->mesh->is_float32 ? FLOAT32_CAP : FLOAT64_CAP) * diagonal);
}

double oc_storage_tolerance(const oc_body *a, const oc_body *b) {
    double diagonal = oc_min(oc_body_diagonal(a), oc_body_diagonal(b));
    return oc_max(capped_rounding(a, diagonal), capped_rounding(b, diagonal));
}

double oc_size_tolerance(const oc_body *body) {
    return SIZE_TOLERANCE * oc_body_diagonal(body);
}

double oc_rounding_tolerance(const oc_body *a, const oc_body *b) {
    return oc_max(oc_min(oc_size_tolerance(a), oc_size_tolerance(b)), oc_storage_tolerance(a, b));
}

double oc_most_rounding_tolerance(double diagonal, double rounding) {
    return oc_max(SIZE_TOLERANCE * diagonal, oc_min(rounding, FLOAT32_CAP * diagonal));
}

static double root_of_area(const oc_body *body, oc_worker *worker) {
    const oc_shells *shells = oc_shells_of(body->mesh, worker);
    return shells && shells->area > 0 ? sqrt(shells->area) * oc_magnitude(axis_lengths(body))
                                      : INFINITY;
}

double oc_negligible_length(const oc_body *a, const oc_body *b, oc_worker *worker) {
    return oc_min(oc_rounding_tolerance(a, b),
                  1e-3 * oc_min(root_of_area(a, worker), root_of_area(b, worker)));
}

/* 32 float64 roundings: 4 in each of two placed points, and the rest in a distance between them. */
double oc_arithmetic_noise(const oc_body *a, const oc_body *b) {
    return 0x1p-48 * oc_max(oc_placed_magnitude(&a->matrix, a->mesh->bounds),
                            oc_placed_magnitude(&b->matrix, b->mesh->bounds));
}
