/* A part at one moment. Most are far from everything, so a box is placed first, and the body only
 * for a pair that boxes cannot part. */
#pragma once

#include "scene/body.h"

/* A mesh's bounds under a matrix: a parallelepiped. */
typedef struct {
    oc_vec center, half_edges[3];
} oc_placed_box;

oc_placed_box oc_place_box(const oc_matrix *matrix, oc_aabb box);

typedef struct {
    oc_aabb bounds;
    oc_placed_box box;
    double error; /* of the box, as a distance */
    const oc_mesh *mesh;
    const oc_matrix *matrix;
    int64_t object;
    const oc_body *body; /* NULL until it is needed */
    oc_body own_body;
} oc_placed_part;

/* The mesh has faces, and only they are bounded. The matrix, or the body, must outlive the part. */
void oc_place_part(oc_placed_part *part, const oc_mesh *mesh, const oc_matrix *matrix,
                   int64_t object);
void oc_view_body_as_part(oc_placed_part *part, const oc_body *body, int64_t object);

const oc_body *oc_part_body(oc_placed_part *part);

/* A lower bound on the gap, by their boxes. Once that is over `enough` it is not improved. */
double oc_least_part_gap(const oc_placed_part *a, const oc_placed_part *b, double enough);

/* False proves a gap of over `limit`, by their boxes and the vertices of the smaller part. */
bool oc_parts_may_be_within(oc_placed_part *a, oc_placed_part *b, double limit, oc_worker *worker);

/* An upper bound on what oc_bodies_distance gives, from one vertex that faces the other part. It
 * may be infinite where it would be over `limit`. */
double oc_most_part_gap(oc_placed_part *a, oc_placed_part *b, double limit, oc_worker *worker);

/* As oc_bodies_collide. */
bool oc_parts_collide(oc_placed_part *a, oc_placed_part *b, double margin, oc_worker *worker);

/* Where a part may go from here. Each of its points x moves by s (shift + turn x (x - the box's
 * centre)) + s^2 curve for some s in [-1, 1], and by up to `rest` more; and in all by no more than
 * `most`. */
typedef struct {
    oc_vec shift, turn, curve;
    double rest, most;
} oc_travel;

/* False proves that they stay over `margin` apart. True means that they are now within the margin
 * plus the most that both travel. `near_slot` starts as any number, and remembers from call to call
 * which face was near; the answer does not depend on it. */
bool oc_parts_may_meet(oc_placed_part *a, oc_placed_part *b, const oc_travel travels[2],
                       double margin, uint32_t *near_slot, oc_worker *worker);
