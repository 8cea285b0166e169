#include "traversal/pair_filter.h"

static int64_t rank_of_key(const oc_pair_filter *filter, int64_t key) {
    size_t low = 0, high = filter->partner_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (filter->partners[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low < filter->partner_count && filter->partners[low] == key ? filter->ranks[low] : 0;
}

static int64_t raise_by_anchors(const oc_pair_filter *filter, int64_t object, int64_t other,
                                int64_t highest) {
    for (int64_t i = filter->starts[object]; i < filter->starts[object + 1]; i++) {
        int64_t rank = rank_of_key(filter, filter->anchors[i] * filter->object_count + other);
        if (rank > highest) highest = rank;
    }
    return highest;
}

int64_t oc_pair_rank(const oc_pair_filter *filter, int64_t a, int64_t b) {
    if (!filter || a < 0 || a >= filter->object_count || b < 0 || b >= filter->object_count)
        return 0;
    return raise_by_anchors(filter, b, a, raise_by_anchors(filter, a, b, 0));
}
