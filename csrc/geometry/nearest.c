#include "geometry/nearest.h"

#include <float.h>

/* Until finished(), `distance` holds its square. */
OC_INLINE oc_nearest candidate(oc_vec point, oc_vec offset) {
    return (oc_nearest){oc_dot(offset, offset), point, offset};
}

OC_INLINE oc_nearest finished(oc_nearest nearest) {
    nearest.distance = sqrt(nearest.distance);
    return nearest;
}

OC_INLINE void keep_nearer(oc_nearest *best, oc_nearest other) {
    if (other.distance < best->distance) *best = other;
}

OC_INLINE oc_segment in_fixed_order(oc_segment edge) {
    return oc_precedes(edge.end, edge.start) ? (oc_segment){edge.end, edge.start} : edge;
}

OC_INLINE oc_nearest on_ordered_edge(oc_segment edge, oc_vec p) {
    oc_vec along = oc_sub(edge.end, edge.start), offset = oc_sub(p, edge.start);
    double progress = oc_dot(offset, along), whole = oc_dot(along, along);
    if (progress <= 0) return candidate(edge.start, offset);
    if (progress >= whole) return candidate(edge.end, oc_sub(p, edge.end));
    oc_vec step = oc_scale(along, progress / whole);
    return candidate(oc_add(edge.start, step), oc_sub(offset, step));
}

bool oc_is_over_face(const oc_triangle *t, oc_vec normal, oc_vec p) {
    oc_vec ab = oc_sub(t->b, t->a), bc = oc_sub(t->c, t->b), ca = oc_sub(t->a, t->c);
    oc_vec ap = oc_sub(p, t->a), bp = oc_sub(p, t->b), cp = oc_sub(p, t->c);
    double inwardness =
        oc_min(oc_min(oc_dot(oc_cross(ab, ap), normal), oc_dot(oc_cross(bc, bp), normal)),
               oc_dot(oc_cross(ca, cp), normal));
    if (!(inwardness > 0)) return false;
    if (inwardness * inwardness > 0x1p-60 * (oc_dot(ab, ab) + oc_dot(ca, ca)) *
                                      (oc_dot(ap, ap) + oc_dot(bp, bp) + oc_dot(cp, cp)))
        return true;

    /* Beyond the tip of a needle the edges' sides are lost in rounding, but this is not. */
    return !((oc_dot(ab, ap) <= 0 && oc_dot(ca, ap) >= 0) ||
             (oc_dot(bc, bp) <= 0 && oc_dot(ab, bp) >= 0) ||
             (oc_dot(ca, cp) <= 0 && oc_dot(bc, cp) >= 0));
}

OC_INLINE oc_nearest foot(oc_vec p, oc_vec normal, double height) {
    oc_vec offset = oc_scale(normal, height);
    return (oc_nearest){fabs(height), oc_sub(p, offset), offset};
}

oc_nearest oc_nearest_to_point(const oc_triangle *t, oc_vec normal, oc_vec p) {
    if (oc_is_over_face(t, normal, p)) return foot(p, normal, oc_dot(oc_sub(p, t->a), normal));
    oc_nearest best = on_ordered_edge(in_fixed_order(oc_triangle_edge(t, 0)), p);
    keep_nearer(&best, on_ordered_edge(in_fixed_order(oc_triangle_edge(t, 1)), p));
    keep_nearer(&best, on_ordered_edge(in_fixed_order(oc_triangle_edge(t, 2)), p));
    return finished(best);
}

/* The lines' common perpendicular gives a first point on `other`. Each is then projected on the
 * other in turn, which mends both the clamping and the error of nearly parallel lines. */
static oc_nearest between_ordered_edges(oc_segment edge, oc_segment other) {
    oc_vec u = oc_sub(edge.end, edge.start), v = oc_sub(other.end, other.start);
    oc_vec w = oc_sub(other.start, edge.start), across = oc_cross(v, u);
    double uu = oc_dot(u, u), vv = oc_dot(v, v), skew = oc_dot(across, across);
    double s = skew > 0 ? oc_clamp(oc_dot(oc_cross(u, w), across) / skew, 0, 1) : 0;
    double t = uu > 0 ? oc_clamp(oc_dot(oc_along(w, v, s), u) / uu, 0, 1) : 0;
    if (t == 0 || t == 1) {
        oc_vec corner = t == 0 ? edge.start : edge.end;
        return candidate(corner, oc_negate(on_ordered_edge(other, corner).offset));
    }
    s = vv > 0 ? oc_clamp(oc_dot(oc_sub(oc_scale(u, t), w), v) / vv, 0, 1) : 0;
    if (s == 0 || s == 1) return on_ordered_edge(edge, s == 0 ? other.start : other.end);
    return candidate(oc_along(edge.start, u, t), oc_sub(oc_along(w, v, s), oc_scale(u, t)));
}

