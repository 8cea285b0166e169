/* The traversal stack: the nodes, leaves and faces that a probe has yet to try, nearest on top. */
#pragma once

#include "traversal/kernels/shapes.h"

/* A face and the end of a walk are stacked like children, with leaf sizes that no leaf has. */
enum { FACE_SIZE = OC_WIDTH + 1, END_SIZE };

/* A tag is, from the top bit: a key that is rounded down, a leaf size, a lane. Keys are not
 * negative, so tags sort as their keys do. */
#define SIZE_SHIFT 3
#define KEY_BITS 0x7fffff80

OC_INLINE uint32_t tag_of(float key, unsigned size, unsigned lane) {
    uint32_t bits;
    memcpy(&bits, &key, sizeof bits);
    return (bits & KEY_BITS) | size << SIZE_SHIFT | lane;
}

OC_INLINE float key_in(uint32_t tag) {
    float key;
    tag &= KEY_BITS;
    memcpy(&key, &tag, sizeof key);
    return key;
}

OC_INLINE unsigned size_in(uint32_t tag) {
    return tag >> SIZE_SHIFT & 15;
}

static const oc_node faces_of_a_leaf = {.child = {0, 1, 2, 3, 4, 5, 6, 7},
                                        .leaf_size = {FACE_SIZE, FACE_SIZE, FACE_SIZE, FACE_SIZE,
                                                      FACE_SIZE, FACE_SIZE, FACE_SIZE, FACE_SIZE}};

/* stack_children puts the `kept` children of a node on a stack, the nearest last, and returns their
 * count. Beside each tag goes an index: the node's `child` plus `first`. It may write eight. */

#if defined(__AVX2__) && !defined(OC_PLAIN_C)

/* Each lane is compared with its partner, and keeps the lesser of the two where its bit is set. */
#define EXCHANGE(tags, partners, lesser)                                                           \
    _mm256_blend_epi32(_mm256_max_epi32(tags, partners), _mm256_min_epi32(tags, partners), lesser)

/* The network of Batcher, "Sorting Networks and Their Applications", 1968. */
OC_INLINE __m256i sorted_downward(__m256i t) {
    t = EXCHANGE(t, _mm256_shuffle_epi32(t, 0xb1), 0xaa);
    t = EXCHANGE(t, _mm256_shuffle_epi32(t, 0x1b), 0xcc);
    t = EXCHANGE(t, _mm256_shuffle_epi32(t, 0xb1), 0xaa);
    t = EXCHANGE(t, _mm256_shuffle_epi32(_mm256_permute2x128_si256(t, t, 1), 0x1b), 0xf0);
    t = EXCHANGE(t, _mm256_shuffle_epi32(t, 0x4e), 0xcc);
    return EXCHANGE(t, _mm256_shuffle_epi32(t, 0xb1), 0xaa);
}

OC_INLINE unsigned stack_children(uint32_t *tags, uint32_t *indices, const oc_node *node,
                                  uint32_t first, unsigned kept, lanes keys) {
    __m256i sizes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)node->leaf_size));
    __m256i rest = _mm256_or_si256(_mm256_slli_epi32(sizes, SIZE_SHIFT),
                                   _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256i left_out = _mm256_sllv_epi32(_mm256_set1_epi32((int)~kept),
                                         _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
    __m256i t = _mm256_and_si256(_mm256_castps_si256(keys), _mm256_set1_epi32(KEY_BITS));
    t = sorted_downward(_mm256_or_si256(_mm256_or_si256(t, rest), _mm256_srai_epi32(left_out, 31)));
    __m256i children = _mm256_add_epi32(_mm256_loadu_si256((const __m256i *)node->child),
                                        _mm256_set1_epi32((int)first));
    _mm256_storeu_si256((__m256i *)tags, t);
    _mm256_storeu_si256((__m256i *)indices, _mm256_permutevar8x32_epi32(children, t));
    return (unsigned)_mm_popcnt_u32(kept);
}

#else

OC_INLINE unsigned stack_children(uint32_t *tags, uint32_t *indices, const oc_node *node,
                                  uint32_t first, unsigned kept, lanes key_lanes) {
    float keys[OC_LANES];
    v_store(keys, key_lanes);
    unsigned count = 0;
    for (; kept; kept &= kept - 1) {
        unsigned lane = oc_lowest_bit(kept);
        uint32_t tag = tag_of(keys[lane], node->leaf_size[lane], lane);
        for (unsigned i = 0; i < count; i++) {
            uint32_t other = tags[i];
            tags[i] = other > tag ? other : tag;
            tag = other > tag ? tag : other;
        }
        tags[count++] = tag;
    }
    for (unsigned i = 0; i < count; i++)
        indices[i] = first + node->child[tags[i] % OC_LANES];
    return count;
}

#endif
