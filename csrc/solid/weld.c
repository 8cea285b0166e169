#include "solid/weld.h"

#include <string.h>

#include "base/memory.h"

/* Vertex numbers by open addressing, at most half full. */
typedef struct {
    int32_t *entries;
    size_t mask;
} table;

#define VACANT (-1)
#define CLEARED_AT_ONCE 4096 /* a power of two */

static table table_for(size_t count, oc_worker *worker) {
    size_t size = 2;
    while (size < 2 * count)
        size *= 2;
    table t = {oc_worker_needs(worker, oc_allocate(size, sizeof(int32_t))), size - 1};
    for (size_t i = 0; i < size && oc_worker_step(worker, 64); i += CLEARED_AT_ONCE)
        memset(t.entries + i, 0xff,
               (size < CLEARED_AT_ONCE ? size : CLEARED_AT_ONCE) * sizeof(int32_t));
    return t;
}

static size_t first_entry(const table *t, oc_vec key) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        double coordinate = oc_on_axis(key, axis) + 0.0; /* makes -0 the same as 0 */
        uint64_t bits;
        memcpy(&bits, &coordinate, sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 29;
    }
    return (size_t)hash & t->mask;
}

int32_t *oc_same_positions(const oc_mesh *mesh, oc_worker *worker) {
    int32_t *same_as = oc_worker_needs(worker, oc_allocate(mesh->vertex_count, sizeof *same_as));
    table t = table_for(mesh->vertex_count, worker);
    for (size_t vertex = 0; vertex < mesh->vertex_count && oc_worker_step(worker, 1); vertex++) {
        oc_vec p = mesh->vertices[vertex];
        size_t i = first_entry(&t, p);
        while (t.entries[i] != VACANT && !oc_equal(mesh->vertices[t.entries[i]], p))
            i = (i + 1) & t.mask;
        if (t.entries[i] == VACANT) t.entries[i] = (int32_t)vertex;
        same_as[vertex] = t.entries[i];
    }
    oc_free(t.entries);
    if (worker->status == OC_OK) return same_as;
    oc_free(same_as);
    return NULL;
}

/* Cells are several times the weld distance, so most vertices need look in only one or two. */
static oc_vec cell_of(const oc_mesh *mesh, oc_vec p, double shift, double max_distance) {
    oc_vec offset = oc_add(oc_sub(p, mesh->bounds.low), oc_splat(shift));
    oc_vec position = oc_add(oc_divide(offset, 8 * max_distance), oc_splat(0.5));
    return oc_xyz(floor(position.x), floor(position.y), floor(position.z));
}

static int32_t lowest_within(const oc_mesh *mesh, const table *stayed, int32_t vertex,
                             double max_distance) {
    oc_vec p = mesh->vertices[vertex], cell;
    oc_aabb cells = {cell_of(mesh, p, -max_distance, max_distance),
                     cell_of(mesh, p, max_distance, max_distance)};
    for (cell.x = cells.low.x; cell.x <= cells.high.x; cell.x++)
        for (cell.y = cells.low.y; cell.y <= cells.high.y; cell.y++)
            for (cell.z = cells.low.z; cell.z <= cells.high.z; cell.z++)
                for (size_t i = first_entry(stayed, cell); stayed->entries[i] != VACANT;
                     i = (i + 1) & stayed->mask) {
                    int32_t other = stayed->entries[i];
                    if (other < vertex &&
                        oc_length(oc_sub(mesh->vertices[other], p)) <= max_distance)
                        vertex = other;
                }
    return vertex;
}

bool oc_weld(const oc_mesh *mesh, const bool *is_loose, double max_distance, int32_t *welded,
             oc_worker *worker) {
    size_t loose_count = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        loose_count += is_loose[vertex];
    if (loose_count == 0 || !(max_distance > 0x1p-1000)) return true;

    table stayed = table_for(loose_count, worker);
    for (int32_t vertex = 0; (size_t)vertex < mesh->vertex_count; vertex++) {
        if (!is_loose[vertex]) continue;
        if (!oc_worker_step(worker, 4)) break;
        welded[vertex] = lowest_within(mesh, &stayed, vertex, max_distance);
        if (welded[vertex] != vertex) continue;
        size_t i = first_entry(&stayed, cell_of(mesh, mesh->vertices[vertex], 0, max_distance));
        while (stayed.entries[i] != VACANT)
            i = (i + 1) & stayed.mask;
        stayed.entries[i] = vertex;
    }
    oc_free(stayed.entries);
    return worker->status == OC_OK;
}
