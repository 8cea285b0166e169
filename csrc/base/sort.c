/* qsort cannot be stopped, so a long run is first parted, as in quicksort, into short ones. */
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

/* qsort takes a few milliseconds over this many. */
#define SHORT_RUN 32768

typedef struct {
    char *items;
    size_t item_size;
    oc_comparison *compare;
    oc_worker *worker;
    uint64_t random;
} sorting;

static char *item_at(const sorting *s, size_t index) {
    return s->items + index * s->item_size;
}

static int order_of(const sorting *s, size_t i, size_t j) {
    return s->compare(item_at(s, i), item_at(s, j));
}

static void swap(const sorting *s, size_t i, size_t j) {
    char *a = item_at(s, i), *b = item_at(s, j), held[8];
    size_t at = 0;
    for (; at + sizeof held <= s->item_size; at += sizeof held) {
        memcpy(held, a + at, sizeof held);
        memmove(a + at, b + at, sizeof held);
        memcpy(b + at, held, sizeof held);
    }
    for (; at < s->item_size; at++) {
        held[0] = a[at];
        a[at] = b[at];
        b[at] = held[0];
    }
}

/* The median of three pseudo-random items, so that no pattern in the input makes the parts uneven.
 */
static size_t choose_pivot(sorting *s, size_t first, size_t end) {
    size_t drawn[3];
    for (int i = 0; i < 3; i++) {
        s->random = s->random * 6364136223846793005u + 1442695040888963407u;
        drawn[i] = first + (size_t)((s->random >> 16) % (end - first));
    }
    bool rises = order_of(s, drawn[0], drawn[1]) < 0;
    if (rises == (order_of(s, drawn[1], drawn[2]) < 0)) return drawn[1];
    return rises == (order_of(s, drawn[0], drawn[2]) < 0) ? drawn[2] : drawn[0];
}

/* Returns the place of an item that has none above it before it, and none below it after it. */
static size_t partition(sorting *s, size_t first, size_t end) {
    swap(s, first, choose_pivot(s, first, end));
    size_t low = first + 1, high = end - 1;
    while (low <= high && oc_worker_step(s->worker, 1)) {
        if (order_of(s, low, first) < 0) {
            low++;
            continue;
        }
        while (high > low && order_of(s, high, first) > 0 && oc_worker_step(s->worker, 1))
            high--;
        if (high > low) swap(s, low++, high);
        high--;
    }
    swap(s, first, low - 1);
    return low - 1;
}

/* Only the shorter part recurses, which bounds the stack. */
static void sort_run(sorting *s, size_t first, size_t end) {
    while (end - first > SHORT_RUN && s->worker->status == OC_OK) {
        size_t pivot = partition(s, first, end);
        if (pivot - first < end - pivot) {
            sort_run(s, first, pivot);
            first = pivot + 1;
        } else {
            sort_run(s, pivot + 1, end);
            end = pivot;
        }
    }
    if (oc_worker_step(s->worker, (int64_t)(end - first)))
        qsort(item_at(s, first), end - first, s->item_size, s->compare);
}

bool oc_list_sort(oc_list *list, size_t first, size_t item_size, oc_comparison *compare,
                  oc_worker *worker) {
    if (list->count > first + 1)
        sort_run(&(sorting){list->items, item_size, compare, worker, 0}, first, list->count);
    return worker->status == OC_OK;
}

void oc_shortlist_finish(const oc_shortlist *s, oc_worker *worker) {
    oc_list_sort(s->list, s->first, s->item_size, s->compare, worker);
    if (s->list->count - s->first > s->limit) s->list->count = s->first + s->limit;
}
