/* A growable array of items of one size. All zeros is an empty list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *items;
    size_t count;
    size_t capacity;
} oc_list;

/* Makes room for `extra` more items. On failure the list is unchanged. */
bool oc_list_reserve(oc_list *list, size_t extra, size_t item_size);

/* Appends an item for the caller to fill, or returns NULL when memory is exhausted. */
static inline void *oc_list_append(oc_list *list, size_t item_size) {
    if (list->count == list->capacity && !oc_list_reserve(list, 1, item_size)) return NULL;
    return (char *)list->items + item_size * list->count++;
}

/* Frees the items and leaves the list empty. */
void oc_list_free(oc_list *list);

/* -1, 0 or 1, for comparison functions. */
#define OC_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