oc_nearest oc_nearest_to_segment(const oc_triangle *t, oc_vec normal, oc_segment segment) {
    if (oc_equal(segment.start, segment.end)) return oc_nearest_to_point(t, normal, segment.start);
    segment = in_fixed_order(segment);
    oc_vec ends[2] = {segment.start, segment.end};
    double heights[2] = {oc_dot(oc_sub(ends[0], t->a), normal),
                         oc_dot(oc_sub(ends[1], t->a), normal)};
    int lower = fabs(heights[1]) < fabs(heights[0]);
    bool straddles = oc_sign(heights[0]) * oc_sign(heights[1]) < 0;
    if (straddles) {
        double fraction = heights[0] / (heights[0] - heights[1]);
        oc_vec crossing = oc_along(ends[0], oc_sub(ends[1], ends[0]), fraction);
        if (oc_is_over_face(t, normal, crossing)) return foot(crossing, normal, 0);
    } else if (oc_is_over_face(t, normal, ends[lower])) {
        return foot(ends[lower], normal, heights[lower]);
    }

    /* Else the segment nears the plane outside the face, so an edge is nearest. Only rounding can
     * leave an end over the face nearer than that. */
    oc_nearest best = between_ordered_edges(in_fixed_order(oc_triangle_edge(t, 0)), segment);
    keep_nearer(&best, between_ordered_edges(in_fixed_order(oc_triangle_edge(t, 1)), segment));
    keep_nearer(&best, between_ordered_edges(in_fixed_order(oc_triangle_edge(t, 2)), segment));
    best = finished(best);
    for (int i = 0; i < 2; i++)
        if (fabs(heights[i]) < best.distance && oc_is_over_face(t, normal, ends[i]))
            best = foot(ends[i], normal, heights[i]);
    return best;
}

static bool comes_first(const oc_triangle *s, const oc_triangle *t) {
    for (int i = 0; i < 3; i++)
        if (!oc_equal(s->corner[i], t->corner[i])) return oc_precedes(s->corner[i], t->corner[i]);
    return true;
}

/* Lowers `gap` to that from a corner of `t` to the face of `s`, where that is less. */
static void try_corners(const oc_triangle *s, const oc_triangle *t, double *gap, oc_vec *on_s,
                        oc_vec *on_t) {
    oc_vec normal = oc_triangle_normal(s);
    for (int i = 0; i < 3; i++) {
        double height = oc_dot(oc_sub(t->corner[i], s->a), normal);
        if (!(fabs(height) < *gap) || !oc_is_over_face(s, normal, t->corner[i])) continue;
        *gap = fabs(height);
        *on_s = foot(t->corner[i], normal, height).point;
        *on_t = t->corner[i];
    }
}

static oc_gap gap_in_order(const oc_triangle *s, const oc_triangle *t) {
    oc_nearest best = {.distance = INFINITY};
    for (int i = 0; i < 3; i++) {
        oc_segment edge = in_fixed_order(oc_triangle_edge(s, i));
        for (int j = 0; j < 3; j++)
            keep_nearer(&best, between_ordered_edges(edge, in_fixed_order(oc_triangle_edge(t, j))));
    }
    oc_gap gap = {sqrt(best.distance), best.point, oc_add(best.point, best.offset)};
    try_corners(s, t, &gap.distance, &gap.on_first, &gap.on_second);
    try_corners(t, s, &gap.distance, &gap.on_second, &gap.on_first);
    gap.distance = oc_max(gap.distance, DBL_MIN);
    return gap;
}

/* Whether all offsets lie over `distance` along the axis, or all that far against it. */
OC_INLINE bool are_beyond(const oc_vec offsets[9], oc_vec axis, double distance) {
    double low = INFINITY, high = -INFINITY, square = oc_dot(axis, axis);
    for (int i = 0; i < 9; i++) {
        double height = oc_dot(offsets[i], axis);
        low = oc_min(low, height);
        high = oc_max(high, height);
    }
    return square > 0x1p-900 && oc_max(low, -high) > distance * sqrt(square);
}

OC_INLINE oc_vec area_vector(const oc_triangle *t) {
    return oc_cross(oc_sub(t->b, t->a), oc_sub(t->c, t->a));
}

/* The gap along any axis is a lower bound. The line between the nearest corners is a good one, and
 * where a small face lies over a large one, so is the large one's normal. Either gap is made of
 * differences of corners, with under 32 roundings of the longest of those. */
bool oc_are_surely_farther(const oc_triangle *s, const oc_triangle *t, double distance) {
    oc_vec offsets[9];
    int nearest = 0;
    double least = INFINITY, most = 0;
    for (int i = 0; i < 9; i++) {
        offsets[i] = oc_sub(t->corner[i % 3], s->corner[i / 3]);
        double square = oc_dot(offsets[i], offsets[i]);
        nearest = square < least ? i : nearest;
        least = oc_min(least, square);
        most = oc_max(most, square);
    }
    double needed = distance + 256 * OC_ROUNDING * sqrt(most);
    if (!(least > 0x1p-900 && least > needed * needed)) return false;
    if (are_beyond(offsets, offsets[nearest], needed)) return true;
    oc_vec first = area_vector(s), second = area_vector(t);
    return are_beyond(offsets, oc_dot(first, first) > oc_dot(second, second) ? first : second,
                      needed);
}

oc_gap oc_gap_between_triangles(const oc_triangle *s, const oc_triangle *t) {
    if (comes_first(s, t)) return gap_in_order(s, t);
    oc_gap gap = gap_in_order(t, s);
    return (oc_gap){gap.distance, gap.on_second, gap.on_first};
}
