#include "solid/patches.h"

#include <stdlib.h>

/* Two faces on an edge are folded together if the cosine between them is greater: under 2.6
 * degrees. */
#define FOLD_COSINE 0.999
#define FEW_FACES 64

static bool is_fold(const oc_topology *t, const oc_edge *edge) {
    oc_vec first = oc_rise_over_edge(t, edge, 0), second = oc_rise_over_edge(t, edge, 1);
    double product = oc_dot(first, second);
    return product > 0 && product > FOLD_COSINE * oc_length(first) * oc_length(second);
}

enum { HAS_EDGES = 1, HAS_FOLD = 2 };

/* What is worked out for each face on the way. */
typedef struct {
    oc_link *links; /* the faces of one patch, and whether they are wound alike */
    uint8_t *marks;
} by_face;

static void join_faces(oc_patches *p, const by_face *f, oc_worker *worker) {
    oc_topology *t = p->topology;
    for (oc_edge e = {0}; oc_worker_step(worker, 2) && oc_next_edge(oc_topology_edges(t), &e);) {
        bool folds = e.count == 2 && is_fold(t, &e);
        for (size_t i = 0; i < e.count; i++)
            f->marks[e.uses[i].face] |= folds ? HAS_EDGES | HAS_FOLD : HAS_EDGES;
        if (e.count == 2 && !folds)
            oc_union_find_join(f->links, e.uses[0].face, e.uses[1].face,
                               e.uses[0].is_upward == e.uses[1].is_upward);
    }
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(worker, 1); face++) {
        oc_link first = oc_union_find_root(t->copies, face);
        p->net_copies[first.parent] += first.is_opposite ? -1 : 1;
    }
}

/* Patches are numbered in the order of their lowest faces, and for now wound like those. */
static bool number_patches(oc_patches *p, const by_face *f, oc_worker *worker) {
    oc_topology *t = p->topology;
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(worker, 1); face++) {
        oc_link above = oc_union_find_root(oc_is_repeat(t, face) ? t->copies : f->links, face);
        p->patch_of[face] = above.parent == face ? (uint32_t)p->count++ : p->patch_of[above.parent];
        p->is_reversed[face] = above.is_opposite != p->is_reversed[above.parent];
    }
    p->patch = OC_NEW_ARRAY(worker, p->count, oc_patch);
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(worker, 1); face++)
        oc_patch_of(p, face)->end += !oc_is_repeat(t, face);
    uint32_t first = 0;
    for (size_t i = 0; i < p->count && oc_worker_step(worker, 1); i++) {
        uint32_t size = p->patch[i].end;
        p->patch[i] = (oc_patch){.first = first, .end = first, .copies = INT8_MAX, .weight = 1};
        first += size;
    }
    return worker->status == OC_OK;
}

static double area_of(const oc_patches *p, uint32_t face) {
    oc_triangle t = oc_topology_triangle(p->topology, face);
    return oc_length(oc_vector_area(&t));
}

static void add_face(oc_patches *p, uint32_t face, const by_face *f) {
    oc_patch *patch = oc_patch_of(p, face);
    oc_triangle t = oc_topology_triangle(p->topology, face);
    double sign = p->is_reversed[face] ? -1 : 1;
    oc_vec vector_area = oc_scale(oc_vector_area(&t), sign);
    double area = oc_length(vector_area);
    if (patch->end == patch->first) patch->anchor = t.a;

    uint32_t *largest = &p->faces[patch->first], *last = &p->faces[patch->end++];
    *last = face;
    if (area > area_of(p, *largest)) {
        *last = *largest;
        *largest = face;
    }
    patch->area += area;
    patch->vector_area = oc_add(patch->vector_area, vector_area);
    patch->volume += oc_dot(oc_sub(t.a, patch->anchor), vector_area) / 3;
    patch->vote += sign * area * oc_sign(p->net_copies[face]);
    patch->listed_vote += sign * area;
    patch->has_edges |= (f->marks[face] & HAS_EDGES) != 0;
    patch->has_fold |= (f->marks[face] & HAS_FOLD) != 0;
    if (abs(p->net_copies[face]) < patch->copies) patch->copies = abs(p->net_copies[face]);
}

