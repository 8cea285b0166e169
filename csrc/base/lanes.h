/* Eight floats side by side: one AVX2 register where the file is compiled for it, else two quads.
 * The kernels are written once over this. The names are short because kernels are little else.
 *
 * v_madd is fused on AVX2 alone, so lanes decide nothing that their rounding could change. */
#pragma once

#include "base/quad.h"

#define OC_LANES 8

#if defined(__AVX2__) && !defined(OC_PLAIN_C)

#include <immintrin.h>

#define OC_LANES_NAME "avx2"
typedef __m256 lanes;

/* clang-format off */
OC_INLINE lanes v_all(float x) { return _mm256_set1_ps(x); }
OC_INLINE lanes v_load(const float *p) { return _mm256_loadu_ps(p); }
OC_INLINE void v_store(float *p, lanes a) { _mm256_storeu_ps(p, a); }
OC_INLINE lanes v_add(lanes a, lanes b) { return _mm256_add_ps(a, b); }
OC_INLINE lanes v_sub(lanes a, lanes b) { return _mm256_sub_ps(a, b); }
OC_INLINE lanes v_mul(lanes a, lanes b) { return _mm256_mul_ps(a, b); }
OC_INLINE lanes v_div(lanes a, lanes b) { return _mm256_div_ps(a, b); }
OC_INLINE lanes v_min(lanes a, lanes b) { return _mm256_min_ps(a, b); }
OC_INLINE lanes v_max(lanes a, lanes b) { return _mm256_max_ps(a, b); }
OC_INLINE lanes v_abs(lanes a) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), a); }
OC_INLINE lanes v_sqrt(lanes a) { return _mm256_sqrt_ps(a); }
OC_INLINE lanes v_madd(lanes a, lanes b, lanes c) { return _mm256_fmadd_ps(a, b, c); }
OC_INLINE lanes v_nmadd(lanes a, lanes b, lanes c) { return _mm256_fnmadd_ps(a, b, c); }
OC_INLINE lanes v_less(lanes a, lanes b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
OC_INLINE lanes v_select(lanes mask, lanes yes, lanes no) { return _mm256_blendv_ps(no, yes, mask); }
OC_INLINE unsigned v_bits(lanes mask) { return (unsigned)_mm256_movemask_ps(mask); }
/* clang-format on */

/* The least of the lanes, in all of them. */
OC_INLINE lanes v_least(lanes a) {
    a = v_min(a, _mm256_permute2f128_ps(a, a, 1));
    a = v_min(a, _mm256_permute_ps(a, 0x4e));
    return v_min(a, _mm256_permute_ps(a, 0xb1));
}

/* A mask of the lanes whose bits are set. */
OC_INLINE lanes v_mask(unsigned bits) {
    __m256i each = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    return _mm256_castsi256_ps(
        _mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((int)bits), each), each));
}

#else

#define OC_LANES_NAME OC_QUAD_NAME

typedef struct {
    oc_quad low, high;
} lanes;

#define OC_ON_BOTH_QUADS(name, operation)                                                          \
    OC_INLINE lanes name(lanes a, lanes b) {                                                       \
        return (lanes){operation(a.low, b.low), operation(a.high, b.high)};                        \
    }

OC_ON_BOTH_QUADS(v_add, oc_quad_add)
OC_ON_BOTH_QUADS(v_sub, oc_quad_sub)
OC_ON_BOTH_QUADS(v_mul, oc_quad_mul)
OC_ON_BOTH_QUADS(v_div, oc_quad_div)
OC_ON_BOTH_QUADS(v_min, oc_quad_min)
OC_ON_BOTH_QUADS(v_max, oc_quad_max)
OC_ON_BOTH_QUADS(v_less, oc_quad_less)

/* clang-format off */
OC_INLINE lanes v_all(float x) { return (lanes){oc_quad_all(x), oc_quad_all(x)}; }
OC_INLINE lanes v_load(const float *p) { return (lanes){oc_quad_load(p), oc_quad_load(p + 4)}; }
OC_INLINE void v_store(float *p, lanes a) { oc_quad_store(p, a.low), oc_quad_store(p + 4, a.high); }
OC_INLINE lanes v_abs(lanes a) { return (lanes){oc_quad_abs(a.low), oc_quad_abs(a.high)}; }
OC_INLINE lanes v_sqrt(lanes a) { return (lanes){oc_quad_sqrt(a.low), oc_quad_sqrt(a.high)}; }
OC_INLINE lanes v_madd(lanes a, lanes b, lanes c) { return v_add(v_mul(a, b), c); }
OC_INLINE lanes v_nmadd(lanes a, lanes b, lanes c) { return v_sub(c, v_mul(a, b)); }
OC_INLINE unsigned v_bits(lanes mask) { return oc_quad_bits(mask.low) | oc_quad_bits(mask.high) << 4; }
/* clang-format on */

