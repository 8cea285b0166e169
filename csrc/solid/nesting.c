/* A piece is a set of complexes whose boundaries share vertices, as across a T-junction. It is a
 * shell if its holes are small, and otherwise a sheet.
 *
 * Shells are taken largest first. One that lies wholly within those before it, and is wound against
 * them, is a cavity. Any other adds to the inside, however it is wound, so none cancels another. */
#include "solid/nesting.h"

#include "base/sort.h"
#include "solid/caps.h"

#define UNANIMOUS 0.99
#define MOST_SAMPLES 512 /* of one patch */
#define NONE UINT32_MAX

typedef struct {
    double size; /* the magnitude of a shell's volume, and -1 for a sheet */
    uint32_t first_patch;
    double area, hole_area, volume, vote, listed_vote;
    bool has_fold, has_twins;
} piece;

typedef struct {
    oc_patches *patches;
    oc_patch_rays *rays;
    oc_worker *worker;
    oc_link *joined;      /* patches, by piece */
    uint32_t *next_patch; /* of the same piece */
    oc_list pieces;
    uint32_t shell_count;
    int *given; /* by patch: its weight as it was wound, or 0 if that is not known */
} nesting;

#define EACH_PATCH(i, n, of)                                                                       \
    for (uint32_t i = (of)->first_patch; i != NONE && oc_worker_step((n)->worker, 1);              \
         i = (n)->next_patch[i])

/* Fills `hole_area` at the lowest patch of each piece. */
static void join_at_boundaries(nesting *n, const int8_t *weights, double *hole_area) {
    const oc_patches *p = n->patches;
    const oc_mesh *mesh = p->topology->mesh;
    const oc_edges *edges = oc_topology_edges(p->topology);
    uint32_t *patch_at = OC_NEW_ARRAY(n->worker, mesh->vertex_count, uint32_t); /* plus one */
    oc_caps caps = {.hole_area_at = OC_NEW_ARRAY(n->worker, mesh->vertex_count, double)};
    for (uint32_t i = 0; i < p->count && oc_worker_step(n->worker, 1); i++)
        oc_union_find_join(n->joined, i, p->patch[i].group, false);
    for (oc_edge e = {0}; oc_worker_step(n->worker, 1) && oc_next_edge(edges, &e);) {
        if (!oc_edge_surplus(&e, weights)) continue;
        /* Closed patches may share the edge, but they add nothing to its surplus. */
        for (size_t i = 0; i < 2 * e.count; i++) {
            uint32_t patch = p->patch_of[e.uses[i / 2].face],
                     *at = &patch_at[i % 2 ? e.high : e.low];
            if (!p->patch[patch].is_open) continue;
            if (*at) oc_union_find_join(n->joined, *at - 1, patch, false);
            *at = patch + 1;
        }
    }
    oc_cap_holes(&caps, mesh, edges, weights, n->worker);
    for (size_t vertex = 0; vertex < mesh->vertex_count && oc_worker_step(n->worker, 1); vertex++)
        if (patch_at[vertex])
            hole_area[oc_union_find_set(n->joined, patch_at[vertex] - 1)] +=
                caps.hole_area_at[vertex];
    oc_free(patch_at);
    oc_free(caps.hole_area_at);
    oc_caps_free(&caps);
}

static void measure_piece(const nesting *n, piece *s) {
    const oc_patch *patches = n->patches->patch;
    EACH_PATCH(i, n, s) {
        s->area += patches[i].weight ? patches[i].area : 0;
        s->volume +=
            patches[i].weight * oc_patch_volume(&patches[i], patches[s->first_patch].anchor);
        s->vote += patches[i].weight * patches[i].vote;
        s->listed_vote += patches[i].weight * patches[i].listed_vote;
        s->has_fold |= patches[i].has_fold;
        s->has_twins |= patches[i].is_covered;
    }
    /* A foil has square edges. What is as thin and folded back on itself is a sheet given twice. */
    bool is_flat = s->has_fold && 2 * fabs(s->volume) <= n->patches->topology->resolution * s->area;
    s->size = s->hole_area < OC_SOLID_HOLE_AREA * s->area && !is_flat ? fabs(s->volume) : -1;
    if (is_flat && s->hole_area == 0) EACH_PATCH(i, n, s) n->patches->patch[i].weight = 0;
}

static int compare_pieces(const void *first, const void *second) {
    const piece *a = first, *b = second;
    return a->size != b->size ? OC_COMPARE(b->size, a->size)
                              : OC_COMPARE(a->first_patch, b->first_patch);
}

/* Lists them largest first, and gives each patch the place of its piece as its group. */
static bool list_pieces(nesting *n, const int8_t *weights) {
    oc_patches *p = n->patches;
    double *hole_area = OC_NEW_ARRAY(n->worker, p->count, double);
    join_at_boundaries(n, weights, hole_area);
    for (uint32_t i = 0; i < p->count && oc_worker_step(n->worker, 1); i++) {
        uint32_t lowest = oc_union_find_set(n->joined, i);
        n->next_patch[i] = lowest == i ? NONE : n->next_patch[lowest];
        if (lowest != i) n->next_patch[lowest] = i;
        p->patch[i].group = NONE;
        piece *added =
            lowest == i && p->patch[i].has_edges ? OC_APPEND(n->worker, &n->pieces, piece) : NULL;
        if (added) *added = (piece){.first_patch = i, .hole_area = hole_area[i]};
    }
    oc_free(hole_area);

    piece *pieces = n->pieces.items;
    for (size_t place = 0; place < n->pieces.count && n->worker->status == OC_OK; place++)
        measure_piece(n, &pieces[place]);
    if (!oc_list_sort(&n->pieces, 0, sizeof(piece), compare_pieces, n->worker)) return false;
    for (uint32_t place = 0; place < n->pieces.count; place++) {
        n->shell_count += pieces[place].size >= 0;
        EACH_PATCH(i, n, &pieces[place]) p->patch[i].group = place;
    }
    return n->worker->status == OC_OK;
}

