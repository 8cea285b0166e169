/* The float32 walks of one tree or two, compiled once for each instruction set.
 *
 * A kernel culls, and the one for packets also certifies hits. What it cannot settle is decided in
 * float64 by a visitor, so answers do not depend on the instruction set. It goes roughly in the
 * order of a key, a lower bound on how far away an item is, and skips what lies past the visitor's
 * limit.
 *
 * Probes are in the tree's frame. Their `pad` covers all error that grows with their own
 * coordinates; the tree's bounds cover what grows with the items'. */
#pragma once

#include "scene/body.h"
#include "traversal/kernels/ray_packet.h"

typedef struct oc_visitor oc_visitor;

struct oc_visitor {
    /* Returns false to end the walk. It may lower `limit`. */
    bool (*visit)(oc_visitor *self, const oc_body *body, uint32_t slot);
    double limit;
    oc_worker *worker;
};

typedef struct {
    const oc_tree *tree;
    const oc_body *body; /* NULL in the tree of a group */
    oc_visitor *visitor;
    double limit_scale, limit_offset; /* from the visitor's limit to the probe's units */
} oc_walk;

/* The key is the t of origin + t * direction. The largest coordinate of `direction` is 1 or -1. */
typedef struct {
    float origin[3], direction[3], pad;
    int dominant_axis;
} oc_ray_probe;

/* A box about a point, or a segment. The key is the square of the distance, with each axis
 * multiplied by its `stretch`. */
typedef struct {
    float start[3], along[3]; /* the centre of the box and zero, or the segment */
    float pad;                /* in any direction, and holding the box */
    float low[3], high[3];    /* padded bounds */
    float stretch[3], least_stretch;
} oc_near_probe;

typedef union {
    oc_ray_probe ray;
    oc_near_probe near;
} oc_probe;

/* A capsule of the world, about its centre. In a frame its ends are ellipsoids. */
typedef struct {
    float half_axis[3];
    float ball[3][3];     /* maps the unit ball to an end */
    float to_world[3][3]; /* the inverse of that, roughly and at any scale */
    float pad;            /* in any direction */
    float small_size;     /* boxes with shorter sides are worth testing against the round shape */
} oc_capsule_probe;

/* A box that moves and grows evenly while the key runs from 0 to 1. Its size includes the pad. */
typedef struct {
    float center[3], move[3], half_size[3], growth[3];
    const oc_capsule_probe *capsule; /* the true shape within the box, or NULL */
} oc_swept_box_probe;

/* A turned box of the world, which in a frame is a parallelepiped. The key is its gauge. */
typedef struct {
    float center[3], pad;                      /* the pad is on each axis */
    float center_low[3], center_high[3];       /* the centre, less and plus the pad */
    float inverse_extent[3];                   /* of the half size of its bounds */
    float half_edges[3][3];                    /* from the centre to the middle of a side */
    float to_local[3][3], to_local_size[3][3]; /* to its axes, and the same without signs */
    float half_size[3], inverse_half_size[3], local_pad[3]; /* along those */
    bool is_aligned; /* its axes are the frame's, and the three matrices are not set */
    float *key;      /* if set, the walk is unsorted, and puts each key here before its visit */
} oc_turned_box_probe;

/* One of two trees that are walked together. */
typedef struct {
    const oc_tree *tree;
    oc_child start;
    float face_areas[3]; /* of a unit cube of its frame, in the world and at any common scale */
} oc_pair_tree;

/* One of the two in the other's frame. */
typedef struct {
    oc_pair_tree base;
    float origin[3], edges[3][3]; /* a point p of the tree is at origin + sum of p[i] * edges[i] */
    float edge_sizes[3][3];       /* the edges without their signs */
    float face_sizes[3][3];       /* likewise, the cross product of the two other edges */
    float error, error_rate; /* of a point of the tree at magnitude m: error + error_rate * m */
} oc_overlap_side;

typedef struct oc_cone_visitor oc_cone_visitor;