OC_INLINE lanes v_select(lanes mask, lanes yes, lanes no) {
    return (lanes){oc_quad_select(mask.low, yes.low, no.low),
                   oc_quad_select(mask.high, yes.high, no.high)};
}

OC_INLINE lanes v_least(lanes a) {
    float x[4];
    oc_quad_store(x, oc_quad_min(a.low, a.high));
    float first = x[0] < x[1] ? x[0] : x[1], second = x[2] < x[3] ? x[2] : x[3];
    return v_all(first < second ? first : second);
}

OC_INLINE lanes v_mask(unsigned bits) {
    static const float digits[16][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0},
                                        {0, 0, 1, 0}, {1, 0, 1, 0}, {0, 1, 1, 0}, {1, 1, 1, 0},
                                        {0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1},
                                        {0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {1, 1, 1, 1}};
    return v_less(v_all(0),
                  (lanes){oc_quad_load(digits[bits & 15]), oc_quad_load(digits[bits >> 4 & 15])});
}

#endif

OC_INLINE lanes v_min3(lanes a, lanes b, lanes c) {
    return v_min(v_min(a, b), c);
}

OC_INLINE lanes v_max3(lanes a, lanes b, lanes c) {
    return v_max(v_max(a, b), c);
}

OC_INLINE float v_first_lane(lanes a) {
    float x[OC_LANES];
    v_store(x, a);
    return x[0];
}

/* A bit for each lane where a > b. A NaN sets none, so it never culls. */
OC_INLINE unsigned v_above(lanes a, lanes b) {
    return v_bits(v_less(b, a));
}

/* A mask of the first `count` lanes. */
OC_INLINE lanes v_first(unsigned count) {
    static const float positions[OC_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return v_less(v_load(positions), v_all((float)count));
}

/* Eight 3-vectors. */
typedef struct {
    lanes x, y, z;
} lanes3;

OC_INLINE lanes3 v3_all(const float p[3]) {
    return (lanes3){v_all(p[0]), v_all(p[1]), v_all(p[2])};
}

/* The x, y and z of the vectors lie `stride` floats apart. */
OC_INLINE lanes3 v3_load(const float *p, size_t stride) {
    return (lanes3){v_load(p), v_load(p + stride), v_load(p + 2 * stride)};
}

#define OC_ON_EACH_AXIS(name, operation)                                                           \
    OC_INLINE lanes3 name(lanes3 a, lanes3 b) {                                                    \
        return (lanes3){operation(a.x, b.x), operation(a.y, b.y), operation(a.z, b.z)};            \
    }

OC_ON_EACH_AXIS(v3_add, v_add)
OC_ON_EACH_AXIS(v3_sub, v_sub)
OC_ON_EACH_AXIS(v3_mul, v_mul)
OC_ON_EACH_AXIS(v3_min, v_min)
OC_ON_EACH_AXIS(v3_max, v_max)

OC_INLINE lanes3 v3_abs(lanes3 a) {
    return (lanes3){v_abs(a.x), v_abs(a.y), v_abs(a.z)};
}

OC_INLINE lanes3 v3_scale(lanes3 a, lanes s) {
    return (lanes3){v_mul(a.x, s), v_mul(a.y, s), v_mul(a.z, s)};
}

/* a * s + b */
OC_INLINE lanes3 v3_madd(lanes3 a, lanes s, lanes3 b) {
    return (lanes3){v_madd(a.x, s, b.x), v_madd(a.y, s, b.y), v_madd(a.z, s, b.z)};
}

/* b - a * s */
OC_INLINE lanes3 v3_nmadd(lanes3 a, lanes s, lanes3 b) {
    return (lanes3){v_nmadd(a.x, s, b.x), v_nmadd(a.y, s, b.y), v_nmadd(a.z, s, b.z)};
}

OC_INLINE lanes v3_dot(lanes3 a, lanes3 b) {
    return v_madd(a.z, b.z, v_madd(a.y, b.y, v_mul(a.x, b.x)));
}

OC_INLINE lanes3 v3_cross(lanes3 a, lanes3 b) {
    return (lanes3){v_nmadd(a.z, b.y, v_mul(a.y, b.z)), v_nmadd(a.x, b.z, v_mul(a.z, b.x)),
                    v_nmadd(a.y, b.x, v_mul(a.x, b.y))};
}

OC_INLINE lanes3 v3_select(lanes mask, lanes3 yes, lanes3 no) {
    return (lanes3){v_select(mask, yes.x, no.x), v_select(mask, yes.y, no.y),
                    v_select(mask, yes.z, no.z)};
}

OC_INLINE lanes v3_sum(lanes3 a) {
    return v_add(v_add(a.x, a.y), a.z);
}

/* The largest coordinate of each vector. */
OC_INLINE lanes v3_largest(lanes3 a) {
    return v_max3(a.x, a.y, a.z);
}
