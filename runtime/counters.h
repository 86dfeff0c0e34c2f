/* Gives each thread its own copy of the counters that `linecost cc` adds, inside the recording.
 *
 * A counter instruction acts at a per-thread offset from the address that it names. For the first
 * thread the offset is 0, and a block of the recording is mapped over the module's own section;
 * other threads have blocks mapped far away, all modules at the same offset. So counting needs no
 * atomics, a kill loses nothing, and blocks only ever add up: any later thread can take one over.
 */
#pragma once

struct thread;

/* Takes in the modules that have been loaded, and drops those that are gone. */
void counters_scan(void);

/* Signal-safe. */
bool counters_are_used(void);

/* The rest need the lock. */

/* The module around `owner` may be unmapped from now on. */
void counters_retire(const void *owner);

/* Finds an offset for a thread that is about to start, unless it has one. */
void counters_place(struct thread *thread);

/* In the child of a fork: leaves the parent's blocks to the parent. */
void counters_after_fork(void);
