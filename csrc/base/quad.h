/* Four floats in the vector registers that every processor of the platform has: SSE2, NEON, or
 * plain C where there are none or OC_PLAIN_C is defined.
 *
 * Each operation rounds as IEEE 754 says, so all three give the same bits. What min and max make of
 * a NaN differs among them, and no caller may depend on it. A mask has all bits of a lane set or
 * clear. */
#pragma once

#include <math.h>
#include <string.h>

#include "base/compiler.h"

#if !defined(OC_PLAIN_C) && (defined(__SSE2__) || defined(_M_X64))

#include <emmintrin.h>

#define OC_QUAD_NAME "sse2"
typedef __m128 oc_quad;

/* clang-format off */
OC_INLINE oc_quad oc_quad_all(float x) { return _mm_set1_ps(x); }
OC_INLINE oc_quad oc_quad_load(const float *p) { return _mm_loadu_ps(p); }
OC_INLINE void oc_quad_store(float *p, oc_quad a) { _mm_storeu_ps(p, a); }
OC_INLINE oc_quad oc_quad_add(oc_quad a, oc_quad b) { return _mm_add_ps(a, b); }
OC_INLINE oc_quad oc_quad_sub(oc_quad a, oc_quad b) { return _mm_sub_ps(a, b); }
OC_INLINE oc_quad oc_quad_mul(oc_quad a, oc_quad b) { return _mm_mul_ps(a, b); }
OC_INLINE oc_quad oc_quad_div(oc_quad a, oc_quad b) { return _mm_div_ps(a, b); }
OC_INLINE oc_quad oc_quad_min(oc_quad a, oc_quad b) { return _mm_min_ps(a, b); }
OC_INLINE oc_quad oc_quad_max(oc_quad a, oc_quad b) { return _mm_max_ps(a, b); }
OC_INLINE oc_quad oc_quad_abs(oc_quad a) { return _mm_andnot_ps(_mm_set1_ps(-0.0f), a); }
OC_INLINE oc_quad oc_quad_sqrt(oc_quad a) { return _mm_sqrt_ps(a); }
OC_INLINE oc_quad oc_quad_less(oc_quad a, oc_quad b) { return _mm_cmplt_ps(a, b); }
OC_INLINE unsigned oc_quad_bits(oc_quad mask) { return (unsigned)_mm_movemask_ps(mask); }
/* clang-format on */

OC_INLINE oc_quad oc_quad_select(oc_quad mask, oc_quad yes, oc_quad no) {
    return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
}

#elif !defined(OC_PLAIN_C) && (defined(__aarch64__) || defined(_M_ARM64))

#include <arm_neon.h>

#define OC_QUAD_NAME "neon"
typedef float32x4_t oc_quad;

/* clang-format off */
OC_INLINE oc_quad oc_quad_all(float x) { return vdupq_n_f32(x); }
OC_INLINE oc_quad oc_quad_load(const float *p) { return vld1q_f32(p); }
OC_INLINE void oc_quad_store(float *p, oc_quad a) { vst1q_f32(p, a); }
OC_INLINE oc_quad oc_quad_add(oc_quad a, oc_quad b) { return vaddq_f32(a, b); }
OC_INLINE oc_quad oc_quad_sub(oc_quad a, oc_quad b) { return vsubq_f32(a, b); }
OC_INLINE oc_quad oc_quad_mul(oc_quad a, oc_quad b) { return vmulq_f32(a, b); }
OC_INLINE oc_quad oc_quad_div(oc_quad a, oc_quad b) { return vdivq_f32(a, b); }
OC_INLINE oc_quad oc_quad_min(oc_quad a, oc_quad b) { return vminq_f32(a, b); }
OC_INLINE oc_quad oc_quad_max(oc_quad a, oc_quad b) { return vmaxq_f32(a, b); }
OC_INLINE oc_quad oc_quad_abs(oc_quad a) { return vabsq_f32(a); }
OC_INLINE oc_quad oc_quad_sqrt(oc_quad a) { return vsqrtq_f32(a); }
/* clang-format on */

OC_INLINE oc_quad oc_quad_less(oc_quad a, oc_quad b) {
    return vreinterpretq_f32_u32(vcltq_f32(a, b));
}

OC_INLINE unsigned oc_quad_bits(oc_quad mask) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vreinterpretq_u32_f32(mask), vld1q_u32(bits)));
}

OC_INLINE oc_quad oc_quad_select(oc_quad mask, oc_quad yes, oc_quad no) {
    return vbslq_f32(vreinterpretq_u32_f32(mask), yes, no);
}

#else

#define OC_QUAD_NAME "scalar"

/* Here a mask's lane is 1 or 0. */
typedef struct {
    float lane[4];
} oc_quad;

#define OC_QUAD_LANEWISE(name, expression)                                                         \
    static inline oc_quad name(oc_quad first, oc_quad second) {                                    \
        for (int i = 0; i < 4; i++) {                                                              \
            float a = first.lane[i], b = second.lane[i];                                           \
            first.lane[i] = (expression);                                                          \
        }                                                                                          \
        return first;                                                                              \
    }

OC_QUAD_LANEWISE(oc_quad_add, a + b)
OC_QUAD_LANEWISE(oc_quad_sub, a - b)
OC_QUAD_LANEWISE(oc_quad_mul, (a * b))
OC_QUAD_LANEWISE(oc_quad_div, a / b)
OC_QUAD_LANEWISE(oc_quad_min, a < b ? a : b)
OC_QUAD_LANEWISE(oc_quad_max, a > b ? a : b)
OC_QUAD_LANEWISE(oc_quad_less, a < b ? 1.0f : 0.0f)

static inline oc_quad oc_quad_all(float x) {
    return (oc_quad){{x, x, x, x}};
}

static inline oc_quad oc_quad_load(const float *p) {
    return (oc_quad){{p[0], p[1], p[2], p[3]}};
}

static inline void oc_quad_store(float *p, oc_quad a) {
    memcpy(p, a.lane, sizeof a.lane);
}

static inline oc_quad oc_quad_abs(oc_quad a) {
    return (oc_quad){{fabsf(a.lane[0]), fabsf(a.lane[1]), fabsf(a.lane[2]), fabsf(a.lane[3])}};
}

static inline oc_quad oc_quad_sqrt(oc_quad a) {
    return (oc_quad){{sqrtf(a.lane[0]), sqrtf(a.lane[1]), sqrtf(a.lane[2]), sqrtf(a.lane[3])}};
}

static inline unsigned oc_quad_bits(oc_quad mask) {
    return (unsigned)(mask.lane[0] + 2 * mask.lane[1] + 4 * mask.lane[2] + 8 * mask.lane[3]);
}

static inline oc_quad oc_quad_select(oc_quad mask, oc_quad yes, oc_quad no) {
    for (int i = 0; i < 4; i++)
        if (mask.lane[i] == 0) yes.lane[i] = no.lane[i];
    return yes;
}

#endif
