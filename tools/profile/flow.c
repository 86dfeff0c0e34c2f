/* Works out every count of a flow graph from the few that were measured.
 *
 * What enters a block leaves it, and the uncounted arcs form a forest. So some block always has
 * just one unknown arc, which its balance gives; that uncovers the next. Sums wrap on purpose.
 */
#include "tools/profile/flow.h"

/* No real count comes near this, and sums of a few such stay within 64 bits. */
constexpr int64_t PLAUSIBLE = INT64_C(1) << 56;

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

#define EACH_EXIT(at, flow, first_block, end_block)                                         \
	for (const uint32_t *at = (flow)->exits.numbers + (flow)->exits.first[first_block]; \
	     at < (flow)->exits.numbers + (flow)->exits.first[end_block]; at++)

static void count_blocks(struct flow *flow, uint32_t first, uint32_t end)
{
	uint64_t *sums = (uint64_t *)flow->blocks;

	EACH_EXIT(at, flow, first, end) {
		const struct graph_arc *arc = graph_arc(flow->graph, *at);

		flow->arcs[*at] = plausible(flow, flow->arcs[*at], arc->flags & ARC_FAKE);
		if (arc->to > first + BLOCK_EXIT && arc->to < end)
			sums[arc->to] += (uint64_t)flow->arcs[*at];
		if (arc->from == first + BLOCK_ENTRY)
			sums[arc->from] += (uint64_t)flow->arcs[*at];
	}
	for (uint32_t block = first; block < end; block++)
		flow->blocks[block] = plausible(flow, flow->blocks[block], false);
}

static void solve_function(struct flow *flow, struct balance *balances, const uint64_t *counters,
			   uint32_t function, uint64_t calls)
{
	uint32_t first = graph_function(flow->graph, function)->first_block;
	uint32_t end = graph_end_block(flow->graph, function);

	EACH_EXIT(at, flow, first, end) {
		const struct graph_arc *arc = graph_arc(flow->graph, *at);

		if (arc->flags & ARC_SUMMED)
			learn(flow, balances, *at, calls);
		else if (arc->counter == GRAPH_NONE)
			mark_unknown(balances, arc, *at, 1);
		else
			learn(flow, balances, *at, counters[arc->counter]);
	}
	/* Entries and exits are not balanced, so they must never seem to have one unknown. */
	balances[first + BLOCK_ENTRY].unknowns += 2;
	balances[first + BLOCK_EXIT].unknowns += 2;
	for (uint32_t block = first; block < end; block++)
		peel(flow, balances, block);
	count_blocks(flow, first, end);
}

/* A function whose entries are summed waits for its callers. */
struct caller {
	uint32_t first_call, end_call;
	uint32_t awaited; /* calls to it whose counts are not known yet */
	uint64_t calls;
};

static bool is_summed(const struct flow *flow, uint32_t function)
{
	uint32_t entry =
		function == GRAPH_NONE ? 0 : graph_function(flow->graph, function)->first_block;

	EACH_EXIT(at, flow, entry, entry + (function != GRAPH_NONE))
		return graph_arc(flow->graph, *at)->flags & ARC_SUMMED;
	return false;
}

static struct caller *list_callers(const struct flow *flow)
{
	const struct graph *graph = flow->graph;
	struct caller *callers = g_new0(struct caller, graph->functions->len + 1);
	uint32_t call = 0;

	for (uint32_t i = 0; i < graph->functions->len; i++) {
		callers[i].first_call = call;
		for (; call < graph->calls->len &&
		       graph_call(graph, call)->place.block < graph_end_block(graph, i);
		     call++)
			if (is_summed(flow, graph_call(graph, call)->function))
				callers[graph_call(graph, call)->function].awaited++;
		callers[i].end_call = call;
	}
	return callers;
}

void flow_solve(struct flow *flow, const struct graph *graph, const uint64_t *counters)
{
	g_autofree struct balance *balances = g_new0(struct balance, graph->blocks + 1);
	g_autofree uint32_t *ready = g_new(uint32_t, graph->functions->len + 1);
	g_autofree struct caller *callers = nullptr;
	uint32_t count = 0;

	*flow = (struct flow){ .graph = graph,
			       .arcs = g_new0(int64_t, graph->arcs->len),
			       .blocks = g_new0(int64_t, graph->blocks) };
	graph_exits_init(&flow->exits, graph);
	callers = list_callers(flow);
	for (uint32_t i = 0; i < graph->functions->len; i++)
		if (!callers[i].awaited)
			ready[count++] = i;
	for (uint32_t done = 0; done < count; done++) {
		const struct caller *caller = &callers[ready[done]];

		solve_function(flow, balances, counters, ready[done], caller->calls);
		for (uint32_t i = caller->first_call; i < caller->end_call; i++) {
			const struct graph_call *call = graph_call(graph, i);

			if (!is_summed(flow, call->function))
				continue;
			callers[call->function].calls += (uint64_t)flow->blocks[call->place.block];
			if (--callers[call->function].awaited == 0)
				ready[count++] = call->function;
		}
	}
	flow->inconsistent |= count < graph->functions->len;
}

void flow_clear(struct flow *flow)
{
	graph_exits_clear(&flow->exits);
	g_free(flow->arcs);
	g_free(flow->blocks);
}
