#include "traversal/pair_filter.h"

static bool has_key(const oc_pair_filter *filter, int64_t key) {
    size_t low = 0, high = filter->partner_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (filter->partners[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low < filter->partner_count && filter->partners[low] == key;
}

static bool is_partner(const oc_pair_filter *filter, int64_t object, int64_t other) {
    for (int64_t i = filter->starts[object]; i < filter->starts[object + 1]; i++)
        if (has_key(filter, filter->anchors[i] * filter->object_count + other)) return true;
    return false;
}

bool oc_is_ignored(const oc_pair_filter *filter, int64_t a, int64_t b) {
    return filter && a >= 0 && a < filter->object_count && b >= 0 && b < filter->object_count &&
           (is_partner(filter, a, b) || is_partner(filter, b, a));
}
