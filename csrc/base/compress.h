/* Keeps some of eight numbers without a branch, as a list of a node's children needs. */
#pragma once

#include "base/lanes.h"

/* oc_compress copies from[i] for each bit i of eight, in order, and returns how many that is.
 * oc_fill_lanes writes one number eight times. Both may write all eight places of `to`. */

#if defined(__AVX2__) && !defined(OC_PLAIN_C)

/* For each mask, the positions of its bits as hexadecimal digits, the lowest last. */
#define OC_POSITIONS_1(higher) higher, (higher) << 4
#define OC_POSITIONS_2(higher) OC_POSITIONS_1(higher), OC_POSITIONS_1((higher) << 4 | 1)
#define OC_POSITIONS_3(higher) OC_POSITIONS_2(higher), OC_POSITIONS_2((higher) << 4 | 2)
#define OC_POSITIONS_4(higher) OC_POSITIONS_3(higher), OC_POSITIONS_3((higher) << 4 | 3)
#define OC_POSITIONS_5(higher) OC_POSITIONS_4(higher), OC_POSITIONS_4((higher) << 4 | 4)
#define OC_POSITIONS_6(higher) OC_POSITIONS_5(higher), OC_POSITIONS_5((higher) << 4 | 5)
#define OC_POSITIONS_7(higher) OC_POSITIONS_6(higher), OC_POSITIONS_6((higher) << 4 | 6)

OC_INLINE size_t oc_compress(uint32_t *to, const uint32_t *from, unsigned bits) {
    static const int32_t positions[256] = {OC_POSITIONS_7(0), OC_POSITIONS_7(7)};
    __m256i order = _mm256_srlv_epi32(_mm256_set1_epi32(positions[bits]),
                                      _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    __m256i all = _mm256_loadu_si256((const __m256i *)from);
    _mm256_storeu_si256((__m256i *)to, _mm256_permutevar8x32_epi32(all, order));
    return (unsigned)_mm_popcnt_u32(bits);
}

OC_INLINE void oc_fill_lanes(uint32_t *to, uint32_t number) {
    _mm256_storeu_si256((__m256i *)to, _mm256_set1_epi32((int)number));
}

#else

#include <string.h>

OC_INLINE size_t oc_compress(uint32_t *to, const uint32_t *from, unsigned bits) {
    size_t count = 0;
    for (; bits; bits &= bits - 1)
        to[count++] = from[oc_lowest_bit(bits)];
    return count;
}

OC_INLINE void oc_fill_lanes(uint32_t *to, uint32_t number) {
    uint64_t two = number * UINT64_C(0x100000001);
    for (int i = 0; i < OC_LANES; i += 2)
        memcpy(to + i, &two, sizeof two);
}

#endif
