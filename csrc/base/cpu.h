/* What the processor can run. */
#pragma once

#include <stdbool.h>

/* AVX2 and FMA, with the operating system's support for their registers. */
bool oc_cpu_has_avx2(void);
