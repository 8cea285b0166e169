/* Running the core with the GIL released. */
#pragma once

#include "python/api.h"

#include "base/parallel.h"

typedef struct {
    oc_worker worker;
    PyThreadState *thread;
} oc_call;

/* Call once, at import. Only calls on Python's main thread look for Ctrl-C. */
void oc_find_main_thread(void);

/* Releases the GIL. Until oc_call_end no Python object may be touched, and `call` may not move. */
oc_worker *oc_call_begin(oc_call *call);

/* Retakes the GIL. If the worker has failed, raises its exception and returns false. */
bool oc_call_end(oc_call *call);

/* set_threads, thread_count, set_simd, simd, simd_levels */
extern PyMethodDef oc_runtime_functions[];
