/* Works out every count of a flow graph from the few that were measured.
 *
 * What enters a block leaves it, and the uncounted arcs form a forest. So some block always has
 * just one unknown arc, which its balance gives; that uncovers the next. Sums wrap on purpose.
 */
#include "tools/profile/flow.h"

/* No real count comes near this, and sums of a few such stay within 64 bits. */
#define PLAUSIBLE (INT64_C(1) << 56)

struct balance {
	uint64_t surplus;  /* of known inflow over known outflow */
	uint32_t unknowns; /* arcs */
	uint32_t unknown;  /* their numbers, xored: the arc itself once one is left */
};

static void learn(struct flow *flow, struct balance *balances, uint32_t number, uint64_t count)
{
	const struct graph_arc *arc = graph_arc(flow->graph, number);

	flow->arcs[number] = (int64_t)count;
	balances[arc->to].surplus += count;
	balances[arc->from].surplus -= count;
}

static void mark_unknown(struct balance *balances, const struct graph_arc *arc, uint32_t number,
			 int change)
{
	balances[arc->from].unknowns += (uint32_t)change;
	balances[arc->from].unknown ^= number;
	balances[arc->to].unknowns += (uint32_t)change;
	balances[arc->to].unknown ^= number;
}

static void peel(struct flow *flow, struct balance *balances, uint32_t block)
{
	while (balances[block].unknowns == 1) {
		uint32_t number = balances[block].unknown;
		const struct graph_arc *arc = graph_arc(flow->graph, number);
		uint64_t surplus = balances[block].surplus;

		learn(flow, balances, number, arc->from == block ? surplus : -surplus);
		mark_unknown(balances, arc, number, -1);
		block = arc->from == block ? arc->to : arc->from;
	}
}

static int64_t plausible(struct flow *flow, int64_t count, bool may_be_negative)
{
	if (count < PLAUSIBLE && count >= (may_be_negative ? -PLAUSIBLE : 0))
		return count;
	flow->inconsistent = true;
	return 0;
}

static void count_blocks(struct flow *flow)
{
	const struct graph *graph = flow->graph;
	uint64_t *sums = (uint64_t *)flow->blocks;

	for (uint32_t i = 0; i < graph->arcs->len; i++) {
		flow->arcs[i] =
			plausible(flow, flow->arcs[i], graph_arc(graph, i)->flags & ARC_FAKE);
		sums[graph_arc(graph, i)->to] += (uint64_t)flow->arcs[i];
	}
	for (uint32_t i = 0; i < graph->functions->len; i++) {
		uint32_t first = graph_function(graph, i)->first_block, entry = first + BLOCK_ENTRY;

		sums[entry] = sums[first + BLOCK_EXIT] = 0;
		for (uint32_t at = flow->exits.first[entry]; at < flow->exits.first[entry + 1];
		     at++)
			sums[entry] += (uint64_t)flow->arcs[flow->exits.numbers[at]];
	}
	for (uint32_t block = 0; block < graph->blocks; block++)
		flow->blocks[block] = plausible(flow, flow->blocks[block], false);
}

void flow_solve(struct flow *flow, const struct graph *graph, const uint64_t *counters)
{
	g_autofree struct balance *balances = g_new0(struct balance, graph->blocks);

	*flow = (struct flow){ .graph = graph,
			       .arcs = g_new0(int64_t, graph->arcs->len),
			       .blocks = g_new0(int64_t, graph->blocks) };
	graph_exits_init(&flow->exits, graph);
	for (uint32_t i = 0; i < graph->arcs->len; i++) {
		const struct graph_arc *arc = graph_arc(graph, i);

		if (arc->counter == GRAPH_NONE)
			mark_unknown(balances, arc, i, 1);
		else
			learn(flow, balances, i, counters[arc->counter]);
	}
	/* Entries and exits are not balanced, so they must never seem to have one unknown. */
	for (uint32_t i = 0; i < graph->functions->len; i++) {
		balances[graph_function(graph, i)->first_block + BLOCK_ENTRY].unknowns += 2;
		balances[graph_function(graph, i)->first_block + BLOCK_EXIT].unknowns += 2;
	}
	for (uint32_t block = 0; block < graph->blocks; block++)
		peel(flow, balances, block);
	count_blocks(flow);
}

void flow_clear(struct flow *flow)
{
	graph_exits_clear(&flow->exits);
	g_free(flow->arcs);
	g_free(flow->blocks);
}
