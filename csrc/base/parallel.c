#include "base/parallel.h"

#include <string.h>

#include "base/compiler.h"
#include "base/memory.h"
#include "base/thread.h"

#define STEPS_PER_CHECKPOINT 1024
#define SECONDS_PER_INTERRUPT 0.05

/* A loop gains one helper each time it has run this long: about three times a thread's cost. */
#define SECONDS_PER_HELPER 60e-6

/* Enough to even out the load, and few enough that claiming them costs nothing. */
#define CHUNKS_PER_THREAD 128

/* What a cancelled thread, and one that is out of memory, add to a loop's failures. */
#define CANCELLATION 1
#define MEMORY_FAILURE ((int64_t)1 << 32)

#define TURN_COUNT 13

typedef struct oc_loop {
    oc_task *task;
    const void *context;
    size_t count, chunk_size, chunk_count;
    oc_rows *rows;

    /* Shared among threads, so touched by atomic operations alone. */
    int64_t next_chunk, failures;
    void *turns[TURN_COUNT];

    /* The calling thread's own. */
    const oc_worker *caller;
    double started;
    int helper_count, helper_limit;
    oc_thread **helpers;
} oc_loop;

oc_worker oc_worker_start(int threads, oc_interrupt *interrupt, void *context) {
    return (oc_worker){.steps_to_checkpoint = STEPS_PER_CHECKPOINT,
                       .threads = threads < OC_MAX_THREADS ? threads : OC_MAX_THREADS,
                       .interrupt = interrupt,
                       .interrupt_context = context};
}

static void share_failure(oc_loop *loop, const oc_worker *worker) {
    if (worker->status != OC_OK)
        oc_atomic_add(&loop->failures,
                      worker->status == OC_NO_MEMORY ? MEMORY_FAILURE : CANCELLATION);
}

static void run_chunks(oc_loop *loop, oc_worker *worker) {
    while (oc_worker_step(worker, 1)) {
        size_t index = (size_t)oc_atomic_add(&loop->next_chunk, 1);
        if (index >= loop->chunk_count) break;
        /* Neighbouring lists share a cache line, so the rows grow in a local one. */
        oc_list rows = {0};
        oc_chunk chunk = {index * loop->chunk_size, (index + 1) * loop->chunk_size, &rows};
        if (chunk.end > loop->count) chunk.end = loop->count;
        loop->task(loop->context, chunk, worker);
        if (loop->rows) loop->rows->chunks[index] = rows;
    }
    share_failure(loop, worker);
}

static void help(void *loop) {
    oc_worker worker = oc_worker_start(1, NULL, NULL);
    worker.loop = loop;
    run_chunks(loop, &worker);
}

static void recruit(oc_loop *loop, double now) {
    while (loop->helper_count < loop->helper_limit &&
           now - loop->started > SECONDS_PER_HELPER * (loop->helper_count + 1) &&
           (size_t)oc_atomic_add(&loop->next_chunk, 0) < loop->chunk_count) {
        oc_thread *helper = oc_thread_start(help, loop);
        if (helper)
            loop->helpers[loop->helper_count++] = helper;
        else
            loop->helper_limit = loop->helper_count; /* those already running do it all */
    }
}

void oc_worker_checkpoint(oc_worker *worker) {
    worker->steps_to_checkpoint = STEPS_PER_CHECKPOINT;
    oc_loop *loop = worker->loop;
    if (worker->status != OC_OK) return;
    int64_t failures = loop ? oc_atomic_add(&loop->failures, 0) : 0;
    if (failures) {
        worker->status = failures >= MEMORY_FAILURE ? OC_NO_MEMORY : OC_CANCELLED;
        return;
    }
    double now = oc_seconds();
    if (loop && loop->caller == worker) recruit(loop, now);
    if (worker->interrupt && now >= worker->next_interrupt) {
        bool is_first_checkpoint = worker->next_interrupt == 0;
        if (!is_first_checkpoint && worker->interrupt(worker->interrupt_context))
            worker->status = OC_CANCELLED;
        worker->next_interrupt = oc_seconds() + SECONDS_PER_INTERRUPT;
    }
}

