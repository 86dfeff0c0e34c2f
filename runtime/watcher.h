/* A thread that checkpoints twice a second, so that an idle or killed process loses little.
 *
 * A timer's signal would interrupt the program's system calls, so it has to be a thread. libc does
 * not know of it: a single-threaded program keeps its lock-free malloc and stdio. It runs only in
 * programs that have gcov's counters, and to sample waits (waits.h).
 */
#pragma once

#include <stdint.h>

/* With the lock held. Does nothing if it is running. */
void watcher_start(void);

/* Without the lock. Returns once the thread is gone: true if there was one. */
bool watcher_stop(void);

/* In the child of a fork, with the lock held. */
void watcher_after_fork(void);

/* Signal-safe. */
uint64_t watcher_cpu_ns(void);
