/* Chooses which arcs of a graph get counters. */
#include "instrument/placement.h"

#include <stdlib.h>

/* Enough for the estimates in nested loops to settle in their order, if not in their values. */
enum { LOOP_SWEEPS = 24 };

struct candidate {
	float saving;
	uint32_t arc;
};

struct placing {
	struct graph *graph;
	const struct arc_hint *hints;
	struct graph_exits exits;
	float *arc_runs, *block_runs;
	uint32_t *order, *next_exit, *path; /* for the search */
	uint32_t *parents;		    /* a union-find forest */
	struct candidate *candidates;
};

/* Lists the blocks reached from `start` in postorder, after the `count` listed so far. */
static uint32_t search(struct placing *placing, uint32_t start, uint32_t count)
{
	uint32_t depth = 0;

	if (placing->next_exit[start])
		return count;
	placing->path[depth++] = start;
	placing->next_exit[start] = 1;
	while (depth) {
		uint32_t block = placing->path[depth - 1], to;
		uint32_t at = placing->exits.first[block] + placing->next_exit[block]++ - 1;

		if (at == placing->exits.first[block + 1]) {
			placing->order[count++] = block;
			depth--;
			continue;
		}
		to = graph_arc(placing->graph, placing->exits.numbers[at])->to;
		if (!placing->next_exit[to]) {
			placing->next_exit[to] = 1;
			placing->path[depth++] = to;
		}
	}
	return count;
}

/* Shares the block's runs among its arcs. Returns how much that changed them. */
static float spread(struct placing *placing, uint32_t block, bool is_source)
{
	const uint32_t *first = placing->exits.numbers + placing->exits.first[block];
	const uint32_t *end = placing->exits.numbers + placing->exits.first[block + 1];
	float all_odds = 1e-20F, change = 0;

	for (const uint32_t *at = first; at < end; at++)
		all_odds += placing->hints[*at].odds;
	for (const uint32_t *at = first; at < end; at++) {
		float runs = is_source ? 1 :
					 placing->block_runs[block] * placing->hints[*at].odds /
						 all_odds;

		change += fabsf(runs - placing->arc_runs[*at]);
		placing->block_runs[graph_arc(placing->graph, *at)->to] +=
			runs - placing->arc_runs[*at];
		placing->arc_runs[*at] = runs;
	}
	return change;
}

static void estimate(struct placing *placing, uint32_t first_block)
{
	uint32_t count = search(placing, first_block + BLOCK_EXIT, 0);
	float change = 1;

	count = search(placing, first_block + BLOCK_ENTRY, count);
	for (int sweep = 0; sweep < LOOP_SWEEPS && change > 0.01F; sweep++) {
		change = 0;
		for (uint32_t i = count; i--;)
			change += spread(placing, placing->order[i],
					 placing->order[i] <= first_block + BLOCK_EXIT);
	}
}

static uint32_t find_tree(uint32_t *parents, uint32_t block)
{
	while (parents[block] != block)
		block = parents[block] = parents[parents[block]];
	return block;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	/* Of equals, count the earlier: a counter after a call would spoil a tail call. */
	return a->saving != b->saving ? (a->saving < b->saving) - (a->saving > b->saving) :
					(a->arc < b->arc) - (a->arc > b->arc);
}

static uint32_t list_candidates(struct placing *placing, uint32_t first_block, uint32_t end_block)
{
	uint32_t count = 0;

	for (uint32_t at = placing->exits.first[first_block]; at < placing->exits.first[end_block];
	     at++) {
		uint32_t arc = placing->exits.numbers[at];
		float cost = placing->hints[arc].cost;

		if (!(graph_arc(placing->graph, arc)->flags & ARC_SUMMED))
			placing->candidates[count++] = (struct candidate){
				isinf(cost) ? cost : cost * MAX(placing->arc_runs[arc], 1e-9F), arc
			};
	}
	qsort(placing->candidates, count, sizeof(*placing->candidates), compare_candidates);
	return count;
}

/* Kruskal's algorithm. Leaves 0 as the counter of each arc that needs one. */
static uint32_t span(struct placing *placing, uint32_t first_block, uint32_t end_block,
		     bool everywhere)
{
	uint32_t count = list_candidates(placing, first_block, end_block);

	for (uint32_t block = first_block; block < end_block; block++)
		placing->parents[block] = block;
	placing->parents[first_block + BLOCK_EXIT] = first_block + BLOCK_ENTRY;
	for (const struct candidate *at = placing->candidates; at < placing->candidates + count;
	     at++) {
		struct graph_arc *arc = graph_arc(placing->graph, at->arc);
		uint32_t from = find_tree(placing->parents, arc->from);
		uint32_t to = find_tree(placing->parents, arc->to);

		if (from != to && (!everywhere || isinf(at->saving)))
			placing->parents[from] = to;
		else if (isinf(at->saving))
			return at->arc;
		else
			arc->counter = 0;
	}
	return GRAPH_NONE;
}

uint32_t placement_choose(struct graph *graph, const struct arc_hint *hints, bool everywhere)
{
	g_autofree float *arc_runs = g_new0(float, graph->arcs->len);
	g_autofree float *block_runs = g_new0(float, graph->blocks);
	g_autofree uint32_t *order = g_new(uint32_t, graph->blocks);
	g_autofree uint32_t *next_exit = g_new0(uint32_t, graph->blocks);
	g_autofree uint32_t *path = g_new(uint32_t, graph->blocks);
	g_autofree uint32_t *parents = g_new(uint32_t, graph->blocks);
	g_autofree struct candidate *candidates = g_new(struct candidate, graph->arcs->len + 1);
	struct placing placing = { graph, hints,     { 0 }, arc_runs, block_runs,
				   order, next_exit, path,  parents,  candidates };
	uint32_t stuck = GRAPH_NONE;

	graph_exits_init(&placing.exits, graph);
	for (uint32_t i = 0; i < graph->functions->len && stuck == GRAPH_NONE; i++) {
		estimate(&placing, graph_function(graph, i)->first_block);
		stuck = span(&placing, graph_function(graph, i)->first_block,
			     graph_end_block(graph, i), everywhere);
	}
	graph_exits_clear(&placing.exits);
	for (uint32_t i = 0; i < graph->arcs->len; i++)
		if (graph_arc(graph, i)->counter != GRAPH_NONE)
			graph_arc(graph, i)->counter = graph->counters++;
	return stuck;
}
