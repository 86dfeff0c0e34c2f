/* Builds the flow graph of a listing's functions, and finds where each arc could be counted.
 *
 * A basic block becomes two nodes, so that it can be counted by the arc between them: anywhere
 * inside it where the flags are dead. A branch that is taken is counted on a detour, which goes
 * after some jump that has the same unwind rules, so those need no change.
 */
#pragma once

#include "instrument/assembly/listing.h"
#include "instrument/placement.h"

/* Where a counter would go. */
struct point {
	uint32_t offset; /* in the text */
	bool keep_flags, frame_on_stack;
	const struct instruction
		*branch; /* if set, it is led here, and on from here to its target */
};

/* Where a span's first instruction is. */
struct span_start {
	uint32_t offset;
	bool new_part;
};

struct building {
	const struct listing *listing;
	struct graph *graph;
	GArray *hints, *points; /* for each arc */
	GArray *span_starts;	/* for each span */
};

void blocks_build(struct building *building, bool everywhere);
