#include "clash/faceting.h"

#include "clash/sags.h"
#include "depth/tolerance.h"
#include "geometry/nearest.h"
#include "geometry/polygon.h"
#include "solid/shells.h"
#include "traversal/one_tree.h"
#include "traversal/two_trees.h"

/* Cosines between one face's outward normal and the reverse of another's. */
#define FACING 0.3 /* above it, the sags of both lie along the depth */
#define ENTERING                                                                                   \
    0.01 /* the tip of a needle is above it, and the end of a shaft in a bore is not               \
          */

/* In units of the pair's depth. */
#define FARTHEST_BEHIND 1.25 /* what lies farther behind a face is nearer to another */
#define NEARBY 2             /* how far from a point the faces that explain it may be */
#define HOPELESS 0.25        /* a generous allowance under this needs no closer look */

typedef struct {
    const oc_body *body;
    const oc_sags *sags;
    const oc_shells *solid; /* NULL for a mere surface */
    oc_list near;           /* of near_face */
} part;

/* In the world. */
typedef struct {
    oc_triangle triangle;
    oc_vec outward; /* zero for a face that has no area, or is buried */
    double sag;
} placed_face;

typedef struct {
    oc_vec outward;
    double sag, distance;
} near_face;

static double allowance(double sag_a, double sag_b) {
    return OC_SAG_SAFETY * (sag_a + sag_b);
}

static placed_face place_face(const part *of, uint32_t slot) {
    uint32_t face = oc_face_number(of->body->mesh, slot);
    uint8_t flags = of->solid ? of->solid->flags[face] : 0;
    placed_face f = {.triangle = oc_body_triangle(of->body, slot)};
    if (flags & OC_BURIED) return f;
    f.outward = oc_triangle_normal(&f.triangle);
    if (flags & OC_FACES_INWARD) f.outward = oc_negate(f.outward);

    /* The matrix widens the gap between parallel planes as its transpose lengthens their normal. */
    const oc_vec *row = of->body->matrix.linear.row;
    oc_vec back =
        oc_along(oc_along(oc_scale(row[0], f.outward.x), row[1], f.outward.y), row[2], f.outward.z);
    f.sag = of->sags->of_face[face] * oc_length(back);
    return f;
}

/* At least the sag of every placed face. */
static double sag_bound(const part *of) {
    const oc_vec *row = of->body->matrix.linear.row;
    return of->sags->greatest *
           oc_length(oc_xyz(oc_length(row[0]), oc_length(row[1]), oc_length(row[2])));
}

typedef struct {
    oc_visitor base;
    part *of;
    oc_vec p;
    double slack;
} near_search;

static bool keep_near_face(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)body;
    near_search *s = (near_search *)self;
    placed_face f = place_face(s->of, slot);
    if (oc_magnitude(f.outward) == 0) return true;
    double distance =
        oc_nearest_to_point(&f.triangle, oc_triangle_normal(&f.triangle), s->p).distance;
    if (distance > self->limit) return true;
    self->limit = oc_min(self->limit, distance + s->slack);
    near_face *added = OC_APPEND(self->worker, &s->of->near, near_face);
    if (added) *added = (near_face){f.outward, f.sag, distance};
    return added;
}

/* Lists the faces within `radius` of `p` that are at most `slack` farther than the nearest. */
static void find_near_faces(part *of, oc_vec p, double radius, double slack, oc_worker *worker) {
    near_search s = {{keep_near_face, radius, worker}, of, p, slack};
    of->near.count = 0;
    oc_walk_near(of->body, (oc_segment){p, p}, &s.base);
    near_face *faces = of->near.items;
    size_t kept = 0;
    for (size_t i = 0; i < of->near.count; i++)
        if (faces[i].distance <= s.base.limit) faces[kept++] = faces[i];
    of->near.count = kept;
}

static double greatest_sag_near(part *of, oc_vec p, double slack, oc_worker *worker) {
    if (of->sags->greatest == 0) return 0;
    find_near_faces(of, p, INFINITY, slack, worker);
    double sag = 0;
    for (size_t i = 0; i < of->near.count; i++)
        sag = oc_max(sag, ((const near_face *)of->near.items)[i].sag);
    return sag;
}

/* A walk over the faces of each part that lie behind faces of the other. */
typedef struct {
    oc_pair_visitor base;
    part parts[2];
    double depth, rounding;
    double least_exceeded; /* of the allowances; `depth` while none is */
    double most_allowed;
} survey;

static double facing(const survey *s, oc_vec outward_a, oc_vec outward_b) {
    double cosine = -oc_dot(outward_a, outward_b);
    return s->parts[0].solid && s->parts[1].solid ? cosine : fabs(cosine);
}

/* Whether two faces near the point are no farther from it, together, than rounding or their sags
 * allow. So the rim of a bore is judged with the bore. */
