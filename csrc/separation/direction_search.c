/* Many directions are tried, and the best few are improved. The improvement follows Je, Tang, Lee,
 * Lee and Kim, "PolyDepth: Real-Time Penetration Depth Computation Using Iterative Contact-Space
 * Projection", 2012: the planes of the contacts so far stand in for the free space, and the origin
 * is projected on them. */
#include "separation/direction_search.h"

#include "depth/penetration.h"
#include "depth/tolerance.h"
#include "separation/hulls.h"
#include "separation/line_search.h"
#include "separation/relaxation.h"
#include "solid/convexity.h"

/* So many exits are improved, of those that are at most PROMISING times as far as the nearest. */
#define KEPT_EXITS 6
#define PROMISING 2.0

#define MOST_PLANES 12
#define MOST_DESCENTS 16

/* As parts of the distance: a gain worth another descent, and one that is more than rounding. */
#define GOOD_GAIN 1e-3
#define LEAST_GAIN 1e-9

/* The hulls' direction, those of the relaxations, two faces' edges, two bodies' axes, and a cube's.
 */
#define MOST_DIRECTIONS (1 + (3 + OC_RELAXATION_ROUNDS) + 12 + 12 + 26)

typedef struct {
    const oc_mover *mover;
    double slack;
    double least; /* no move is free that is shorter */
    oc_vec tried[MOST_DIRECTIONS];
    int tried_count;
    oc_way_out exits[KEPT_EXITS]; /* nearest first */
} search;

static oc_way_out exit_along(const search *s, oc_vec direction, double latest) {
    return (oc_way_out){direction, oc_first_free_place(s->mover, (oc_line){.direction = direction},
                                                       s->least, latest)};
}

static bool is_nearer(const oc_way_out *exit, const oc_way_out *other) {
    return exit->parting.time < (1 - LEAST_GAIN) * other->parting.time;
}

static bool are_alike(oc_vec u, oc_vec v) {
    return oc_magnitude(oc_sub(u, v)) < LEAST_GAIN;
}

/* Of exits through one plane only the nearest is kept, as they would all descend to one place. */
static void keep_exit(search *s, oc_way_out exit) {
    int place = 0;
    while (place < KEPT_EXITS - 1 &&
           !are_alike(s->exits[place].parting.beyond.normal, exit.parting.beyond.normal))
        place++;
    if (!is_nearer(&exit, &s->exits[place])) return;
    for (; place > 0 && is_nearer(&exit, &s->exits[place - 1]); place--)
        s->exits[place] = s->exits[place - 1];
    s->exits[place] = exit;
}

static void try_direction(search *s, oc_vec direction) {
    if (oc_magnitude(direction) == 0) return;
    direction = oc_unit(direction);
    for (int i = 0; i < s->tried_count; i++)
        if (are_alike(s->tried[i], direction)) return;
    s->tried[s->tried_count++] = direction;
    double latest =
        oc_min(PROMISING * s->exits[0].parting.time, s->exits[KEPT_EXITS - 1].parting.time);
    keep_exit(s, exit_along(s, direction, latest));
}

static void try_both_ways(search *s, oc_vec direction) {
    try_direction(s, direction);
    try_direction(s, oc_negate(direction));
}

/* Where no faces cross they may coincide, and then each search from the origin would go through all
 * of them. No move shorter than the depth is free. A power of two hides how that varies with the
 * trees. */
static double short_of_depth(const oc_body *a, const oc_body *b, oc_worker *worker) {
    double depth = oc_bodies_penetration(a, b, oc_rounding_tolerance(a, b), worker).depth;
    return depth > 0 ? ldexp(0.5, ilogb(0.7 * depth)) : 0;
}

