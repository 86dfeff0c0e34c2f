/* Works out every count of a flow graph from the few that were measured. */
#pragma once

#include "instrument/graph.h"

struct flow {
	const struct graph *graph;
	struct graph_exits exits;
	int64_t *arcs, *blocks; /* counts; only a fake arc's can be negative */
	bool inconsistent;	/* some count came out negative, and was raised to zero */
};

/* `counters` has graph->counters entries. */
void flow_solve(struct flow *flow, const struct graph *graph, const uint64_t *counters);
void flow_clear(struct flow *flow);
