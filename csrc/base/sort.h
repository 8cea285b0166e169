/* Sorting that is open to cancellation. */
#pragma once

#include "base/parallel.h"

typedef int oc_comparison(const void *, const void *);

/* Sorts the items from `first` on. `compare` is as for qsort. Returns false if the worker has
 * failed, and then the items may be in any order. */
bool oc_list_sort(oc_list *list, size_t first, size_t item_size, oc_comparison *compare,
                  oc_worker *worker);
