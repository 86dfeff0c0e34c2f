/* Walks a thread's stack and finds its place in the recording's tree of stacks. */
#pragma once

#include "module.h"

/* A deeper stack keeps its innermost and its outermost frames. */
enum { UNWIND_INNER_FRAMES = 192, UNWIND_OUTER_FRAMES = 64 };

/* One thread's working space and caches. Starts zeroed. */
struct unwinder {
	uint64_t inner[UNWIND_INNER_FRAMES];
	uint64_t outer[UNWIND_OUTER_FRAMES]; /* a ring */
	size_t depth;
	struct module_cache modules;
	struct cached_row {
		uint64_t key;
		struct eh_row row;
	} rows[512];
};

/* Signal-safe. Returns the node of the innermost frame, or null if the recording is full. */
struct recording_node *unwind_to_node(struct unwinder *unwinder, struct cpu_registers *registers);