static bool is_explained(survey *s, oc_vec p) {
    oc_worker *worker = s->base.worker;
    for (int side = 0; side < 2; side++)
        find_near_faces(&s->parts[side], p, NEARBY * s->depth, INFINITY, worker);
    const oc_list *of_a = &s->parts[0].near, *of_b = &s->parts[1].near;
    for (size_t i = 0; i < of_a->count && oc_worker_step(worker, (int64_t)of_b->count); i++) {
        for (size_t j = 0; j < of_b->count; j++) {
            const near_face *a = (near_face *)of_a->items + i, *b = (near_face *)of_b->items + j;
            double depth = a->distance + b->distance;
            if (depth <= s->rounding ||
                (depth <= allowance(a->sag, b->sag) && facing(s, a->outward, b->outward) > FACING))
                return true;
        }
    }
    return false;
}

static double greatest_depth(const oc_polygon *piece, oc_plane plane) {
    double depth = -INFINITY;
    for (int i = 0; i < piece->count; i++)
        depth = oc_max(depth, -oc_height(plane, piece->corner[i]));
    return depth;
}

/* The part of a face that lies under another, and not too far. Returns false if none does. */
static bool clip_under(oc_polygon *piece, const placed_face *over, double farthest) {
    oc_plane floor = {oc_along(over->triangle.a, over->outward, -farthest), over->outward};
    oc_polygon parts[2];
    if (oc_polygon_cut(piece, floor, 0, parts))
        *piece = parts[1];
    else if (oc_height(floor, oc_polygon_center(piece)) < 0)
        return false;
    return oc_polygon_clip_to_prism(piece, &over->triangle, oc_triangle_normal(&over->triangle));
}

/* Judges how far `face` lies behind `over`, which is a face of the solid `other`. */
static void judge_face(survey *s, const placed_face *face, const placed_face *over,
                       const oc_body *other, double cosine) {
    double allowed = allowance(cosine > FACING ? face->sag : 0, over->sag);
    double harmless = oc_max(allowed, s->rounding);
    bool may_lower = allowed < s->least_exceeded;
    bool may_raise = allowed > s->most_allowed && s->least_exceeded == s->depth;
    double of_interest =
        oc_min(may_lower ? harmless : INFINITY, may_raise ? s->depth / 2 : INFINITY);

    oc_plane plane = {over->triangle.a, over->outward};
    oc_polygon piece = oc_polygon_of(&face->triangle);
    if (greatest_depth(&piece, plane) <= of_interest ||
        !clip_under(&piece, over, FARTHEST_BEHIND * s->depth))
        return;
    if (may_raise && greatest_depth(&piece, plane) > s->depth / 2) s->most_allowed = allowed;

    /* The corners of a flat may all be beside curves, so its middle is tried too. */
    for (int i = 0; may_lower && i <= piece.count; i++) {
        oc_vec p = i ? piece.corner[i - 1] : oc_polygon_center(&piece);
        if (-oc_height(plane, p) > harmless && !is_explained(s, p) &&
            oc_body_contains(other, p, s->base.worker)) {
            s->least_exceeded = allowed;
            return;
        }
    }
}

static bool judge_faces(oc_pair_visitor *self, uint32_t slot_a, uint32_t slot_b) {
    survey *s = (survey *)self;
    placed_face faces[2] = {place_face(&s->parts[0], slot_a), place_face(&s->parts[1], slot_b)};
    double cosine = facing(s, faces[0].outward, faces[1].outward);
    for (int side = 0; side < 2 && cosine > ENTERING; side++)
        if (s->parts[side].solid)
            judge_face(s, &faces[!side], &faces[side], s->parts[side].body, cosine);
    return s->least_exceeded > 0;
}

static double estimate(survey *s, oc_vec p) {
    part *a = &s->parts[0], *b = &s->parts[1];
    oc_worker *worker = s->base.worker;
    bool may_decide =
        s->depth > s->rounding && allowance(sag_bound(a), sag_bound(b)) >= HOPELESS * s->depth;
    double noise = oc_arithmetic_noise(a->body, b->body);
    double slack = may_decide ? NEARBY * s->depth + noise : noise;
    double generous =
        allowance(greatest_sag_near(a, p, slack, worker), greatest_sag_near(b, p, slack, worker));
    if (!may_decide || generous < HOPELESS * s->depth) return generous;

    s->base.limit = FARTHEST_BEHIND * s->depth + s->rounding + noise;
    oc_walk_pair(a->body, b->body, &s->base);
    return s->least_exceeded < s->depth ? s->least_exceeded : s->most_allowed;
}

static part part_of(const oc_body *body, oc_worker *worker) {
    return (part){.body = body,
                  .sags = oc_sags_of(body->mesh, worker),
                  .solid = oc_solid_of(body->mesh, worker)};
}

double oc_faceting(const oc_body *a, const oc_body *b, oc_vec p, double depth, oc_worker *worker) {
    survey s = {.base = {.visit = judge_faces, .worker = worker},
                .parts = {part_of(a, worker), part_of(b, worker)},
                .depth = depth,
                .rounding = oc_rounding_tolerance(a, b),
                .least_exceeded = depth};
    double faceting = worker->status == OC_OK ? estimate(&s, p) : 0;
    oc_list_free(&s.parts[0].near);
    oc_list_free(&s.parts[1].near);
    return faceting;
}
