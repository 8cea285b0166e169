#include "character/sunk_start.h"

#include "query/push_out.h"
#include "solid/shells.h"

/* Enough to leave by each face of an inner corner. */
#define MOST_FACES_CROSSED 4

typedef struct {
    double distance;
    oc_near_face face;
} nearest_face;

static void keep_nearest(void *context, const oc_near_face *face, oc_nearest nearest) {
    nearest_face *n = context;
    if (nearest.distance < n->distance ||
        (nearest.distance == n->distance && oc_face_order(face->id, n->face.id) < 0))
        *n = (nearest_face){nearest.distance, *face};
}

static nearest_face nearest_to(const oc_walker *w, oc_vec position) {
    nearest_face found = {w->radius, {.id = OC_NO_FACE}};
    oc_capsule shape = oc_shape_at(&w->around, position, w->radius);
    oc_visit_near_faces(&w->around, shape, keep_nearest, &found);
    return found;
}

static oc_capsule shape_in_world(const oc_walker *w, oc_vec position) {
    return oc_shape_at(&w->around, oc_add(w->around.origin, position), w->radius);
}

/* One that has sunk by no more than the skin may be walking inside, with its place rounded. */
static bool is_behind_outward_face(const oc_walker *w, oc_vec position, const nearest_face *n) {
    if (n->distance >= w->radius * (1 - OC_SKIN) || oc_magnitude(n->face.obstacle.normal) == 0)
        return false;
    oc_worker *worker = w->around.worker;
    const oc_shells *solid = oc_solid_of(n->face.body->mesh, worker);
    oc_segment axis = shape_in_world(w, position).axis;
    return solid && !(solid->flags[n->face.id.face] & OC_FACES_INWARD) &&
           (oc_body_contains(n->face.body, axis.start, worker) ||
            oc_body_contains(n->face.body, axis.end, worker));
}

oc_free_start oc_find_free_start(const oc_walker *w, oc_list *scratch) {
    oc_vec position = oc_splat(0);
    nearest_face nearest = nearest_to(w, position);
    double least = w->radius * (1 - OC_FREE_DEPTH) - w->around.rounding;
    if (nearest.distance >= least) return (oc_free_start){true, false, position, nearest.distance};

    for (int i = 0; i < MOST_FACES_CROSSED && is_behind_outward_face(w, position, &nearest); i++) {
        const oc_obstacle *face = &nearest.face.obstacle;
        oc_capsule shape = oc_shape_at(&w->around, position, w->radius);
        oc_contact contact;
        oc_push_from_face(face->triangle.a, face->normal, &shape, OC_TO_FRONT, &contact);
        position = oc_along(position, contact.normal, contact.depth);
        nearest = nearest_to(w, position);
    }
    if (nearest.distance >= least) return (oc_free_start){true, true, position, nearest.distance};

    oc_push push = {0};
    oc_capsule sunk = shape_in_world(w, position);
    oc_push_out(&(oc_contact_scope){w->around.group, false, scratch, w->around.worker}, &sunk, 1,
                false, &push);

    /* A push is tested only where it ends. An axis that is in a face already has no side to keep.
     */
    oc_cast_hit hit;
    oc_capsule core = oc_shape_at(&w->around, position, nearest.distance / 16);
    bool is_beside = nearest.distance > oc_touching_distance(w);
    if (!push.resolved || (is_beside && oc_cast(&w->around, core, push.push, &hit)))
        return (oc_free_start){.was_sunk = true};
    position = oc_add(position, push.push);
    return (oc_free_start){true, true, position, nearest_to(w, position).distance};
}
