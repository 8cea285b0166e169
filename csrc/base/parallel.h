/* Long work: shared among threads, and open to cancellation.
 *
 * A loop starts on the calling thread, and gains helper threads only as it proves long enough to
 * repay them. They are joined before it returns, so no thread outlives a call and fork is safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"
#include "base/memory.h"
#include "base/status.h"

#define OC_MAX_THREADS 256

/* Asked about every 50 ms, on the calling thread only. Returning true cancels the work. */
typedef bool oc_interrupt(void *context);

/* One thread's part in a call. Once `status` is not OC_OK it stays so, and all work unwinds. */
typedef struct {
    oc_status status;
    int64_t steps_to_checkpoint;
    int threads;             /* how many a loop that this worker starts may use */
    struct oc_loop *loop;    /* the shared loop that it is inside, if any */
    oc_interrupt *interrupt; /* NULL on helper threads */
    void *interrupt_context;
    double next_interrupt;
} oc_worker;

/* The worker of the calling thread. `interrupt` may be NULL. */
oc_worker oc_worker_start(int threads, oc_interrupt *interrupt, void *context);

void oc_worker_checkpoint(oc_worker *worker);

/* Counts work done, in steps of roughly 10 to 100 ns, and tells whether to go on. Any loop whose
 * length depends on the input calls this. */
static inline bool oc_worker_step(oc_worker *worker, int64_t steps) {
    if ((worker->steps_to_checkpoint -= steps) < 0) oc_worker_checkpoint(worker);
    return worker->status == OC_OK;
}

/* The same for item `index` of a pass whose items take a few nanoseconds each. */
static inline bool oc_worker_pass(oc_worker *worker, size_t index) {
    return index % 4096 != 4095 || oc_worker_step(worker, 1024);
}

/* Whether a loop that this worker starts may gain helpers. */
static inline bool oc_worker_can_share(const oc_worker *worker) {
    return worker->threads > 1 && !worker->loop;
}

/* Passes on the result of an allocation, and fails the worker if it is NULL. */
static inline void *oc_worker_needs(oc_worker *worker, void *allocation) {
    if (!allocation && worker->status == OC_OK) worker->status = OC_NO_MEMORY;
    return allocation;
}

/* Zeroed memory from oc_allocate. Yields NULL, and fails the worker, if there is none. */
#define OC_NEW_ARRAY(worker, count, type)                                                          \
    ((type *)oc_worker_needs(worker, oc_allocate_zeroed(count, sizeof(type))))

/* Appends a `type` to a list for the caller to fill. Yields NULL, and fails the worker, if memory
 * is exhausted. */
#define OC_APPEND(worker, list, type)                                                              \
    ((type *)oc_worker_needs(worker, oc_list_append(list, sizeof(type))))

/* Waits until no other thread of the worker's loop is busy with `thing`. Returns false, without the
 * turn, if the worker fails meanwhile. A worker holds one turn at most. */
bool oc_worker_take_turn(oc_worker *worker, const void *thing);
void oc_worker_end_turn(oc_worker *worker, const void *thing);

/* A run of a loop's items, done by one thread. */
typedef struct {
    size_t begin, end;
    oc_list *rows; /* where its rows go, in a loop that yields rows */
} oc_chunk;

typedef void oc_task(const void *context, oc_chunk chunk, oc_worker *worker);

/* The rows of a loop: one list per chunk, in the order of the items whichever thread did them. */
typedef struct {
    oc_list *chunks;
    size_t chunk_count;
} oc_rows;

/* Runs `task` over items [0, count) in chunks of whole `grain`s, and tells whether all went well.
 * `rows` may be NULL; otherwise the caller frees it, also after a failure. A loop inside a shared
 * loop stays on its thread. */
bool oc_parallel_for(oc_worker *worker, size_t count, size_t grain, oc_task *task,
                     const void *context, oc_rows *rows);

/* The same with a grain of 1, for a task whose rows are all to be appended to one list. */
bool oc_parallel_append(oc_worker *worker, size_t count, oc_task *task, const void *context,
                        oc_list *rows, size_t row_size);

size_t oc_rows_count(const oc_rows *rows);
void oc_rows_free(oc_rows *rows);
