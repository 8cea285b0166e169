/* The pairs of objects that are to be left out. They are never listed, since two patterns can make
 * billions. An object is in a few anchors, and a pair is left out if one object is a partner of an
 * anchor of the other. The objects of a second target are numbered after those of the first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t object_count;
    const int64_t *starts; /* object i is in anchors[starts[i]] up to anchors[starts[i + 1]] */
    const int64_t *anchors;
    const int64_t *partners; /* anchor * object_count + partner, sorted */
    size_t partner_count;
} oc_pair_filter;

/* A NULL filter ignores nothing. */
bool oc_is_ignored(const oc_pair_filter *filter, int64_t a, int64_t b);