static void run_shared(oc_loop *loop, oc_worker *worker) {
    oc_thread *helpers[OC_MAX_THREADS];
    loop->helpers = helpers;
    loop->helper_limit = worker->threads - 1;
    loop->caller = worker;
    loop->started = oc_seconds();
    worker->loop = loop;
    run_chunks(loop, worker);
    loop->helper_limit = 0;
    for (int i = 0; i < loop->helper_count; i++) {
        while (!oc_thread_join(helpers[i], SECONDS_PER_INTERRUPT)) {
            oc_worker_checkpoint(worker);
            share_failure(loop, worker);
        }
    }
    worker->loop = NULL;
    loop->helpers = NULL;
    if (worker->status == OC_OK && loop->failures) worker->status = OC_NO_MEMORY;
}

bool oc_parallel_for(oc_worker *worker, size_t count, size_t grain, oc_task *task,
                     const void *context, oc_rows *rows) {
    bool shared = oc_worker_can_share(worker) && count > grain;
    size_t chunk_size = count / (CHUNKS_PER_THREAD * (size_t)worker->threads) + 1;
    chunk_size = (chunk_size + grain - 1) / grain * grain;
    oc_loop loop = {.task = task,
                    .context = context,
                    .count = count,
                    .chunk_size = chunk_size,
                    .chunk_count = (count + chunk_size - 1) / chunk_size,
                    .rows = rows};
    if (rows) {
        oc_list *chunks = oc_allocate_zeroed(loop.chunk_count, sizeof *chunks);
        *rows = (oc_rows){chunks, chunks ? loop.chunk_count : 0};
        if (!oc_worker_needs(worker, chunks)) return false;
    }
    if (shared)
        run_shared(&loop, worker);
    else
        run_chunks(&loop, worker);
    return worker->status == OC_OK;
}

/* There is room for them. */
static void move_rows(oc_list *to, oc_list *from, size_t row_size, oc_worker *worker) {
    for (size_t row = 0, count; row < from->count; row += count, to->count += count) {
        count = from->count - row < STEPS_PER_CHECKPOINT ? from->count - row : STEPS_PER_CHECKPOINT;
        if (!oc_worker_step(worker, (int64_t)count)) break;
        memcpy((char *)to->items + to->count * row_size, (char *)from->items + row * row_size,
               count * row_size);
    }
    oc_list_free(from);
}

bool oc_parallel_append(oc_worker *worker, size_t count, oc_task *task, const void *context,
                        oc_list *rows, size_t row_size) {
    oc_rows found;
    if (oc_parallel_for(worker, count, 1, task, context, &found) &&
        !oc_list_reserve(rows, oc_rows_count(&found), row_size))
        oc_worker_needs(worker, NULL);
    for (size_t i = 0; i < found.chunk_count; i++)
        move_rows(rows, &found.chunks[i], row_size, worker);
    oc_rows_free(&found);
    return worker->status == OC_OK;
}

static void **turn_for(oc_loop *loop, const void *thing) {
    return &loop->turns[(uintptr_t)thing % TURN_COUNT];
}

bool oc_worker_take_turn(oc_worker *worker, const void *thing) {
    while (worker->loop && !oc_atomic_publish(turn_for(worker->loop, thing), worker)) {
        oc_sleep_briefly();
        oc_worker_checkpoint(worker);
        if (worker->status != OC_OK) return false;
    }
    return true;
}

void oc_worker_end_turn(oc_worker *worker, const void *thing) {
    if (worker->loop) oc_atomic_withdraw(turn_for(worker->loop, thing));
}

size_t oc_rows_count(const oc_rows *rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows->chunk_count; i++)
        count += rows->chunks[i].count;
    return count;
}

void oc_rows_free(oc_rows *rows) {
    for (size_t i = 0; i < rows->chunk_count; i++)
        oc_list_free(&rows->chunks[i]);
    oc_free(rows->chunks);
    *rows = (oc_rows){0};
}
