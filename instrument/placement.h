/* Chooses which arcs of a graph get counters.
 *
 * The arcs of a spanning tree need none, as their counts follow from the rest. So estimate how
 * often each arc runs, and put those that would cost most to count into the tree.
 */
#pragma once

#include "instrument/graph.h"

#include <math.h>

constexpr float COST_UNCOUNTABLE = INFINITY;

struct arc_hint {
	float odds; /* against the other arcs out of its block */
	float cost; /* of counting it once; a plain increment is 1 */
};

/* Sets each arc's counter. `hints` has an entry for each arc. With `everywhere`, every arc that can
 * be counted is. Returns GRAPH_NONE, or an arc that can be neither counted nor worked out. */
uint32_t placement_choose(struct graph *graph, const struct arc_hint *hints, bool everywhere);
