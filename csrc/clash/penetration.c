#include "clash/penetration.h"

#include "clash/crossing.h"
#include "clash/interior.h"
#include "clash/reach.h"
#include "clash/tolerance.h"
#include "octree/body_pairs.h"
#include "query/collides.h"
#include "solid/shells.h"

/* Depths are resolved down to this part of the rounding tolerance. */
#define FINEST 0.25

/* An inner point replaces one on a surface only if it is deeper by more than rounding. */
#define WORTHWHILE (1 + 0x1p-30)

/* Goes straight in from a spot, halfway to the next surface of either body, and climbs from there.
 */
static void probe_behind(oc_penetration *found, const oc_body *a, const oc_body *b, oc_spot spot,
                         double skipped, oc_worker *worker) {
    oc_vec inward = oc_negate(oc_outward_normal(spot.body, spot.slot, worker));
    double path = oc_min(oc_free_path(a, spot.point, inward, skipped, worker),
                         oc_free_path(b, spot.point, inward, skipped, worker));
    if (!(path < INFINITY)) return;
    oc_room inner = oc_find_room(a, b, oc_along(spot.point, inward, path / 2), INFINITY, worker);
    if (inner.room > found->depth * WORTHWHILE)
        found->depth = inner.room, found->point = inner.point;
}

/* The deepest spot is often on an edge, from where straight in runs along a face or out of the
 * body. */
static oc_spot off_the_edge(oc_spot spot, double distance) {
    oc_triangle t = oc_body_triangle(spot.body, spot.slot);
    oc_vec way = oc_sub(oc_triangle_centroid(&t), spot.point);
    if (oc_length(way) > distance) way = oc_scale(oc_unit(way), distance);
    return (oc_spot){spot.body, spot.slot, oc_add(spot.point, way)};
}

oc_penetration oc_bodies_penetration(const oc_body *a, const oc_body *b, oc_worker *worker) {
    int solid_count =
        (oc_solid_of(a->mesh, worker) != NULL) + (oc_solid_of(b->mesh, worker) != NULL);
    double floor = FINEST * oc_rounding_tolerance(a, b), noise = oc_arithmetic_noise(a, b);
    oc_reach reach = oc_deepest_surface_point(a, b, floor, worker);
    oc_penetration found = {reach.distance, reach.farthest.point, reach.converged, a->object,
                            b->object};
    if (solid_count == 2 && reach.farthest.body)
        probe_behind(&found, a, b, off_the_edge(reach.farthest, reach.distance / 4), noise, worker);
    for (int i = 0; solid_count == 2 && i < reach.flush_count; i++)
        probe_behind(&found, a, b, reach.flush[i], oc_max(2 * floor, noise), worker);
    if (found.depth > noise) return found;

    oc_surface_contact contact = oc_find_surface_contact(a, b, solid_count == 0, worker);
    found.depth = contact.cross ? NAN : 0;
    /* A part may be buried by less than can be resolved, and meet no face. */
    found.point = contact.meet ? contact.point : oc_buried_point(a, b, worker);
    return found;
}

typedef struct {
    oc_body_pair_visitor base;
    oc_penetration deepest;
} search;

static bool comes_before(const oc_penetration *p, const oc_penetration *q) {
    double first = isnan(p->depth) ? INFINITY : p->depth,
           second = isnan(q->depth) ? INFINITY : q->depth;
    if (first != second || q->object_a < 0) return first >= second;
    return p->object_a != q->object_a ? p->object_a < q->object_a : p->object_b < q->object_b;
}

static bool keep_deepest(oc_body_pair_visitor *self, const oc_body *a, const oc_body *b) {
    search *s = (search *)self;
    if (!oc_bodies_collide(a, b, 0, self->worker)) return true;
    if (self->worker->status != OC_OK) return false;
    oc_penetration found = oc_bodies_penetration(a, b, self->worker);
    bool converged = s->deepest.converged && found.converged;
    if (comes_before(&found, &s->deepest)) s->deepest = found;
    s->deepest.converged = converged;
    return true;
}

oc_penetration oc_targets_penetration(const oc_target *a, const oc_target *b, size_t pose,
                                      oc_worker *worker) {
    search s = {{keep_deepest, 0, worker}, {0, oc_splat(NAN), true, -1, -1}};
    oc_walk_body_pairs(a, b, pose, &s.base);
    return s.deepest;
}
