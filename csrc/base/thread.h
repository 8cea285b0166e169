/* Threads and the clock, on POSIX and on Windows. */
#pragma once

#include <stdbool.h>

typedef struct oc_thread oc_thread;

/* Returns NULL if the thread could not be started. */
oc_thread *oc_thread_start(void (*function)(void *), void *argument);

/* Waits about `seconds` at most. Returns true, and frees the thread, once it has ended. */
bool oc_thread_join(oc_thread *thread, double seconds);

/* For a millisecond at most. */
void oc_sleep_briefly(void);

/* A steady clock, from an arbitrary start. */
double oc_seconds(void);
