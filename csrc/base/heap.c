#include "base/heap.h"

#include <string.h>

static void *item_at(const oc_list *heap, size_t index, size_t item_size) {
    return (char *)heap->items + index * item_size;
}

static double key_of(const void *item) {
    return *(const double *)item;
}

bool oc_heap_push(oc_list *heap, const void *item, size_t item_size) {
    size_t place = heap->count;
    if (!oc_list_append(heap, item_size)) return false;
    for (; place > 0; place = (place - 1) / 2) {
        const void *parent = item_at(heap, (place - 1) / 2, item_size);
        if (key_of(parent) >= key_of(item)) break;
        memcpy(item_at(heap, place, item_size), parent, item_size);
    }
    memcpy(item_at(heap, place, item_size), item, item_size);
    return true;
}

bool oc_heap_pop(oc_list *heap, void *item, size_t item_size) {
    if (heap->count == 0) return false;
    memcpy(item, heap->items, item_size);
    const void *last = item_at(heap, --heap->count, item_size);
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
        child += child + 1 < heap->count && key_of(item_at(heap, child + 1, item_size)) >
                                                key_of(item_at(heap, child, item_size));
        if (key_of(item_at(heap, child, item_size)) <= key_of(last)) break;
        memcpy(item_at(heap, place, item_size), item_at(heap, child, item_size), item_size);
    }
    memmove(item_at(heap, place, item_size), last, item_size);
    return true;
}
