/* Rules about pairs of objects, such as which are to be left out. The pairs are never listed, since
 * two patterns can make billions. An object is in a few anchors, and a rule covers a pair if one
 * object is a partner of an anchor of the other. Where several do, that of the highest rank holds.
 * The objects of a second target are numbered after those of the first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t object_count;
    const int64_t *starts; /* object i is in anchors[starts[i]] up to anchors[starts[i + 1]] */
    const int64_t *anchors;
    const int64_t *partners; /* anchor * object_count + partner, sorted and distinct */
    const int64_t *ranks;    /* over 0, for each of those */
    size_t partner_count;
} oc_pair_filter;

/* 0 if no rule covers the pair, as none of a NULL filter does. */
int64_t oc_pair_rank(const oc_pair_filter *filter, int64_t a, int64_t b);

/* A rule of odd rank leaves pairs out, and one of even rank takes them back. */
static inline bool oc_is_ignored(const oc_pair_filter *filter, int64_t a, int64_t b) {
    return filter && oc_pair_rank(filter, a, b) % 2;
}
