/* The rays of a packet, which end at one centre, in coordinates of their own.
 *
 * Those are the body's frame's, from the centre, with the axes renamed and signed so that z grows
 * toward the vertices. A ray is then the points z * (u, v, 1) over a range of depths z.
 *
 * In the bounds on errors, e = 2^-24 is one rounding and R is the most that a coordinate of a
 * corner can be. A computed ray is not quite the true one: its vertex V is off by some d, whose
 * coordinates are within `vertex_error`. The linear map q + d * q.z / V.z keeps the centre, takes
 * the true ray onto the computed one, and changes no crossing, order or side. So the rays count as
 * exact, and a corner at depth z as moved by a drift of up to |z| * vertex_error / V.z. */
#pragma once

#include "traversal/kernels/packet_index.h"

/* Vertices that spread wider than this about the axis make no packet. */
#define STEEPEST_SLOPE 3.0f

/* Nor do those within this many times their error of the centre's depth. */
#define LEAST_DEPTH_IN_ERRORS 0x1p10f

typedef struct {
    const oc_packet_probe *probe;
    oc_packet *packet;
    unsigned word_count; /* of a mask, that are in use */
    int axes[3];
    float sign, center[3];
    float u[OC_PACKET_SIZE], v[OC_PACKET_SIZE];
    float per_u[OC_PACKET_SIZE], per_v[OC_PACKET_SIZE]; /* their inverses */
    float top[OC_PACKET_SIZE], bottom[OC_PACKET_SIZE];  /* the depths of a ray's vertex and end */
    ray_index by_u, by_v;
    float most_top, least_bottom, steepest, error_rate;
    float positive_penalty, negative_penalty; /* infinite if faces that wind so do not count */
    unsigned settling_lanes; /* all, or none if a certain hit may not be the one that is wanted */
    int work_left;           /* see WORK_PER_RAY */
} packet_walk;

/* Eight vertices from `first` on, from the centre. The last one fills the lanes past `count`. */
OC_INLINE lanes3 packet_vertices(const oc_packet_probe *p, uint32_t first, unsigned count) {
    size_t stride = oc_point_stride(p->vertices);
    const float *x = p->vertices->points + first;
    lanes3 at = v3_load(x, stride);
    if (count < OC_LANES) {
        float last[3] = {x[count - 1], x[stride + count - 1], x[2 * stride + count - 1]};
        at = v3_select(v_first(count), at, v3_all(last));
    }
    return v3_combine_onto(p->edges, at, v3_all(p->offset));
}

OC_INLINE void choose_axes(packet_walk *w, float vertices[3][OC_PACKET_SIZE], unsigned count) {
    float sum[3];
    int z = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum[axis] = vertices[axis][0] + vertices[axis][count / 2] + vertices[axis][count - 1];
        if (fabsf(sum[axis]) > fabsf(sum[z])) z = axis;
    }
    w->sign = sum[z] < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        w->axes[i] = (z + 1 + i) % 3;
        w->center[i] = w->probe->center[w->axes[i]];
    }
    /* A face whose corners wind positively about a ray has its front toward the vertex, unless the
     * axes were reversed. */
    oc_side positive = w->sign > 0 ? OC_SIDE_FRONT : OC_SIDE_BACK, side = w->probe->side;
    w->positive_penalty = side == OC_SIDE_DOUBLE || side == positive ? 0 : INFINITY;
    w->negative_penalty = side != positive ? 0 : INFINITY;
}

/* A slope that is too small to divide by is changed by far less than any box's padding. */
OC_INLINE lanes inverse_slope(lanes slope) {
    lanes least = v_all(OC_FLOAT_FLOOR);
    return v_div(v_all(1), v_select(v_less(v_abs(slope), least), least, slope));
}

/* Returns false if the rays make no packet. */
OC_NOT_INLINE bool aim_packet(packet_walk *w) {
    const oc_packet_probe *p = w->probe;
    oc_slots slots = w->packet->cell->slots;
    unsigned count = slots.end - slots.first;
    float vertices[3][OC_PACKET_SIZE];
    for (unsigned i = 0; i < count; i += OC_LANES) {
        lanes3 at = packet_vertices(p, slots.first + i, count - i);
        v_store(vertices[0] + i, at.x);
        v_store(vertices[1] + i, at.y);
        v_store(vertices[2] + i, at.z);
    }
    choose_axes(w, vertices, count);

    lanes steepest = v_all(0), least_bottom = v_all(INFINITY);
    lanes least_top = v_all(INFINITY), most_top = v_all(0);
    for (unsigned i = 0; i < count; i += OC_LANES) {
        lanes z = v_load(vertices[w->axes[2]] + i), top = v_mul(z, v_all(w->sign));
        if (v_above(v_all(LEAST_DEPTH_IN_ERRORS * p->vertex_error), top)) return false;
        lanes u = v_div(v_load(vertices[w->axes[0]] + i), z);
        lanes v = v_div(v_load(vertices[w->axes[1]] + i), z);
        lanes bottom = v_mul(top, v_load(w->packet->ends + i));
        v_store(w->u + i, u);
        v_store(w->v + i, v);
        v_store(w->per_u + i, inverse_slope(u));
        v_store(w->per_v + i, inverse_slope(v));
        v_store(w->top + i, top);
        v_store(w->bottom + i, bottom);
        steepest = v_max3(steepest, v_abs(u), v_abs(v));
        least_bottom = v_min(least_bottom, bottom);
        least_top = v_min(least_top, top);
        most_top = v_max(most_top, top);
    }
    w->steepest = v_first_lane(v_greatest(steepest));
    if (w->steepest > STEEPEST_SLOPE) return false;
    w->least_bottom = v_first_lane(v_least(least_bottom));
    index_rays(&w->by_u, w->u, count);
    index_rays(&w->by_v, w->v, count);
    w->most_top = v_first_lane(v_greatest(most_top));
    w->error_rate = p->vertex_error / v_first_lane(v_least(least_top));
    w->settling_lanes = p->wants_first ? 0 : first_lanes(OC_LANES);
    w->word_count = (count + 63) / 64;

    return true;
}

/* Eight points of the body's frame, whose x, y and z lie `stride` floats apart. */
OC_INLINE lanes3 from_center(const packet_walk *w, const float *x, size_t stride) {
    lanes3 at = {v_load(x + w->axes[0] * stride), v_load(x + w->axes[1] * stride),
                 v_load(x + w->axes[2] * stride)};
    return v3_scale(v3_sub(at, v3_all(w->center)), v_all(w->sign));
}

/* How far the map that makes a ray exact moves the points whose depths lie from `low` to `high`. */
OC_INLINE lanes drift_of(const packet_walk *w, lanes low, lanes high) {
    return v_mul(v_max(high, v_negate(low)), v_all(w->error_rate));
}
