/* A complex keeps the winding that it was given if that adds up: as many faces run up each shared
 * edge as down it, and every patch has an inside next to it. That is so of any union of closed
 * bodies, also of ones that overlap. Any other complex is mended: patches that lie on others are
 * set aside, and the rest are weighed by the cells that they bound. */
#include "solid/complexes.h"

#include "geometry/nearest.h"
#include "solid/cells.h"
#include "traversal/one_tree.h"

/* How far beside a face its inside is looked for, as a part of its size. It is more than the gap
 * between the two ways of cutting a twisted quad. */
#define INSIDE_STEP 0.1

typedef struct {
    int64_t surplus; /* at the edge in hand */

    /* Of the complex, at its lowest patch. */
    bool has_several, needs_mending;
} patch_state;

typedef struct {
    oc_patches *patches;
    patch_state *state;
    oc_patch_rays *rays;
    oc_worker *worker;
} weighing;

static bool next_edge(const weighing *w, oc_edge *edge) {
    return oc_worker_step(w->worker, 1 + (int64_t)edge->count) &&
           oc_next_edge(oc_topology_edges(w->patches->topology), edge);
}

static patch_state *state_of(const weighing *w, oc_edge_use use) {
    return &w->state[w->patches->patch_of[use.face]];
}

static void find_open_patches(const weighing *w) {
    for (oc_edge e = {0}; next_edge(w, &e);) {
        for (size_t i = 0; i < e.count; i++)
            state_of(w, e.uses[i])->surplus += oc_patch_direction(w->patches, e.uses[i]);
        for (size_t i = 0; i < e.count; i++) {
            patch_state *state = state_of(w, e.uses[i]);
            oc_patch_of(w->patches, e.uses[i].face)->is_open |= state->surplus != 0;
            state->surplus = 0;
        }
    }
}

/* A closed patch needs no other, so it is a complex of its own. */
static void join_open_patches(const weighing *w) {
    oc_patches *p = w->patches;
    oc_link *complexes = oc_union_find_create(p->count, w->worker);
    for (oc_edge e = {0}; next_edge(w, &e);) {
        size_t open_count = 0;
        uint32_t first = 0;
        int64_t surplus = 0;
        for (size_t i = 0; i < e.count; i++) {
            uint32_t patch = p->patch_of[e.uses[i].face];
            if (!p->patch[patch].is_open) continue;
            if (open_count++ == 0) first = patch;
            oc_union_find_join(complexes, first, patch, false);
            surplus += oc_patch_direction(p, e.uses[i]) * p->patch[patch].copies;
        }
        if (open_count > 1 && surplus) w->state[first].needs_mending = true;
    }
    for (uint32_t i = 0; i < p->count && oc_worker_step(w->worker, 1); i++) {
        uint32_t lowest = p->patch[i].group = oc_union_find_set(complexes, i);
        w->state[lowest].has_several |= lowest != i;
        w->state[lowest].needs_mending |= w->state[i].needs_mending;
    }
    oc_free(complexes);
}

/* When the rays run out, the complexes that are left are mended, which takes none. */
static void try_given_winding(const weighing *w) {
    oc_patch *const first = w->patches->patch, *const end = first + w->patches->count;
    for (oc_patch *patch = first; patch < end && oc_worker_step(w->worker, 1); patch++)
        if (w->state[patch->group].has_several) patch->weight = patch->copies;

    for (oc_patch *patch = first; patch < end && oc_worker_step(w->worker, 1); patch++) {
        patch_state *whole = &w->state[patch->group];
        if (!whole->has_several || whole->needs_mending || patch->area == 0) continue;
        oc_patch_sample sample = oc_sample_patch(w->patches, patch, 0);
        oc_side_windings found = {0, 0};
        if (oc_has_rays_left(w->rays))
            found = oc_windings_beside(
                w->rays, sample, INSIDE_STEP * sqrt(sample.area) + w->patches->topology->resolution,
                patch->group, patch->group + 1, NULL);
        whole->needs_mending = found.front == 0 && found.behind == 0;
    }
}

typedef struct {
    oc_visitor base;
    const oc_patches *patches;
    const oc_patch *patch;
    oc_vec point;
} cover_search;

static bool stop_if_covering(oc_visitor *self, const oc_body *body, uint32_t slot) {
    const cover_search *s = (cover_search *)self;
    const oc_patch *other = oc_patch_of(s->patches, oc_face_number(body->mesh, slot));
    if (other == s->patch || other->group != s->patch->group || other->is_covered) return true;
    oc_triangle t = oc_body_triangle(body, slot);
    return oc_nearest_to_point(&t, oc_triangle_normal(&t), s->point).distance > self->limit;
}

static bool is_covered(const weighing *w, const oc_patch *patch) {
    cover_search s = {{stop_if_covering, w->patches->topology->resolution, w->worker},
                      w->patches,
                      patch,
                      oc_splat(0)};
    for (size_t i = 0; i < oc_patch_sample_count(patch) && oc_worker_step(w->worker, 8); i++) {
        s.point = oc_sample_patch(w->patches, patch, i).point;
        if (oc_walk_near(&w->rays->body, (oc_segment){s.point, s.point}, &s.base)) return false;
    }
    return patch->area > 0;
}

/* Of patches that coincide, the one that was listed first stays. */
static bool mend(const weighing *w, oc_remedy remedy) {
    oc_patches *p = w->patches;
    bool *takes_part = OC_NEW_ARRAY(w->worker, p->count, bool), any = false;
    for (size_t i = p->count; i-- > 0 && oc_worker_step(w->worker, 1);) {
        oc_patch *patch = &p->patch[i];
        if (!w->state[patch->group].has_several || !w->state[patch->group].needs_mending) continue;
        any = true;

        patch->is_covered = is_covered(w, patch);
        takes_part[i] = !patch->is_covered;
        patch->weight = takes_part[i];
    }
    if (any && remedy == OC_MEND_BY_CELLS) oc_weigh_by_cells(p, takes_part, w->worker);
    oc_free(takes_part);
    return any;
}

bool oc_weigh_complexes(oc_patches *patches, oc_patch_rays *rays, oc_remedy remedy) {
    weighing w = {patches, OC_NEW_ARRAY(rays->worker, patches->count, patch_state), rays,
                  rays->worker};
    find_open_patches(&w);
    join_open_patches(&w);
    try_given_winding(&w);
    bool is_needed = mend(&w, remedy);
    oc_free(w.state);
    return is_needed;
}
