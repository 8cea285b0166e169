/* Cutting a run of items in two. The outcome depends on the items and their order alone. */
#pragma once

#include "octree/tree.h"

/* A box in a tree's frame. The fourth floats let each corner load as one vector. */
typedef struct {
    float low[4], high[4];
} oc_bounds;

/* An item is its box. Its number is kept in the fourth floats, in halves that they hold exactly. */
typedef oc_bounds oc_item;

OC_INLINE void oc_item_set_number(oc_item *item, uint32_t number) {
    item->low[3] = (float)(int)(number & 0xffff);
    item->high[3] = (float)(int)(number >> 16);
}

OC_INLINE uint32_t oc_item_number(const oc_item *item) {
    return (uint32_t)(int)item->low[3] | (uint32_t)(int)item->high[3] << 16;
}

typedef struct {
    oc_bounds bounds;
    uint32_t first, end;
} oc_run;

OC_INLINE uint32_t oc_run_size(const oc_run *run) {
    return run->end - run->first;
}

/* What the adaptive split takes as the chance that a query meets the run. */
float oc_run_area(const oc_run *run);

/* The run of items [first, end), with its bounds. */
oc_run oc_run_of(const oc_item *items, uint32_t first, uint32_t end);

/* These move the items of the low side to the front, and return the first slot of the others.
 * Either side may be empty. An item goes by the centre of its box. */
uint32_t oc_cut_at_middle(oc_item *items, const oc_run *run, int axis);
uint32_t oc_cut_by_area(oc_item *items, const oc_run *run, unsigned leaf_size);
