/* Samples blocked threads, for `linecost run --wall`.
 *
 * A signal would interrupt their calls. So the watcher thread asks /proc where each is blocked,
 * and walks its stack from outside.
 */
#pragma once

#include <stdint.h>

struct recording_node;

/* The watcher's notes on one thread. */
struct last_wait {
	uint64_t cpu_ns; /* while its clock stands still, so does the thread */
	struct recording_node *node;
	uint16_t call;
};

/* Reads LINECOST_WALL, and starts the watcher if that is set. */
void waits_setup(void);

/* For the watcher. How long to sleep before the next look; 0 if waits are not sampled. */
uint64_t waits_interval_ns(void);

/* For the watcher. Charges the time since its last call to whatever each thread is blocked in. */
void waits_sample(uint64_t elapsed_ns);
