#include "clash/sags.h"

#include "clash/creases.h"

#define CREASES_IN_CURVE 4
#define COMPARABLE 4 /* the greatest ratio of two angles, or of two widths, along a curve */

/* The cosine between successive turns. It is about 0.5 on a sphere, and 0 round a hipped roof. */
#define SAME_WAY 0.25

#define THIN 0.9 /* the cosine of the tip of a thin triangle */

/* A facet with more neighbours is a flat, such as a disc with a shallow chamfer. */
#define MOST_NEIGHBOURS 32

static bool is_much_wider(const oc_creases *creases, const oc_crease *side) {
    return side->width > COMPARABLE * creases->items[side->twin].width;
}

/* Meshers cover a curved strip with thin triangles, which fold to and fro by any angles where the
 * vertices of its two rims are out of step. */
static bool meet_at_tip(const oc_crease *in, const oc_crease *out) {
    return in->corners & out->corners && -oc_dot(in->inward, out->inward) > THIN;
}

/* Whether a curve may enter a facet by one of its creases and leave by another. */
static bool is_continued(const oc_creases *creases, const oc_crease *in, const oc_crease *out) {
    double product = -oc_dot(in->turn, out->turn);
    if (product <= 0 || is_much_wider(creases, in) || is_much_wider(creases, out)) return false;
    double first = oc_length(in->turn), second = oc_length(out->turn);
    return product > SAME_WAY * first * second &&
           oc_max(first, second) <= COMPARABLE * oc_min(first, second);
}

/* For each crease, a bit for each one of the same facet that continues it. */
typedef struct {
    size_t first; /* of the facet's creases */
    uint32_t bits;
    uint8_t chain; /* how many creases follow in a chain through the facet, up to what is needed */
    bool has_tip;
} continuations;

static void link_creases(const oc_creases *creases, continuations *links, oc_worker *worker) {
    const oc_crease *items = creases->items;
    for (size_t first = 0, end = 0; first < creases->count; first = end) {
        while (end < creases->count && items[end].facet == items[first].facet)
            end++;
        if (!oc_worker_step(worker, (int64_t)(end - first))) return;
        for (size_t i = first; i < end && end - first <= MOST_NEIGHBOURS; i++) {
            links[i].first = first;
            for (size_t j = first; j < i; j++) {
                bool has_tip = meet_at_tip(&items[i], &items[j]);
                if (!has_tip && !is_continued(creases, &items[i], &items[j])) continue;
                links[i].has_tip |= has_tip;
                links[j].has_tip |= has_tip;
                links[i].bits |= UINT32_C(1) << (j - first);
                links[j].bits |= UINT32_C(1) << (i - first);
            }
        }
    }
}

static void follow_chains(const oc_creases *creases, continuations *links, oc_worker *worker) {
    for (uint8_t chain = 1; chain < CREASES_IN_CURVE; chain++) {
        for (size_t i = 0; i < creases->count && oc_worker_step(worker, 1); i++) {
            size_t next = links[i].first;
            for (uint32_t bits = links[i].bits; bits; bits >>= 1, next++)
                if (bits & 1 && links[creases->items[next].twin].chain >= chain - 1)
                    links[i].chain = chain;
        }
    }
}

/* A chord of width w, across which an arc turns by a small angle, stands w * angle / 8 off it. */
static void fill_sags(oc_sags *sags, const oc_creases *creases, const oc_mesh *mesh,
                      oc_worker *worker) {
    continuations *links = OC_NEW_ARRAY(worker, creases->count, continuations);
    double cap = mesh->deflection > 0 ? mesh->deflection / OC_SAG_SAFETY : INFINITY;
    link_creases(creases, links, worker);
    follow_chains(creases, links, worker);
    for (size_t i = 0; i < creases->count && oc_worker_step(worker, 1); i++) {
        const oc_crease *side = &creases->items[i];
        if (links[i].chain + 1 + links[side->twin].chain < CREASES_IN_CURVE ||
            (is_much_wider(creases, side) && !links[i].has_tip))
            continue;
        double width =
            links[i].has_tip ? side->width : oc_min(side->width, creases->items[side->twin].width);
        double sag = oc_min(width * oc_length(side->turn) / 8, cap);
        sags->of_face[side->facet] = oc_max(sags->of_face[side->facet], sag);
        sags->greatest = oc_max(sags->greatest, sag);
    }
    for (uint32_t face = 0; face < mesh->face_count && oc_worker_step(worker, 1); face++)
        sags->of_face[face] = sags->of_face[oc_union_find_set(creases->facets, face)];
    oc_free(links);
}

static void free_sags(oc_derived *derived) {
    oc_free(derived);
}

static oc_derived *derive_sags(const oc_mesh *mesh, oc_worker *worker) {
    size_t size = sizeof(oc_sags) + mesh->face_count * sizeof(double);
    oc_sags *sags = oc_worker_needs(worker, oc_allocate_zeroed(1, size));
    if (!sags) return NULL;
    sags->derived.free = free_sags;
    if (mesh->is_cloud) return &sags->derived;
    oc_topology topology;
    oc_creases creases = {0};
    if (oc_topology_build(&topology, mesh, worker)) oc_creases_find(&creases, &topology, worker);
    oc_topology_free(&topology);
    if (worker->status == OC_OK) fill_sags(sags, &creases, mesh, worker);
    oc_creases_free(&creases);
    if (worker->status == OC_OK) return &sags->derived;
    oc_free(sags);
    return NULL;
}

const oc_sags *oc_sags_of(const oc_mesh *mesh, oc_worker *worker) {
    return (const oc_sags *)oc_mesh_derived(mesh, OC_DERIVED_SAGS, derive_sags, worker);
}
