/* Makes the core's allocations and threads fail on demand, and counts the blocks that it holds.
 *
 * The linker's --wrap puts these functions between the extension and the C library, so the code
 * under test is the code that ships. tests/safety/faults.py steers them. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { ALLOCATIONS, THREADS, KINDS };

static struct {
    atomic_long attempts, first_to_fail, end_of_failures;
} plans[KINDS];

static atomic_long live_blocks;

/* Counts attempts anew, and fails those from `first` up to `end`. Returns the count so far. */
long faults_plan(int kind, long first, long end) {
    plans[kind].first_to_fail = first;
    plans[kind].end_of_failures = end;
    return atomic_exchange(&plans[kind].attempts, 0);
}

long faults_live_blocks(void) {
    return live_blocks;
}

static bool fails(int kind) {
    long attempt = plans[kind].attempts++;
    return attempt >= plans[kind].first_to_fail && attempt < plans[kind].end_of_failures;
}

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void *__wrap_malloc(size_t size) {
    return fails(ALLOCATIONS) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails(ALLOCATIONS) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (!block) return __wrap_malloc(size);
    return fails(ALLOCATIONS) ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
    return fails(THREADS) ? EAGAIN : __real_pthread_create(thread, attributes, function, argument);
}
