#include "base/cpu.h"

#if defined(_MSC_VER) && defined(_M_X64)

#include <intrin.h>

bool oc_cpu_has_avx2(void) {
    const int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28, avx2 = 1 << 5;
    int registers[4];
    __cpuid(registers, 1);
    if ((registers[2] & fma_osxsave_avx) != fma_osxsave_avx || (_xgetbv(0) & 6) != 6) return false;
    __cpuidex(registers, 7, 0);
    return (registers[1] & avx2) != 0;
}

#elif defined(__x86_64__)

bool oc_cpu_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#else

bool oc_cpu_has_avx2(void) {
    return false;
}

#endif
