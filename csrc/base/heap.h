/* A list kept as a binary heap. Each item starts with a double, and the greatest comes out first.
 */
#pragma once

#include "base/list.h"

/* Returns false, with the heap unchanged, when memory is exhausted. */
bool oc_heap_push(oc_list *heap, const void *item, size_t item_size);

/* Returns false if the heap is empty. */
bool oc_heap_pop(oc_list *heap, void *item, size_t item_size);
