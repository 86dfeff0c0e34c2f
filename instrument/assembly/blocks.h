/* Builds the flow graph of a listing's functions, and finds where each arc could be counted.
 *
 * A basic block becomes two nodes, so that it can be counted by the arc between them: anywhere
 * inside it where the flags are dead. Jumps that are taken are never counted, so no jump changes
 * and no stub needs unwind tables.
 */
#pragma once

#include "instrument/assembly/listing.h"
#include "instrument/placement.h"

/* Where a counter would go. */
struct point {
	uint32_t offset; /* in the text */
	bool keep_flags, frame_on_stack;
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