/* A part that is held on all sides slides out along its own edges or axes. */
static void try_likely_directions(search *s, const oc_body *a, const oc_body *b) {
    oc_relaxation relaxed = oc_relax(s->mover, oc_splat(0), OC_PLANES_OF_EITHER, s->slack);
    if (relaxed.count == 0) s->least = short_of_depth(a, b, s->mover->worker);
    try_direction(s, relaxed.move);
    for (oc_plane_source source = OC_PLANES_OF_A; relaxed.count && source <= OC_PLANES_OF_B;
         source++)
        try_direction(s, oc_relax(s->mover, oc_splat(0), source, s->slack / 8).move);
    for (int i = 0; i < relaxed.count; i++)
        try_direction(s, relaxed.planes[i].normal);
    for (int i = 0; i < 3; i++) {
        try_both_ways(s, oc_column(&a->matrix.linear, i));
        try_both_ways(s, oc_column(&b->matrix.linear, i));
        for (int face = 0; face < 2; face++)
            try_both_ways(s, oc_edge_vector(&relaxed.first_faces[face], i));
    }
    for (int i = 0; i < 27; i++)
        try_direction(s, oc_apply(&b->matrix.linear, oc_xyz(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1)));
}

/* Slides an exit toward the origin, and gives a free move that is no longer. Where the projection
 * is not free, the way back from it to the last free move gives one more plane. */
static oc_vec descend(const search *s, const oc_way_out *exit) {
    oc_vec clear = oc_scale(exit->direction, exit->parting.time), goal;
    oc_halfspace planes[MOST_PLANES] = {exit->parting.beyond};
    for (int count = 1; oc_shortest_within(planes, count, s->slack, &goal); count++) {
        if (count == MOST_PLANES || !(oc_length(goal) < (1 - LEAST_GAIN) * oc_length(clear))) break;
        oc_vec back = oc_sub(clear, goal);
        oc_line line = {goal, oc_unit(back)};
        oc_parting found =
            oc_first_free_place(s->mover, line, 0, oc_length(back) + s->slack / OC_GRAZING);
        if (found.time == INFINITY) break;
        clear = oc_along(goal, line.direction, found.time);
        if (found.beyond.offset - oc_dot(found.beyond.normal, goal) <= s->slack) break;
        planes[count] = found.beyond;
    }
    return clear;
}

static oc_way_out improve(const search *s, oc_way_out exit) {
    for (int i = 0; i < MOST_DESCENTS; i++) {
        oc_vec direction = oc_unit(descend(s, &exit));
        if (oc_magnitude(direction) == 0 || are_alike(direction, exit.direction)) break;
        double before = exit.parting.time;
        oc_way_out next = exit_along(s, direction, before);
        if (is_nearer(&next, &exit)) exit = next;
        if (exit.parting.time > (1 - GOOD_GAIN) * before) break;
    }
    return exit;
}

oc_way_out oc_find_nearest_exit(const oc_mover *mover, const oc_body *a, const oc_body *b,
                                double slack) {
    oc_worker *worker = mover->worker;
    search s = {mover, slack, .tried_count = 0};
    for (int i = 0; i < KEPT_EXITS; i++)
        s.exits[i].parting.time = INFINITY;
    oc_hull_separation hulls = oc_separate_hulls(a, b, worker);
    bool are_convex = oc_posed_body_count(mover->a) + oc_posed_body_count(mover->b) == 2 &&
                      oc_is_convex_solid(a->mesh, worker) && oc_is_convex_solid(b->mesh, worker);
    if (are_convex) s.least = oc_max(0, (1 - 2 * OC_HULL_ACCURACY) * hulls.distance);
    try_direction(&s, hulls.direction);
    if (are_convex) return s.exits[0];

    try_likely_directions(&s, a, b);
    oc_way_out best = s.exits[0];
    for (int i = 0; i < KEPT_EXITS; i++) {
        if (!(s.exits[i].parting.time < PROMISING * best.parting.time)) break;
        oc_way_out improved = improve(&s, s.exits[i]);
        if (is_nearer(&improved, &best)) best = improved;
    }
    return best;
}
