/* The kernels for the vectors that every processor of the platform has: SSE2 or NEON. */
#define OC_KERNEL_SET oc_baseline_kernels
#include "traversal/kernels/all.h"
