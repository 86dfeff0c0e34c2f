/* Walks random graphs, and checks that the solver recovers every count from the counters alone. */
#include "instrument/placement.h"
#include "tests/unit/property.h"
#include "tools/profile/flow.h"

struct walk {
	struct graph *graph;
	GArray *hints;
	struct graph_exits exits;
	int64_t *arcs, *blocks; /* what really happened */
};

static void add_arc(struct walk *walk, uint32_t from, uint32_t to, uint32_t flags)
{
	struct arc_hint hint = { (float)pick(10),
				 flags & ARC_FAKE ? COST_UNCOUNTABLE : (float)(1 + pick(4)) };

	g_array_append_vals(walk->graph->arcs, &(struct graph_arc){ from, to, GRAPH_NONE, flags },
			    1);
	g_array_append_val(walk->hints, hint);
}

/* A block's first arc leads forwards, so the exit can be reached. The others lead anywhere, which
 * gives self-loops, twin arcs, dead code and loops with several entries. Calls go to later
 * functions, so that all but the first may have their entries summed. */
static void add_function(struct walk *walk, uint32_t index, uint32_t functions)
{
	struct graph *graph = walk->graph;
	uint32_t first = graph_add_function(graph, "f", 0, 1)->first_block, body = first + 2;
	uint32_t count = 1 + pick(12), end = graph->blocks += count;

	add_arc(walk, first + BLOCK_ENTRY, body, index && pick(2) ? ARC_SUMMED : 0);
	for (uint32_t block = body; block < end; block++) {
		uint32_t next = block + 1 + pick(end - block);

		add_arc(walk, block, next == end ? first + BLOCK_EXIT : next, 0);
		for (unsigned more = pick(3); more--;)
			add_arc(walk, block, body + pick(count), 0);
		if (pick(5) == 0)
			add_arc(walk, block, first + BLOCK_EXIT, ARC_FAKE);
		if (index + 1 < functions && pick(4) == 0)
			g_array_append_vals(
				graph->calls,
				&(struct graph_call){ { .block = block },
						      "f",
						      index + 1 + pick(functions - index - 1) },
				1);
	}
}

/* Walks through the function, and adds the calls that it makes to `calls`. */
static void walk_once(struct walk *walk, uint32_t function, unsigned *calls)
{
	enum { FREE_STEPS = 20 };
	uint32_t first = graph_function(walk->graph, function)->first_block;

	for (uint32_t block = first, step = 0; block != first + BLOCK_EXIT; step++) {
		uint32_t at = walk->exits.first[block], choices = walk->exits.first[block + 1] - at;
		uint32_t arc = walk->exits.numbers[at + (step < FREE_STEPS ? pick(choices) : 0)];

		for (uint32_t i = 0; i < walk->graph->calls->len; i++)
			calls[graph_call(walk->graph, i)->function] +=
				graph_call(walk->graph, i)->place.block == block;
		walk->blocks[block]++;
		walk->arcs[arc]++;
		block = graph_arc(walk->graph, arc)->to;
	}
}

static void check_solution(const struct walk *walk)
{
	const struct graph *graph = walk->graph;
	g_autofree uint64_t *counters = g_new0(uint64_t, graph->counters + 1);
	struct flow flow;

	for (uint32_t i = 0; i < graph->arcs->len; i++) {
		if (graph_arc(graph, i)->counter == GRAPH_NONE)
			continue;
		g_assert_cmpuint(graph_arc(graph, i)->flags, ==, 0);
		counters[graph_arc(graph, i)->counter] = (uint64_t)walk->arcs[i];
	}
	flow_solve(&flow, graph, counters);
	g_assert_false(flow.inconsistent);
	for (uint32_t i = 0; i < graph->arcs->len; i++)
		g_assert_cmpint(flow.arcs[i], ==, walk->arcs[i]);
	for (uint32_t i = 0; i < graph->blocks; i++)
		g_assert_cmpint(flow.blocks[i], ==, walk->blocks[i]);
	flow_clear(&flow);
}

static void check_random_graph(bool everywhere)
{
	enum { MAX_FUNCTIONS = 4 };
	g_autoptr(Graph) graph = graph_new();
	g_autoptr(GArray) hints = g_array_new(false, false, sizeof(struct arc_hint));
	struct walk walk = { .graph = graph, .hints = hints };
	unsigned functions = 1 + pick(MAX_FUNCTIONS), calls[MAX_FUNCTIONS] = { pick(20) };
	uint32_t summed = 0;

	for (uint32_t i = 0; i < functions; i++)
		add_function(&walk, i, functions);
	g_assert_cmpuint(placement_choose(graph, (struct arc_hint *)hints->data, everywhere), ==,
			 GRAPH_NONE);
	for (uint32_t i = 0; i < graph->arcs->len; i++)
		summed += (graph_arc(graph, i)->flags & ARC_SUMMED) != 0;
	/* The least that will do: each block but the entry and exit saves one counter. */
	if (!everywhere)
		g_assert_cmpuint(graph->counters, ==,
				 graph->arcs->len - summed - (graph->blocks - 2 * functions));
	walk.arcs = g_new0(int64_t, graph->arcs->len);
	walk.blocks = g_new0(int64_t, graph->blocks);
	graph_exits_init(&walk.exits, graph);
	for (uint32_t i = 0; i < functions; i++)
		while (calls[i]--)
			walk_once(&walk, i, calls);
	check_solution(&walk);
	graph_exits_clear(&walk.exits);
	g_free(walk.arcs);
	g_free(walk.blocks);
}

static void fewest_counters_give_every_count(void)
{
	check_random_graph(false);
}

static void counters_everywhere_give_every_count(void)
{
	check_random_graph(true);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, nullptr);
	property_add("/flow/fewest-counters", fewest_counters_give_every_count);
	property_add("/flow/counters-everywhere", counters_everywhere_give_every_count);
	return g_test_run();
}
