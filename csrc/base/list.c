#include "base/list.h"

#include "base/memory.h"

bool oc_list_reserve(oc_list *list, size_t extra, size_t item_size) {
    if (extra <= list->capacity - list->count) return true;
    size_t capacity = list->capacity + list->capacity / 2 + 4;
    if (capacity < list->count + extra) capacity = list->count + extra;
    void *items = oc_reallocate(list->items, capacity, item_size);
    if (!items) return false;
    list->items = items;
    list->capacity = capacity;
    return true;
}

void oc_list_free(oc_list *list) {
    oc_free(list->items);
    *list = (oc_list){0};
}
