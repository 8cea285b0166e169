#define _DEFAULT_SOURCE
#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

/* Huge pages spare a large block most of its page faults and address translations. */
static void *prefer_huge_pages(void *block, size_t size) {
#if defined(MADV_HUGEPAGE)
    const uintptr_t huge_page = (uintptr_t)2 << 20;
    uintptr_t first = ((uintptr_t)block + huge_page - 1) & ~(huge_page - 1);
    uintptr_t last = ((uintptr_t)block + size) & ~(huge_page - 1);
    if (block && first < last) madvise((void *)first, last - first, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return block;
}

void *oc_reallocate(void *block, size_t count, size_t item_size) {
    if (item_size && count > (size_t)PTRDIFF_MAX / item_size) return NULL;
    size_t size = count * item_size;
    return realloc(block, size ? size : 1);
}

void *oc_allocate(size_t count, size_t item_size) {
    return prefer_huge_pages(oc_reallocate(NULL, count, item_size), count * item_size);
}

void *oc_allocate_zeroed(size_t count, size_t item_size) {
    return prefer_huge_pages(calloc(count ? count : 1, item_size ? item_size : 1),
                             count * item_size);
}

void oc_free(void *block) {
    free(block);
}

/* The byte before an aligned block says how far it lies from the start of its allocation. */
void *oc_allocate_aligned(size_t count, size_t item_size) {
    unsigned char *start = oc_allocate(count + OC_CACHE_LINE / item_size + 1, item_size);
    if (!start) return NULL;
    unsigned char *block = start + OC_CACHE_LINE - (uintptr_t)start % OC_CACHE_LINE;
    block[-1] = (unsigned char)(block - start);
    return block;
}

void oc_free_aligned(void *block) {
    unsigned char *bytes = block;
    if (bytes) oc_free(bytes - bytes[-1]);
}
