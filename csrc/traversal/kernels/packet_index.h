/* Finds the rays of a packet whose value lies in a range, and a few more. Values go to bins by a
 * function that never falls, rounding included, so no ray is lost. */
#pragma once

#include <string.h>

#include "traversal/kernels/ray_packet.h"
#include "traversal/kernels/shapes.h"

#define BIN_COUNT 32

typedef struct {
    float least, most, scale;
    uint64_t before[OC_PACKET_WORDS][BIN_COUNT + 1]; /* the rays in all lower bins */
} ray_index;

OC_INLINE lanes bins_of(const ray_index *index, lanes values) {
    lanes place = v_mul(v_sub(values, v_all(index->least)), v_all(index->scale));
    return v_min(v_positive_part(place), v_all(BIN_COUNT - 1));
}

/* `values` is filled up to whole lanes. */
OC_INLINE void index_rays(ray_index *index, const float *values, unsigned count) {
    lanes least = v_load(values), most = least;
    for (unsigned i = OC_LANES; i < count; i += OC_LANES) {
        least = v_min(least, v_load(values + i));
        most = v_max(most, v_load(values + i));
    }
    index->least = v_first_lane(v_least(least));
    index->most = v_first_lane(v_greatest(most));
    index->scale = BIN_COUNT / (index->most - index->least + OC_FLOAT_FLOOR);

    float bins[OC_PACKET_SIZE];
    for (unsigned i = 0; i < count; i += OC_LANES)
        v_store(bins + i, bins_of(index, v_load(values + i)));
    for (unsigned ray = 0; ray < count;) {
        uint64_t *before = index->before[ray / 64], sum = 0;
        memset(before, 0, sizeof index->before[0]);
        for (uint64_t bit = 1; bit && ray < count; bit <<= 1, ray++)
            before[(int)bins[ray] + 1] |= bit;
        for (unsigned bin = 1; bin <= BIN_COUNT; bin++)
            before[bin] = sum |= before[bin];
    }
}
