#define _DEFAULT_SOURCE
#include "base/thread.h"

#include "base/memory.h"

#if defined(_WIN32)

#include <process.h>
#include <windows.h>

struct oc_thread {
    void (*function)(void *);
    void *argument;
    HANDLE handle;
};

static unsigned __stdcall run_thread(void *opaque) {
    oc_thread *thread = opaque;
    thread->function(thread->argument);
    return 0;
}

static bool launch(oc_thread *thread) {
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle != NULL;
}

static bool await(oc_thread *thread, double seconds) {
    if (WaitForSingleObject(thread->handle, (DWORD)(seconds * 1e3)) == WAIT_TIMEOUT) return false;
    CloseHandle(thread->handle);
    return true;
}

void oc_sleep_briefly(void) {
    Sleep(1);
}

double oc_seconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

#else

#include <pthread.h>
#include <time.h>

/* Some C libraries default to as little as 128 KiB. */
#define STACK_BYTES (1 << 20)

struct oc_thread {
    void (*function)(void *);
    void *argument;
    pthread_t handle;
    pthread_mutex_t lock;
    pthread_cond_t signal;
    bool ended;
};

static void *run_thread(void *opaque) {
    oc_thread *thread = opaque;
    thread->function(thread->argument);
    pthread_mutex_lock(&thread->lock);
    thread->ended = true;
    pthread_cond_signal(&thread->signal);
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

static void destroy_signal(oc_thread *thread) {
    pthread_cond_destroy(&thread->signal);
    pthread_mutex_destroy(&thread->lock);
}

static bool launch(oc_thread *thread) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_mutex_init(&thread->lock, NULL);
    pthread_cond_init(&thread->signal, NULL);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) destroy_signal(thread);
    return started;
}

static bool await(oc_thread *thread, double seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long long nanoseconds = deadline.tv_nsec + (long long)(seconds * 1e9);
    deadline.tv_sec += (time_t)(nanoseconds / 1000000000);
    deadline.tv_nsec = (long)(nanoseconds % 1000000000);

    pthread_mutex_lock(&thread->lock);
    if (!thread->ended) pthread_cond_timedwait(&thread->signal, &thread->lock, &deadline);
    bool ended = thread->ended;
    pthread_mutex_unlock(&thread->lock);
    if (!ended) return false;
    pthread_join(thread->handle, NULL);
    destroy_signal(thread);
    return true;
}

void oc_sleep_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

double oc_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif

oc_thread *oc_thread_start(void (*function)(void *), void *argument) {
    oc_thread *thread = oc_allocate(1, sizeof *thread);
    if (!thread) return NULL;
    *thread = (oc_thread){.function = function, .argument = argument};
    if (launch(thread)) return thread;
    oc_free(thread);
    return NULL;
}

bool oc_thread_join(oc_thread *thread, double seconds) {
    if (!await(thread, seconds)) return false;
    oc_free(thread);
    return true;
}
