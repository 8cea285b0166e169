/* Rays. Triangles are sheared so that the ray becomes an axis, as in Woop, Benthin and Wald,
 * "Watertight Ray/Triangle Intersection", 2013, and ruled out only beyond a bound on the error. */
#pragma once

#include "traversal/kernels/stream.h"

typedef struct {
    const oc_ray_probe *ray;
    float inverse[3], entry_offset[3], exit_offset[3];
    uint32_t entry_row[3], exit_row[3]; /* of a node's six rows of bounds */
    uint32_t x, y, z;                   /* the axes, with the dominant one last */
} prepared_ray;

OC_INLINE unsigned ray_misses_children(const void *probe, const oc_tree *tree, uint32_t node,
                                       lanes limit, lanes *keys) {
    const prepared_ray *r = probe;
    const char *bounds = (const char *)&tree->nodes[node];
    lanes entry[3], exit[3];
    for (int axis = 0; axis < 3; axis++) {
        entry[axis] = v_madd(v_load((const float *)(bounds + r->entry_row[axis])),
                             v_all(r->inverse[axis]), v_all(r->entry_offset[axis]));
        exit[axis] = v_madd(v_load((const float *)(bounds + r->exit_row[axis])),
                            v_all(r->inverse[axis]), v_all(r->exit_offset[axis]));
    }
    *keys = v_max(v_max(entry[0], entry[1]), v_positive_part(entry[2]));
    return v_above(*keys, v_min(v_min(exit[0], exit[1]), v_min(exit[2], limit)));
}

/* With z as the ray's t. */
OC_INLINE lanes3 sheared_corner(const prepared_ray *r, const float *corner, size_t size) {
    const float *origin = r->ray->origin, *direction = r->ray->direction;
    lanes x = v_sub(v_load(corner + r->x * size), v_all(origin[r->x]));
    lanes y = v_sub(v_load(corner + r->y * size), v_all(origin[r->y]));
    lanes z = v_sub(v_load(corner + r->z * size), v_all(origin[r->z]));
    z = v_mul(z, v_all(direction[r->z]));
    return (lanes3){v_nmadd(z, v_all(direction[r->x]), x), v_nmadd(z, v_all(direction[r->y]), y),
                    z};
}

OC_INLINE lanes turn_about_ray(lanes3 from, lanes3 to) {
    return v_nmadd(from.y, to.x, v_mul(from.x, to.y));
}

OC_INLINE unsigned ray_misses_triangles(const void *probe, const float *corners, unsigned size,
                                        lanes limit, lanes *keys) {
    const prepared_ray *r = probe;
    lanes3 a = sheared_corner(r, corners, size), b = sheared_corner(r, corners + 3 * size, size),
           c = sheared_corner(r, corners + 6 * size, size);
    lanes3 extent = v3_max(v3_max(v3_abs(a), v3_abs(b)), v3_abs(c));
    lanes width = v_max(extent.x, extent.y);
    /* A sheared corner is within `error` of its place, and a turn has four products of two. */
    lanes error = v_madd(v_add(width, extent.z), v_all(OC_FLOAT_ERROR), v_all(2 * r->ray->pad));
    lanes turn_error = v_mul(v_mul(error, v_all(4)), v_add(width, error));

    lanes ab = turn_about_ray(a, b), bc = turn_about_ray(b, c), ca = turn_about_ray(c, a);
    unsigned passes_beside =
        v_above(v_max3(ab, bc, ca), turn_error) & v_above(v_negate(turn_error), v_min3(ab, bc, ca));
    *keys = v_positive_part(v_sub(v_min3(a.z, b.z, c.z), error));
    return passes_beside | v_above(*keys, v_min(v_add(v_max3(a.z, b.z, c.z), error), limit));
}

OC_INLINE void prepare_ray(prepared_ray *r, const oc_ray_probe *ray) {
    r->ray = ray;
    r->z = (uint32_t)ray->dominant_axis;
    r->x = (r->z + 1) % 3;
    r->y = 3 - r->x - r->z;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float direction = ray->direction[axis];
        float inverse = 1 / (direction + copysignf(0x1p-60f, direction));
        float pad = copysignf(ray->pad, direction);
        uint32_t is_falling = signbit(direction) != 0;
        r->inverse[axis] = inverse;
        r->entry_offset[axis] = (-pad - ray->origin[axis]) * inverse;
        r->exit_offset[axis] = (pad - ray->origin[axis]) * inverse;
        r->entry_row[axis] = (axis + 3 * is_falling) * sizeof(float[OC_WIDTH]);
        r->exit_row[axis] = (axis + 3 - 3 * is_falling) * sizeof(float[OC_WIDTH]);
    }
}

static bool walk_ray(const oc_walk *walk, const oc_probe *probe) {
    prepared_ray r;
    prepare_ray(&r, &probe->ray);
    return walk_tree(walk, &r, ray_misses_children, ray_misses_triangles, false);
}

static void stream_rays(const oc_walk *walks, const oc_probe *probes, unsigned count,
                        bool *has_ended) {
    prepared_ray r[OC_STREAM_SIZE];
    for (unsigned i = 0; i < count; i++)
        prepare_ray(&r[i], &probes[i].ray);
    walk_stream(walks, (const char *)r, sizeof *r, count, has_ended, ray_misses_children,
                ray_misses_triangles, false);
}