static bool is_outvoted(const oc_patch *patch) {
    return (patch->vote != 0 ? patch->vote : patch->listed_vote) < 0;
}

static void follow_majority(oc_patches *p, oc_worker *worker) {
    for (uint32_t face = 0; face < p->topology->mesh->face_count && oc_worker_step(worker, 1);
         face++)
        p->is_reversed[face] ^= is_outvoted(oc_patch_of(p, face));
    for (oc_patch *patch = p->patch; patch < p->patch + p->count && oc_worker_step(worker, 1);
         patch++) {
        if (!is_outvoted(patch)) continue;
        patch->vector_area = oc_negate(patch->vector_area);
        patch->volume = -patch->volume;
        patch->vote = -patch->vote;
        patch->listed_vote = -patch->listed_vote;
    }
}

bool oc_patches_build(oc_patches *p, oc_topology *t, oc_worker *worker) {
    size_t count = t->mesh->face_count;
    *p = (oc_patches){.topology = t};
    p->faces = OC_NEW_ARRAY(worker, count, uint32_t);
    p->patch_of = OC_NEW_ARRAY(worker, count, uint32_t);
    p->is_reversed = OC_NEW_ARRAY(worker, count, bool);
    p->net_copies = OC_NEW_ARRAY(worker, count, int32_t);
    by_face f = {oc_union_find_create(count, worker), OC_NEW_ARRAY(worker, count, uint8_t)};

    join_faces(p, &f, worker);
    if (number_patches(p, &f, worker)) {
        for (uint32_t face = 0; face < count && oc_worker_step(worker, 1); face++)
            if (!oc_is_repeat(t, face)) add_face(p, face, &f);
        follow_majority(p, worker);
    }
    oc_free(f.links);
    oc_free(f.marks);

    return worker->status == OC_OK;
}

void oc_patches_free(oc_patches *p) {
    oc_free(p->patch);
    oc_free(p->faces);
    oc_free(p->patch_of);
    oc_free(p->is_reversed);
    oc_free(p->net_copies);
}

void oc_patches_reset(oc_patches *p, oc_worker *worker) {
    p->has_guessed_cavity = false;
    for (size_t i = 0; i < p->count && oc_worker_step(worker, 1); i++) {
        p->patch[i].weight = 1;
        p->patch[i].is_covered = false;
    }
}

void oc_weigh_faces(const oc_patches *p, int8_t *weights, oc_worker *worker) {
    for (uint32_t face = 0; face < p->topology->mesh->face_count && oc_worker_step(worker, 1);
         face++) {
        int weight = oc_is_repeat(p->topology, face) ? 0 : oc_patch_of(p, face)->weight;
        weights[face] =
            (int8_t)oc_clamp(p->is_reversed[face] ? -weight : weight, -INT8_MAX, INT8_MAX);
    }
}

static size_t samples_per_face(const oc_patch *patch) {
    return patch->end - patch->first <= FEW_FACES ? 4 : 1;
}

size_t oc_patch_sample_count(const oc_patch *patch) {
    return (patch->end - patch->first) * samples_per_face(patch);
}

oc_patch_sample oc_sample_patch(const oc_patches *p, const oc_patch *patch, size_t index) {
    size_t size = patch->end - patch->first;
    uint32_t face = p->faces[patch->first + index % size];
    oc_triangle t = oc_topology_triangle(p->topology, face);
    oc_vec point = oc_triangle_centroid(&t), normal = oc_triangle_normal(&t);
    if (index >= size) point = oc_along(point, oc_sub(t.corner[index / size - 1], point), 0.9);
    return (oc_patch_sample){point, p->is_reversed[face] ? oc_negate(normal) : normal,
                             area_of(p, face) / (double)samples_per_face(patch)};
}
