/* The kernels in plain C. */
#define OC_PLAIN_C
#define OC_KERNEL_SET oc_scalar_kernels
#include "traversal/kernels/all.h"