static bool is_one_sided(const piece *s) {
    return s->vote != 0 && !s->has_twins;
}

/* A shell that is given both ways round has a winding only if one way was listed first throughout.
 */
static bool has_winding(const piece *s) {
    return is_one_sided(s) || fabs(s->listed_vote) >= UNANIMOUS * s->area;
}

static size_t stride_of(const oc_patch *patch) {
    return 1 + oc_patch_sample_count(patch) / MOST_SAMPLES;
}

static int sign_of(const piece *s) {
    return s->volume < 0 ? -1 : 1;
}

/* What the weights of a shell are to be multiplied by, once it is wound outward. Past the budget of
 * rays it is no cavity. */
static int role_of(nesting *n, const piece *s, uint32_t place) {
    double step = n->patches->topology->resolution;
    int role = 0;
    EACH_PATCH(i, n, s) {
        const oc_patch *patch = &n->patches->patch[i];
        for (size_t k = 0; patch->weight && k < oc_patch_sample_count(patch);
             k += stride_of(patch)) {
            oc_patch_sample sample = oc_sample_patch(n->patches, patch, k);
            sample.normal = oc_scale(sample.normal, oc_sign(patch->weight) * sign_of(s));
            if (!oc_has_rays_left(n->rays)) return 1;
            oc_side_windings around = oc_windings_beside(n->rays, sample, step, 0, place, NULL);
            if (around.front <= 0) return 1;
            if (role) continue;

            int64_t given = oc_windings_beside(n->rays, sample, step, 0, place, n->given).front;
            if (given != 0 && !(has_winding(s) && given * sign_of(s) < 0)) return 1;
            /* No winding tells a cavity from a body within a body. A cavity is likelier, and
             * cancels all the shells around it. */
            n->patches->has_guessed_cavity |= given == 0 || !is_one_sided(s);
            role = given == 0 ? -(int)oc_clamp((double)around.behind, 0, INT8_MAX) : -1;
            if (role == 0) return 0;
        }
    }
    return role;
}

static void weigh_shells(nesting *n) {
    const piece *shells = n->pieces.items;
    bool are_alike = true, has_one_sided = false;
    for (uint32_t place = 0; place < n->shell_count; place++)
        has_one_sided |= is_one_sided(&shells[place]);
    for (uint32_t place = 0; place < n->shell_count; place++)
        are_alike &= (has_one_sided ? is_one_sided : has_winding)(&shells[place]) &&
                     sign_of(&shells[place]) == sign_of(shells);
    for (uint32_t place = 0; !are_alike && place < n->shell_count; place++) {
        const piece *s = &shells[place];
        int factor = sign_of(s) * (place ? role_of(n, s, place) : 1);
        EACH_PATCH(i, n, s) {
            n->given[i] = has_winding(s) ? n->patches->patch[i].weight : 0;
            n->patches->patch[i].weight *= factor;
            /* Beside one-sided shells, a two-sided one is taken to face outward. */
            if (has_one_sided && !is_one_sided(s)) n->given[i] = n->patches->patch[i].weight;
        }
    }
}

static bool is_mostly_in_shells(nesting *n, const piece *s) {
    double majority = 0, left = s->area;
    EACH_PATCH(i, n, s) {
        const oc_patch *patch = &n->patches->patch[i];
        for (size_t k = 0; patch->weight && k < oc_patch_sample_count(patch);
             k += stride_of(patch)) {
            if (fabs(majority) > left || !oc_has_rays_left(n->rays)) return majority > left;
            oc_patch_sample sample = oc_sample_patch(n->patches, patch, k);
            oc_side_windings found = oc_windings_beside(
                n->rays, sample, n->patches->topology->resolution, 0, n->shell_count, NULL);
            double area = sample.area * (double)stride_of(patch);
            majority += found.front || found.behind ? area : -area;
            left -= area;
        }
    }
    return majority > 0;
}

/* A sheet in or on a shell is an inner wall or a twin. Any other is an open surface, with a hole.
 */
static void drop_inner_sheets(nesting *n) {
    const piece *pieces = n->pieces.items;
    for (size_t place = n->shell_count; n->shell_count && place < n->pieces.count; place++)
        if (is_mostly_in_shells(n, &pieces[place]))
            EACH_PATCH(i, n, &pieces[place]) n->patches->patch[i].weight = 0;
}

bool oc_weigh_nested_shells(oc_patches *p, oc_patch_rays *rays, int8_t *weights) {
    oc_worker *worker = rays->worker;
    nesting n = {.patches = p,
                 .rays = rays,
                 .worker = worker,
                 .joined = oc_union_find_create(p->count, worker),
                 .next_patch = OC_NEW_ARRAY(worker, p->count, uint32_t),
                 .given = OC_NEW_ARRAY(worker, p->count, int)};
    oc_weigh_faces(p, weights, worker);
    if (list_pieces(&n, weights)) {
        weigh_shells(&n);
        drop_inner_sheets(&n);
    }
    oc_free(n.joined);
    oc_free(n.next_patch);
    oc_free(n.given);
    oc_list_free(&n.pieces);
    return worker->status == OC_OK;
}
