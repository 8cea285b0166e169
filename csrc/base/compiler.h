/* The few things that C17 leaves to each compiler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* MinGW takes the same intrinsics as MSVC, so that they are run wherever either is. */
#if defined(_WIN32)
#include <intrin.h>
#endif

#if defined(_MSC_VER)
#define OC_INLINE static __forceinline
#define OC_PREFETCH(address) ((void)(address))
#elif defined(OC_PLAIN_C)
#define OC_INLINE static inline /* forcing it would take longer to compile than all the rest */
#define OC_PREFETCH(address) __builtin_prefetch(address)
#else
#define OC_INLINE static inline __attribute__((always_inline))
#define OC_PREFETCH(address) __builtin_prefetch(address)
#endif

/* For the work of one step of a recursion, so that each level does not hold its stack space. */
#if defined(_MSC_VER)
#define OC_NOT_INLINE static __declspec(noinline)
#else
#define OC_NOT_INLINE static __attribute__((noinline))
#endif

/* The position of the lowest set bit. `bits` is not zero. */
OC_INLINE unsigned oc_lowest_bit(unsigned bits) {
#if defined(_WIN32)
    unsigned long position;
    _BitScanForward(&position, bits);
    return position;
#else
    return (unsigned)__builtin_ctz(bits);
#endif
}

OC_INLINE unsigned oc_lowest_bit64(uint64_t bits) {
#if defined(_WIN32)
    return (uint32_t)bits ? oc_lowest_bit((uint32_t)bits)
                          : 32 + oc_lowest_bit((uint32_t)(bits >> 32));
#else
    return (unsigned)__builtin_ctzll(bits);
#endif
}

/* Sums of pairs of bits, then of fours, then of bytes. The baseline has no instruction for it. */
OC_INLINE unsigned oc_bit_count64(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* Returns the counter's value and raises it by `amount`, as one step among threads. */
OC_INLINE int64_t oc_atomic_add(int64_t *counter, int64_t amount) {
#if defined(_WIN32)
    /* 32-bit x86 has no other intrinsic for 64 bits. */
    int64_t guess = 0, found;
    while ((found = _InterlockedCompareExchange64(counter, guess + amount, guess)) != guess)
        guess = found;
    return found;
#else
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

/* Reads a pointer that another thread may be publishing, with all that it points to. */
OC_INLINE void *oc_atomic_read(void **pointer) {
#if defined(_WIN32)
    return _InterlockedCompareExchangePointer(pointer, NULL, NULL);
#else
    return __atomic_load_n(pointer, __ATOMIC_ACQUIRE);
#endif
}

/* Sets a pointer that is NULL. Returns false if another thread has set it first. */
OC_INLINE bool oc_atomic_publish(void **pointer, void *value) {
#if defined(_WIN32)
    return !_InterlockedCompareExchangePointer(pointer, value, NULL);
#else
    void *unset = NULL;
    return __atomic_compare_exchange_n(pointer, &unset, value, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
#endif
}

/* Sets a published pointer back to NULL. */
OC_INLINE void oc_atomic_withdraw(void **pointer) {
#if defined(_WIN32)
    _InterlockedExchangePointer(pointer, NULL);
#else
    __atomic_store_n(pointer, NULL, __ATOMIC_RELEASE);
#endif
}
