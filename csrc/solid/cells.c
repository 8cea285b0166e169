/* Sorting the faces around each edge tells which sides of which patches look into the same cell of
 * space. Of each connected complex, the cell with the greatest volume is the outer one.
 *
 * Every other cell is inside, unless it is a cavity: one that is walled off from the outer cell,
 * and that the faces around it look into as they look into the outer one. */
#include "solid/cells.h"

#include "base/sort.h"

#define CAVITY_MAJORITY 0.9

enum { FRONT, BACK };

typedef struct {
    double volume; /* with the sides that look into it taken as outward */
    double area,
        vote; /* of the patches between it and other cells, and their votes to look into it */
    double listed_vote;
    bool borders_outside;
} cell;

typedef struct {
    oc_patches *patches;
    const bool *takes_part;
    oc_link *sides;     /* 2 * patch + FRONT or BACK; each set is a cell */
    oc_link *complexes; /* of patches */
    cell *cells;        /* by the root of `sides` */
    uint32_t *outer;    /* by the root of `complexes` */
    oc_worker *worker;
} arrangement;

typedef struct {
    double angle;
    uint32_t side; /* the one that looks toward greater angles */
} spoke;

static int compare_spokes(const void *first, const void *second) {
    const spoke *a = first, *b = second;
    return a->angle != b->angle ? OC_COMPARE(a->angle, b->angle) : OC_COMPARE(a->side, b->side);
}

/* A lone face is at a hole, where its sides are left apart. */
static void join_around(arrangement *a, const oc_edge *edge, oc_list *list) {
    const oc_patches *p = a->patches;
    list->count = 0;
    for (size_t i = 0; i < edge->count && oc_worker_step(a->worker, 1); i++) {
        uint32_t patch = p->patch_of[edge->uses[i].face];
        spoke *added = a->takes_part[patch] ? OC_APPEND(a->worker, list, spoke) : NULL;
        if (!added) continue;
        oc_vec rise = oc_rise_over_edge(p->topology, edge, i);
        added->angle = oc_angle_around_edge(p->topology, edge, rise);
        added->side = 2 * patch + (oc_patch_direction(p, edge->uses[i]) > 0 ? FRONT : BACK);
    }
    if (list->count > 2) oc_list_sort(list, 0, sizeof(spoke), compare_spokes, a->worker);
    const spoke *spokes = list->items;
    for (size_t i = 0; list->count > 1 && i < list->count; i++) {
        uint32_t next = spokes[(i + 1) % list->count].side ^ 1;
        oc_union_find_join(a->sides, spokes[i].side, next, false);
        oc_union_find_join(a->complexes, spokes[i].side / 2, next / 2, false);
    }
}

static cell *cell_at(const arrangement *a, uint32_t side) {
    return &a->cells[oc_union_find_set(a->sides, side)];
}

static uint32_t *outer_side_of(const arrangement *a, uint32_t side) {
    return &a->outer[oc_union_find_set(a->complexes, side / 2)];
}

static cell *outer_cell_of(const arrangement *a, uint32_t side) {
    return cell_at(a, *outer_side_of(a, side));
}

static void measure_cells(arrangement *a, uint32_t side_count) {
    for (uint32_t side = 0; side < side_count && oc_worker_step(a->worker, 2); side++) {
        const oc_patch *patch = &a->patches->patch[side / 2];
        oc_vec apex = a->patches->patch[oc_union_find_set(a->complexes, side / 2)].anchor;
        cell *c = cell_at(a, side);
        *outer_side_of(a, side) = side;
        if (c == cell_at(a, side ^ 1)) continue;
        double sign = side % 2 == FRONT ? 1 : -1;
        c->volume += sign * oc_patch_volume(patch, apex);
        c->area += patch->area;
        c->vote += sign * patch->vote;
        c->listed_vote += sign * patch->listed_vote;
    }
    for (uint32_t side = 0; side < side_count && oc_worker_step(a->worker, 2); side++)
        if (cell_at(a, side)->volume > outer_cell_of(a, side)->volume)
            *outer_side_of(a, side) = side;
    for (uint32_t side = 0; side < side_count && oc_worker_step(a->worker, 2); side++)
        cell_at(a, side)->borders_outside |= cell_at(a, side ^ 1) == outer_cell_of(a, side);
}

/* -1 if most of the faces on the outside look inward. */
static int orientation_of(const cell *outer) {
    return (outer->vote != 0 ? outer->vote : outer->listed_vote) < 0 ? -1 : 1;
}

static bool is_inside(const cell *c, const cell *outer) {
    return c != outer &&
           (c->borders_outside || orientation_of(outer) * c->vote < CAVITY_MAJORITY * c->area);
}

bool oc_weigh_by_cells(oc_patches *p, const bool *takes_part, oc_worker *worker) {
    if (p->count > OC_MAX_ITEMS / 2) return oc_worker_needs(worker, NULL);
    uint32_t side_count = 2 * (uint32_t)p->count;
    arrangement a = {p,
                     takes_part,
                     oc_union_find_create(side_count, worker),
                     oc_union_find_create(p->count, worker),
                     OC_NEW_ARRAY(worker, side_count, cell),
                     OC_NEW_ARRAY(worker, p->count, uint32_t),
                     worker};
    oc_list spokes = {0};
    for (oc_edge e = {0};
         oc_worker_step(worker, 1) && oc_next_edge(oc_topology_edges(p->topology), &e);)
        join_around(&a, &e, &spokes);
    measure_cells(&a, side_count);

    for (uint32_t front = 0; front < side_count && oc_worker_step(worker, 2); front += 2) {
        const cell *outer = outer_cell_of(&a, front);
        int weight =
            is_inside(cell_at(&a, front + BACK), outer) - is_inside(cell_at(&a, front), outer);
        if (takes_part[front / 2]) p->patch[front / 2].weight = orientation_of(outer) * weight;
    }
    oc_list_free(&spokes);
    oc_free(a.sides);
    oc_free(a.complexes);
    oc_free(a.cells);
    oc_free(a.outer);
    return worker->status == OC_OK;
}
