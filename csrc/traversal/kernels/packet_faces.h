/* The rays of a packet against the faces of a leaf. Each is certain to hit, certain to miss, or
 * left with a few candidates for float64. packet_rays.h has the terms of the bounds on errors. */
#pragma once

#include "traversal/kernels/packet_rays.h"
#include "traversal/kernels/stack.h"

typedef struct {
    triangles corners;
    lanes depth_error; /* of a crossing, but for the errors of its weights */
    lanes edge_error;  /* E, of an edge value */
    lanes low, high;   /* hold the true depths of the face */
} packet_leaf;

OC_INLINE lanes range_of(lanes a, lanes b, lanes c) {
    return v_sub(v_max3(a, b, c), v_min3(a, b, c));
}

/* A corner's offset from a ray, x - u * z, has the errors of x and z, and two roundings of at most
 * (1 + |u|) R, which `corner_error` includes. So it is off by at most D = (1 + |u|) times the sum
 * of that and the drift.
 *
 * A face's offsets from any ray differ by at most its `width` W, and by D more at each end. E need
 * hold only where the ray is within the face, truly or as computed, and there no offset of either
 * kind exceeds m = W + 3 D. Errors of D then move each of an edge value's two products by at most
 * 2 D m. The products round by e m^2 each, and their difference by twice that. So E = 4 (D + e m)
 * m, and a sixteenth more covers the rounding of the bounds themselves. */
OC_INLINE packet_leaf open_packet_leaf(const packet_walk *w, uint32_t first, unsigned size) {
    const float *corners = oc_leaf_corners(w->probe->obstacle, first);
    triangles t = {from_center(w, corners, size), from_center(w, corners + 3 * size, size),
                   from_center(w, corners + 6 * size, size)};
    lanes low = v_min3(t.a.z, t.b.z, t.c.z), high = v_max3(t.a.z, t.b.z, t.c.z);
    lanes drift = drift_of(w, low, high), depth_error = v_add(drift, v_all(w->probe->depth_error));
    lanes d = v_mul(v_add(drift, v_all(w->probe->corner_error)), v_all(1 + w->steepest));
    lanes width = v_madd(v_sub(high, low), v_all(w->steepest),
                         v_max(range_of(t.a.x, t.b.x, t.c.x), range_of(t.a.y, t.b.y, t.c.y)));
    lanes m = v_madd(d, v_all(3), width);
    lanes edge_error = v_mul(v_madd(m, v_all(0x1p-24f), d), v_mul(m, v_all(4.25f)));
    return (packet_leaf){t, depth_error, edge_error, v_sub(low, depth_error),
                         v_add(high, depth_error)};
}

typedef struct {
    lanes x, y;
} offsets;

OC_INLINE offsets offsets_from_ray(lanes3 p, lanes u, lanes v) {
    return (offsets){v_nmadd(u, p.z, p.x), v_nmadd(v, p.z, p.y)};
}

/* Unfused, so that rounding can make it zero but never give it the wrong sign. */
OC_INLINE lanes edge_value(offsets p, offsets q) {
    return v_sub(v_mul(p.x, q.y), v_mul(p.y, q.x));
}

/* A ray's line crosses a face if these three have one sign (Woop, Benthin and Wald, "Watertight
 * Ray/Triangle Intersection", 2013). */
OC_INLINE lanes3 edge_values(const packet_walk *w, const triangles *t, unsigned ray) {
    lanes u = v_all(w->u[ray]), v = v_all(w->v[ray]);
    offsets a = offsets_from_ray(t->a, u, v), b = offsets_from_ray(t->b, u, v),
            c = offsets_from_ray(t->c, u, v);
    return (lanes3){edge_value(b, c), edge_value(c, a), edge_value(a, b)};
}

/* Over E where the line is certain to cross from a side that counts, and under -E where it is
 * certain not to. */
OC_INLINE lanes inset_of(const packet_walk *w, lanes3 edges) {
    return v_max(v_sub(v_min3(edges.x, edges.y, edges.z), v_all(w->positive_penalty)),
                 v_sub(v_all(-w->negative_penalty), v3_largest(edges)));
}

/* A bit for each face that a ray may hit, and for each that it is certain to. */
typedef struct {
    unsigned possible, certain;
    lanes least_depth;
} crossings;

