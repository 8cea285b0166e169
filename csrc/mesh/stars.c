/* Corners are first counted by a hash of their position. Only those in full buckets are sorted, and
 * most meshes have none. */
#include "mesh/stars.h"

#include <string.h>

#include "base/memory.h"
#include "base/sort.h"

typedef struct {
    oc_vec position;
    uint32_t slot;
} corner;

/* Adding zero gives both zeros the same bits. */
OC_INLINE uint64_t mixed(uint64_t hash, double x) {
    uint64_t bits;
    x += 0.0;
    memcpy(&bits, &x, sizeof bits);
    hash ^= bits;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15u;
}

/* There are as many buckets as faces. */
OC_INLINE size_t bucket_of(const oc_mesh *mesh, oc_vec p) {
    return (size_t)((mixed(mixed(mixed(0, p.x), p.y), p.z) >> 32) * mesh->face_count >> 32);
}

/* Counts up to OC_LEAST_STAR, and tells whether any bucket got there. */
static bool count_corners(const oc_mesh *mesh, uint8_t *counts, oc_worker *worker) {
    bool is_any_full = false;
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_pass(worker, slot); slot++) {
        for (int i = 0; i < 3; i++) {
            uint8_t *count = &counts[bucket_of(mesh, mesh->vertices[mesh->faces[slot].vertex[i]])];
            if (*count < OC_LEAST_STAR) ++*count;
            is_any_full |= *count == OC_LEAST_STAR;
        }
    }
    return is_any_full;
}

static void list_busy_corners(const oc_mesh *mesh, oc_list *corners, oc_worker *worker) {
    uint8_t *counts = oc_worker_needs(worker, oc_allocate_zeroed(mesh->face_count, 1));
    size_t end = counts && count_corners(mesh, counts, worker) ? mesh->face_count : 0;
    for (uint32_t slot = 0; slot < end && oc_worker_step(worker, 1); slot++) {
        for (int i = 0; i < 3; i++) {
            oc_vec p = mesh->vertices[mesh->faces[slot].vertex[i]];
            if (counts[bucket_of(mesh, p)] < OC_LEAST_STAR) continue;
            corner *made = OC_APPEND(worker, corners, corner);
            if (made) *made = (corner){p, slot};
        }
    }
    oc_free(counts);
}

static int compare_corners(const void *first, const void *second) {
    const corner *a = first, *b = second;
    if (oc_equal(a->position, b->position)) return OC_COMPARE(a->slot, b->slot);
    return oc_precedes(a->position, b->position) ? -1 : 1;
}

static int compare_largest_first(const void *first, const void *second) {
    const oc_star *a = first, *b = second;
    return a->count != b->count ? OC_COMPARE(b->count, a->count) : OC_COMPARE(a->first, b->first);
}

/* Appends an oc_star for each long run of sorted corners at one position. */
static void list_runs(const oc_list *corners, oc_list *runs, oc_worker *worker) {
    const corner *all = corners->items;
    for (size_t first = 0, end = 1; end <= corners->count && oc_worker_pass(worker, end); end++) {
        if (end < corners->count && oc_equal(all[end].position, all[first].position)) continue;
        oc_star *run = end - first >= OC_LEAST_STAR ? OC_APPEND(worker, runs, oc_star) : NULL;
        if (run) *run = (oc_star){all[first].position, first, end - first};
        first = end;
    }
}

/* Turns the runs of corners into runs of slots, and drops those that are left too few faces. */
static void assign_faces(oc_stars *found, const oc_mesh *mesh, const corner *corners,
                         bool *is_taken, oc_worker *worker) {
    oc_star *stars = found->stars.items;
    size_t star_count = 0, end = 0;
    for (size_t i = 0; i < found->stars.count; i++) {
        oc_star run = stars[i];
        size_t first = end;
        for (size_t k = 0; k < run.count && oc_worker_step(worker, 1); k++) {
            uint32_t slot = corners[run.first + k].slot;
            if (!is_taken[slot]) found->slots[end++] = slot;
            is_taken[slot] = true;
        }
        if (end - first >= OC_LEAST_STAR)
            stars[star_count++] = (oc_star){run.apex, first, end - first};
        else
            while (end > first)
                is_taken[found->slots[--end]] = false;
    }
    found->stars.count = star_count;
    found->in_stars = end;
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_pass(worker, slot); slot++)
        if (!is_taken[slot]) found->slots[end++] = slot;
}

bool oc_find_stars(oc_stars *found, const oc_mesh *mesh, oc_worker *worker) {
    *found = (oc_stars){0};
    oc_list corners = {0};
    list_busy_corners(mesh, &corners, worker);
    if (oc_list_sort(&corners, 0, sizeof(corner), compare_corners, worker))
        list_runs(&corners, &found->stars, worker);
    if (found->stars.count &&
        oc_list_sort(&found->stars, 0, sizeof(oc_star), compare_largest_first, worker)) {
        bool *is_taken =
            oc_worker_needs(worker, oc_allocate_zeroed(mesh->face_count, sizeof(bool)));
        found->slots = oc_worker_needs(worker, oc_allocate(mesh->face_count, sizeof(uint32_t)));
        if (is_taken && found->slots) assign_faces(found, mesh, corners.items, is_taken, worker);
        oc_free(is_taken);
    }
    oc_list_free(&corners);
    return worker->status == OC_OK;
}

void oc_stars_free(oc_stars *found) {
    oc_list_free(&found->stars);
    oc_free(found->slots);
}
