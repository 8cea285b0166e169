#include <string.h>

#include "base/cpu.h"
#include "traversal/kernels/kernels.h"

const oc_kernels *oc_kernels_in_use = &oc_baseline_kernels;

int oc_usable_kernels(const oc_kernels *sets[OC_MAX_KERNEL_SETS]) {
    int count = 0;
    if (oc_cpu_has_avx2() && strcmp(oc_avx2_kernels.name, "avx2") == 0)
        sets[count++] = &oc_avx2_kernels;
    if (strcmp(oc_baseline_kernels.name, oc_scalar_kernels.name) != 0)
        sets[count++] = &oc_baseline_kernels;
    sets[count++] = &oc_scalar_kernels;
    return count;
}