/* Narrows the crossings of a line to those of its ray.
 *
 * The depth of a crossing is the mean of the corners' depths, weighted by the sizes of the edge
 * values. The true weights make the corners' differences from that depth add up to 0, so weights
 * that are each off by E, and add up to S, move the mean by 3 E / S of the range of depths. The
 * mean has 7 roundings of at most R, and its bounds one more, which `depth_error` includes with the
 * corners' own error. Where S vanishes the bounds are infinite or NaNs, and settle nothing. */
OC_INLINE crossings within_ray(const packet_walk *w, const packet_leaf *leaf, unsigned ray,
                               lanes3 edges, unsigned possible, unsigned certain) {
    const triangles *t = &leaf->corners;
    lanes3 weights = v3_abs(edges);
    lanes per_weight = v_div(v_all(1), v3_sum(weights));
    lanes depth = v_mul(v3_dot(weights, (lanes3){t->a.z, t->b.z, t->c.z}), per_weight);
    lanes shift = v_mul(v_mul(leaf->edge_error, v_all(3)), v_sub(leaf->high, leaf->low));
    lanes error = v_madd(shift, per_weight, leaf->depth_error);
    lanes low = v_sub(depth, error), high = v_add(depth, error);
    lanes top = v_all(w->top[ray]), bottom = v_all(w->bottom[ray]);
    return (crossings){possible & ~(v_above(low, top) | v_above(bottom, high)),
                       certain & v_above(top, high) & v_above(low, bottom), low};
}

/* Lists the faces that a ray may hit. A certain hit rules out all that lie behind it. */
OC_INLINE void keep_candidates(packet_walk *w, unsigned ray, uint32_t first, const crossings *c) {
    oc_packet *packet = w->packet;
    if (c->certain) {
        float depths[OC_LANES];
        v_store(depths, c->least_depth);
        w->bottom[ray] = depths[oc_lowest_bit(c->certain)];
    }
    for (unsigned left = c->possible; left; left &= left - 1) {
        if (packet->candidate_counts[ray] == OC_MOST_CANDIDATES) {
            oc_add_ray(&packet->unsettled, ray);
            return;
        }
        packet->candidates[ray][packet->candidate_counts[ray]++] = first + oc_lowest_bit(left);
    }
    oc_add_ray(&packet->doubtful, ray);
}

/* Returns whether a ray needs no more tests, since it is certain to hit one of a leaf's `faces`.
 * That is hard to predict, so where a whole face lies between the ray's ends it takes no branch. */
OC_INLINE bool test_ray(packet_walk *w, const packet_leaf *leaf, uint32_t first, unsigned faces,
                        unsigned ray) {
    lanes3 edges = edge_values(w, &leaf->corners, ray);
    lanes inset = inset_of(w, edges), surplus = v_sub(inset, leaf->edge_error);
    lanes room =
        v_min(v_sub(v_all(w->top[ray]), leaf->high), v_sub(leaf->low, v_all(w->bottom[ray])));
    unsigned possible = faces & ~v_above(v_negate(leaf->edge_error), inset);
    unsigned settling = faces & w->settling_lanes & v_above(v_min(surplus, room), v_all(0));
    if (possible == settling) return settling;

    crossings c = within_ray(w, leaf, ray, edges, possible, faces & v_above(surplus, v_all(0)));
    if (c.certain & w->settling_lanes) return true;
    if (c.possible) keep_candidates(w, ray, first, &c);
    return false;
}

/* Returns how many rays it tested. */
OC_NOT_INLINE int test_packet_leaf(packet_walk *w, uint32_t first, unsigned size,
                                   const oc_ray_mask *rays) {
    packet_leaf leaf = open_packet_leaf(w, first, size);
    int tests = 0;
    for (unsigned word = 0; word < w->word_count; word++) {
        uint64_t hits = 0;
        for (uint64_t left = rays->words[word]; left; left &= left - 1, tests++) {
            unsigned bit = oc_lowest_bit64(left);
            hits |= (uint64_t)test_ray(w, &leaf, first, first_lanes(size), 64 * word + bit) << bit;
        }
        w->packet->hits.words[word] |= hits;
        w->packet->rays.words[word] &= ~hits;
    }
    return tests;
}
