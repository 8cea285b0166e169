/* Every allocation of the core. Sizes are a count and an item size, so that none can overflow.
 * NULL always means failure: a count of zero still gives a block. */
#pragma once

#include <stddef.h>

#define OC_CACHE_LINE 64

void *oc_allocate(size_t count, size_t item_size);
void *oc_allocate_zeroed(size_t count, size_t item_size);

/* On failure `block` is unchanged and still the caller's. */
void *oc_reallocate(void *block, size_t count, size_t item_size);
void oc_free(void *block);

/* Starts on a cache line. Only oc_free_aligned may free it. */
void *oc_allocate_aligned(size_t count, size_t item_size);
void oc_free_aligned(void *block);
