/* Sorting that is open to cancellation. */
#pragma once

#include "base/parallel.h"

typedef int oc_comparison(const void *, const void *);

/* Sorts the items from `first` on. `compare` is as for qsort. Returns false if the worker has
 * failed, and then the items may be in any order. */
bool oc_list_sort(oc_list *list, size_t first, size_t item_size, oc_comparison *compare,
                  oc_worker *worker);

/* The items of a list from `first` on, of which only the `limit` lowest are wanted. */
typedef struct {
    oc_list *list;
    size_t first, limit, item_size;
    oc_comparison *compare;
} oc_shortlist;

/* Sorts them, and drops those beyond the limit. */
void oc_shortlist_finish(const oc_shortlist *shortlist, oc_worker *worker);

/* The same if they far outnumber the limit, so that memory stays in proportion to it. */
static inline void oc_shortlist_trim(const oc_shortlist *shortlist, oc_worker *worker) {
    if ((shortlist->list->count - shortlist->first) / 4 > shortlist->limit)
        oc_shortlist_finish(shortlist, worker);
}
