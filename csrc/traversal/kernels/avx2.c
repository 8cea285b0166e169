/* The one file compiled for AVX2 and FMA. On other processors it is never chosen. */
#define OC_KERNEL_SET oc_avx2_kernels
#include "traversal/kernels/all.h"
