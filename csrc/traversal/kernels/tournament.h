/* The least of 512 keys that keep changing. Each key of a higher round is the least of eight in the
 * round below, so a change takes no branch, where a heap would mispredict several. */
#pragma once

#include "base/lanes.h"

#define TOURNAMENT_SIZE (OC_LANES * OC_LANES * OC_LANES)

/* No key is a NaN. */
typedef struct {
    float least, finals[OC_LANES], heats[OC_LANES * OC_LANES], keys[TOURNAMENT_SIZE];
} tournament;

OC_INLINE void start_tournament(tournament *t) {
    t->least = INFINITY;
    v_store(t->finals, v_all(INFINITY));
    for (size_t i = 0; i < TOURNAMENT_SIZE; i += OC_LANES) {
        v_store(t->keys + i, v_all(INFINITY));
        if (i < OC_LANES * OC_LANES) v_store(t->heats + i, v_all(INFINITY));
    }
}

/* Sets one key of a round, and gives the least of its eight. */
OC_INLINE lanes enter_round(float *round, size_t place, lanes key) {
    float *eight = round + place / OC_LANES * OC_LANES;
    lanes keys = v_select(v_mask(1u << place % OC_LANES), key, v_load(eight));
    v_store(eight, keys);
    return v_least(keys);
}

/* `key` is the same in all lanes. */
OC_INLINE void enter_key(tournament *t, size_t place, lanes key) {
    key = enter_round(t->keys, place, key);
    key = enter_round(t->heats, place / OC_LANES, key);
    t->least = v_first_lane(enter_round(t->finals, place / OC_LANES / OC_LANES, key));
}

OC_INLINE size_t lane_of_key(const float eight[OC_LANES], float least) {
    return oc_lowest_bit(~v_above(v_load(eight), v_all(least)));
}

OC_INLINE size_t place_of_least(const tournament *t) {
    size_t place = lane_of_key(t->finals, t->least) * OC_LANES;
    place = (place + lane_of_key(t->heats + place, t->least)) * OC_LANES;
    return place + lane_of_key(t->keys + place, t->least);
}
