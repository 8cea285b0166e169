/* How the core reports failure. It never prints, exits or asserts on input. */
#pragma once

typedef enum {
    OC_OK = 0,
    OC_NO_MEMORY,
    OC_CANCELLED,
} oc_status;