struct oc_cone_visitor {
    oc_visitor base; /* visits vertices, and has no limit */
    /* Is first offered each cell of up to `cell_size` vertices, which it may raise as far as
     * OC_PACKET_SIZE. Returns true if it has dealt with them. */
    bool (*take_cell)(oc_cone_visitor *self, const oc_vertex_cell *cell);
    uint32_t cell_size;
};

/* Rays from the vertices in one tree to a box, in the frame of another that they may hit. */
typedef struct {
    oc_overlap_side side;
    const oc_tree *obstacle;
    float end[3], end_half_size[3];
    float middle[3]; /* the obstacle's mean vertex */
} oc_cone_probe;

/* One of the two in a frame that they share. Lengths there are the world's, scaled. */
typedef struct {
    oc_pair_tree base;
    float origin[3], edges[3][3];
    float faces[3][3]; /* the rows of the inverse of that map, roughly and at any scale */
    float error, error_rate;
} oc_distance_side;

typedef struct {
    oc_distance_side sides[2];
    double limit_scale;
    bool seeks_least; /* the visitor lowers its limit to each gap that it finds */
} oc_distance_probe;

typedef struct oc_pair_visitor oc_pair_visitor;

struct oc_pair_visitor {
    /* Returns false to end the walk. It may lower `limit`, which is on the distance. */
    bool (*visit)(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b);
    double limit;
    oc_worker *worker;
};

/* A limit that allows for the rounding and the underflow of keys. Past the range of float32 it is
 * infinite. */
OC_INLINE float oc_rounded_up(double limit) {
    return limit < 0x1p120 ? (float)(limit * (1 + 4 * OC_FLOAT_ERROR)) + 0x1p-120f : INFINITY;
}

OC_INLINE void oc_to_floats(float floats[3], oc_vec v) {
    floats[0] = (float)v.x;
    floats[1] = (float)v.y;
    floats[2] = (float)v.z;
}

/* A stream is a batch of probes that walk one tree together. */
#define OC_STREAM_SIZE 32
#define OC_STREAM_DEPTH 13 /* streams in deeper trees would take too much of a small stack */

typedef struct {
    bool (*single)(const oc_walk *, const oc_probe *);
    /* From 1 to OC_STREAM_SIZE walks of one body. Tells which were ended by their visitors. */
    void (*stream)(const oc_walk *, const oc_probe *, unsigned count, bool *has_ended);
} oc_probe_kernels;

typedef struct oc_leaf_list oc_leaf_list;

typedef struct oc_list_probe oc_list_probe;

/* See leaf_list.h. A ranking gathers the leaves near each probe, and measures their faces. */
typedef struct {
    void (*rank_for_points)(oc_leaf_list *), (*rank_for_segments)(oc_leaf_list *);
    bool (*visit)(const oc_leaf_list *, const oc_list_probe *, oc_visitor *); /* after a ranking */
} oc_list_kernels;

/* Each returns false if the visitor ended the walk, or its worker has failed. */
typedef struct {
    const char *name;
    oc_probe_kernels ray, point, segment;
    oc_list_kernels list;
    bool (*swept_box)(const oc_walk *, const oc_swept_box_probe *);
    bool (*turned_box)(const oc_walk *, const oc_turned_box_probe *);
    bool (*overlap)(const oc_overlap_side sides[2], oc_pair_visitor *); /* for a limit of 0 */
    bool (*distance)(const oc_distance_probe *, oc_pair_visitor *);
    bool (*cones)(const oc_cone_probe *, oc_cone_visitor *);
    bool (*packet)(const oc_packet_probe *, oc_packet *); /* false if the rays spread too widely */
} oc_kernels;

extern const oc_kernels oc_scalar_kernels, oc_baseline_kernels, oc_avx2_kernels;

#define OC_MAX_KERNEL_SETS 3

/* Lists the sets that this processor can run, the fastest first, and returns their count. */
int oc_usable_kernels(const oc_kernels *sets[OC_MAX_KERNEL_SETS]);

/* The set that all walks use. It may be changed only while none is running. */
extern const oc_kernels *oc_kernels_in_use;
