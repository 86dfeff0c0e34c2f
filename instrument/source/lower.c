/* Turns the functions' graphs into the shared form, and has their counters chosen. */
#include "instrument/placement.h"
#include "instrument/source/unit.h"

/* What counting an edge costs, beside a plain increment. */
constexpr float COST_IN_CONDITION = 1.1F; /* it may need a jump of its own */
constexpr float COST_IN_CONSTANT = 1e6F;
constexpr float COST_IN_SIMPLE_ARM =
	8.0F; /* it forces a branch that the compiler might have done without */
constexpr float COST_WITHOUT_BRANCH = 1.5F;
constexpr float COST_OF_LOCAL_TURN = 0.05F; /* the compiler works it out from the bounds */
constexpr float ODDS_OF_LEAK = 0.001F;

struct node {
	uint32_t first_edge, edges; /* in `sorted` */
	uint32_t entries;
	uint32_t number;      /* in the shared graph; GRAPH_NONE if nothing reaches it */
	uint32_t first_place; /* its own, or the one that it leads straight to */
	bool follows_loop_test, has_calls, resolved, goes_to_exit;
	bool pinned; /* some edge must go through it, and then so must all: its counter sees them */
};

struct lowering {
	struct unit *unit;
	struct graph *graph;
	GArray *hints;
	uint32_t *files; /* the graph's number for each of the tokens' files */
	struct body *body;
	struct node *nodes;
	struct edge **sorted; /* by the block that they leave */
};

static void index_edges(struct lowering *lowering)
{
	const struct body *body = lowering->body;
	struct node *nodes = lowering->nodes;
	uint32_t next = 0;

	EACH_VALUE(edge, edge, body->edges)
		nodes[edge->from].edges++;
	for (uint32_t i = 0; i < body->blocks->len; i++) {
		nodes[i].first_edge = next;
		next += nodes[i].edges;
		nodes[i].edges = 0;
		nodes[i].number = nodes[i].first_place = GRAPH_NONE;
	}
	EACH_VALUE(edge, edge, body->edges)
		if (!body_block(body, edge->from)->ends)
			lowering->sorted[nodes[edge->from].first_edge + nodes[edge->from].edges++] =
				edge;
	for (uint32_t i = body->places->len; i--;)
		nodes[g_array_index(body->places, struct graph_place, i).block].first_place = i;
	EACH_VALUE(edge, edge, body->edges)
		nodes[edge->to].follows_loop_test |=
			edge->kind == SITE_TRUE && edge->odds == ODDS_OF_ANOTHER_TURN;
	EACH_VALUE(call, call, body->calls)
		nodes[call->block].has_calls = true;
}

static bool is_passage(const struct lowering *lowering, uint32_t block)
{
	const struct node *node = &lowering->nodes[block];

	return block > BLOCK_EXIT && node->edges == 1 &&
	       body_block(lowering->body, block)->last_place == GRAPH_NONE;
}

static uint32_t next_of(const struct lowering *lowering, uint32_t block)
{
	return lowering->sorted[lowering->nodes[block].first_edge]->to;
}

/* Otherwise a passage to the exit has the only place for the edge's counter. */
static bool may_skip_passage(const struct lowering *lowering, const struct edge *edge)
{
	return edge->from > BLOCK_EXIT &&
	       (lowering->nodes[edge->from].edges == 1 || edge->kind != SITE_NONE);
}

/* A block that a call may end is no part of the next line, which then would not run. */
static uint32_t place_ahead(const struct lowering *lowering, uint32_t block)
{
	uint32_t line = body_block(lowering->body, block)->blamed_line;
	uint32_t place = lowering->nodes[next_of(lowering, block)].first_place;

	return line && place != GRAPH_NONE &&
			       g_array_index(lowering->body->places, struct graph_place, place)
					       .line != line ?
		       GRAPH_NONE :
		       place;
}

/* A block with no line that only leads on is part of the line that it leads to: else it would
 * make flow seem to leave a line and come back. If it leads to the exit, it is not needed. */
static void resolve_passages(struct lowering *lowering)
{
	g_autoptr(GArray) chain = g_array_new(false, false, sizeof(uint32_t));
	struct node *nodes = lowering->nodes;

	nodes[BLOCK_EXIT].goes_to_exit = true;
	EACH_VALUE(edge, edge, lowering->body->edges)
		nodes[edge->to].pinned |= !may_skip_passage(lowering, edge);
	for (uint32_t block = 0; block < lowering->body->blocks->len; block++) {
		for (uint32_t at = block; is_passage(lowering, at) && !nodes[at].resolved;
		     at = next_of(lowering, at)) {
			nodes[at].resolved = true;
			g_array_append_val(chain, at);
		}
		for (; chain->len; chain->len--) {
			uint32_t at = g_array_index(chain, uint32_t, chain->len - 1);

			nodes[at].first_place = place_ahead(lowering, at);
			nodes[at].goes_to_exit = nodes[next_of(lowering, at)].goes_to_exit &&
						 !nodes[at].has_calls && !nodes[at].pinned;
		}
	}
}

static uint32_t target_of(const struct lowering *lowering, const struct edge *edge)
{
	return lowering->nodes[edge->to].goes_to_exit ? BLOCK_EXIT : edge->to;
}

/* Numbers the blocks that can be reached, in their order. */
static void number_blocks(struct lowering *lowering, uint32_t first_block)
{
	g_autofree uint32_t *stack = g_new(uint32_t, lowering->body->blocks->len + 1);
	struct node *nodes = lowering->nodes;
	uint32_t depth = 0;

	for (uint32_t block = BLOCK_ENTRY; block <= BLOCK_EXIT; block++) {
		nodes[block].number = first_block + block;
		stack[depth++] = block;
	}
	while (depth) {
		const struct node *node = &nodes[stack[--depth]];

		for (uint32_t i = 0; i < node->edges; i++) {
			uint32_t to = target_of(lowering, lowering->sorted[node->first_edge + i]);

			nodes[to].entries++;
			if (nodes[to].number == GRAPH_NONE) {
				nodes[to].number = 0;
				stack[depth++] = to;
			}
		}
	}
	for (uint32_t block = BLOCK_EXIT + 1; block < lowering->body->blocks->len; block++)
		if (nodes[block].number != GRAPH_NONE)
			nodes[block].number = lowering->graph->blocks++;
}

/* A way that soon ends in an error or leaves is the less likely one. */
static float adjust_odds(const struct lowering *lowering, const struct edge *edge)
{
	enum { LOOK_AHEAD = 8 };
	uint32_t at = edge->to;

	for (int step = 0; step < LOOK_AHEAD && lowering->nodes[at].entries == 1; step++) {
		const struct block *block = body_block(lowering->body, at);

		if (block->ends)
			return edge->odds * 0.01F;
		if (block->leaves && edge->kind != SITE_NONE)
			return edge->odds * (block->in_loop ? 0.25F : 0.6F);
		if (lowering->nodes[at].edges != 1)
			break;
		at = next_of(lowering, at);
	}
	return edge->odds;
}

/* Whether the edge is the first of a loop's body. */
static bool starts_turn(const struct lowering *lowering, const struct edge *edge)
{
	return edge->kind == SITE_STATEMENT && lowering->nodes[edge->from].follows_loop_test;
}

static float cost_of(const struct lowering *lowering, const struct edge *edge)
{
	bool in_condition = edge->kind == SITE_TRUE || edge->kind == SITE_FALSE;

	if (edge->kind == SITE_NONE)
		return COST_UNCOUNTABLE;
	if (edge->constant)
		return COST_IN_CONSTANT;
	if (edge->loop && starts_turn(lowering, edge))
		return COST_OF_LOCAL_TURN;
	if (edge_is_branchless(edge))
		return in_condition ? COST_WITHOUT_BRANCH / edge->odds : COST_IN_SIMPLE_ARM;
	return in_condition ? COST_IN_CONDITION : 1;
}

static void add_arc(struct lowering *lowering, uint32_t from, uint32_t to, uint32_t flags,
		    struct arc_hint hint)
{
	struct graph_arc arc = { lowering->nodes[from].number, lowering->nodes[to].number,
				 GRAPH_NONE, flags };

	g_array_append_val(lowering->graph->arcs, arc);
	g_array_append_val(lowering->hints, hint);
}

static void add_arcs(struct lowering *lowering, uint32_t from)
{
	const struct block *block = body_block(lowering->body, from);
	const struct node *node = &lowering->nodes[from];
	struct edge **edges = lowering->sorted + node->first_edge;
	bool leaks = (block->leaks && from > BLOCK_EXIT) || block->ends;

	/* However it leaves, it leaves the function: one arc does for both ways. */
	if (leaks && node->edges == 1 && target_of(lowering, edges[0]) == BLOCK_EXIT) {
		add_arc(lowering, from, BLOCK_EXIT, ARC_FAKE,
			(struct arc_hint){ 1, COST_UNCOUNTABLE });
		return;
	}
	for (uint32_t i = 0; i < node->edges; i++) {
		struct edge *edge = edges[i];
		bool summed = from == BLOCK_ENTRY && lowering->body->callee->called.summed;

		edge->arc = lowering->graph->arcs->len;
		add_arc(lowering, from, target_of(lowering, edge),
			(edge->fake ? ARC_FAKE : 0) | (summed ? ARC_SUMMED : 0),
			(struct arc_hint){ node->edges > 1 ? adjust_odds(lowering, edge) : 1,
					   cost_of(lowering, edge) });
	}
	if (leaks)
		add_arc(lowering, from, BLOCK_EXIT, ARC_FAKE,
			(struct arc_hint){ ODDS_OF_LEAK, COST_UNCOUNTABLE });
}

static uint32_t file_number(struct lowering *lowering, uint32_t file)
{
	const struct source_file *source = lowering->unit->tokens.files->pdata[file];

	if (!lowering->files[file])
		lowering->files[file] = graph_file(lowering->graph, source->path) + 1;
	return lowering->files[file] - 1;
}

static void add_place_of(struct lowering *lowering, uint32_t block, uint32_t index, uint32_t flags)
{
	struct graph_place place = g_array_index(lowering->body->places, struct graph_place, index);

	place.block = lowering->nodes[block].number;
	place.file = file_number(lowering, place.file);
	place.flags |= flags;
	if (place.block != GRAPH_NONE)
		g_array_append_val(lowering->graph->places, place);
}

static void add_places(struct lowering *lowering)
{
	const struct body *body = lowering->body;

	for (uint32_t i = 0; i < body->places->len; i++) {
		uint32_t block = g_array_index(body->places, struct graph_place, i).block;

		add_place_of(lowering, block, i,
			     body_block(body, block)->last_place == i ? PLACE_ENDS : 0);
	}
	for (uint32_t block = 0; block < body->blocks->len; block++)
		if (is_passage(lowering, block) && lowering->nodes[block].first_place != GRAPH_NONE)
			add_place_of(lowering, block, lowering->nodes[block].first_place, 0);
}

static void add_calls(struct lowering *lowering)
{
	EACH_VALUE(call, call, lowering->body->calls) {
		const struct callee *callee = call->callee;
		struct graph_call added = { .symbol = callee ? callee->name->text : "",
					    .function = callee && callee->body ?
								callee->body->index :
								GRAPH_NONE };

		if (call->blame_only || lowering->nodes[call->block].number == GRAPH_NONE)
			continue;
		added.place = (struct graph_place){ lowering->nodes[call->block].number,
						    file_number(lowering, call->at->file),
						    call->at->line, 0 };
		g_array_append_val(lowering->graph->calls, added);
	}
}

static void lower_body(struct lowering *lowering, struct body *body)
{
	g_autofree struct node *nodes = g_new0(struct node, body->blocks->len);
	g_autofree struct edge **sorted = g_new(struct edge *, body->edges->len);
	struct graph_function *function =
		graph_add_function(lowering->graph, body->name->name->text,
				   file_number(lowering, body->name->file), body->name->line);

	if (body->close->file == body->name->file)
		function->end_line = MAX(body->close->line, function->line);
	lowering->body = body;
	lowering->nodes = nodes;
	lowering->sorted = sorted;
	index_edges(lowering);
	resolve_passages(lowering);
	number_blocks(lowering, function->first_block);
	for (uint32_t block = 0; block < body->blocks->len; block++)
		if (nodes[block].number != GRAPH_NONE)
			add_arcs(lowering, block);
	add_places(lowering);
	add_calls(lowering);
}

static void refuse_function(const struct unit *unit, const struct graph *graph, uint32_t arc,
			    GError **error)
{
	const struct body *found = nullptr;

	for (unsigned i = 0; i < unit->bodies->len; i++) {
		const struct body *body = unit->bodies->pdata[i];

		if (body->index != GRAPH_NONE &&
		    graph_function(graph, body->index)->first_block <= graph_arc(graph, arc)->from)
			found = body;
	}
	if (found)
		tokens_fail(&unit->tokens, found->name,
			    "this function has a path that no counter can reach", error);
}

struct graph *unit_lower(struct unit *unit, GError **error)
{
	g_autoptr(Graph) graph = graph_new();
	g_autoptr(GArray) hints = g_array_new(false, false, sizeof(struct arc_hint));
	g_autofree uint32_t *files = g_new0(uint32_t, unit->tokens.files->len);
	struct lowering lowering = { .unit = unit, .graph = graph, .hints = hints, .files = files };
	uint32_t count = 0, stuck;

	graph->directory = unit->settings->directory;
	for (unsigned i = 0; i < unit->bodies->len; i++) {
		struct body *body = unit->bodies->pdata[i];

		body->index = body->callee->needed ? count++ : GRAPH_NONE;
	}
	for (unsigned i = 0; i < unit->bodies->len; i++)
		if (((struct body *)unit->bodies->pdata[i])->index != GRAPH_NONE)
			lower_body(&lowering, unit->bodies->pdata[i]);
	stuck = placement_choose(graph, (const struct arc_hint *)hints->data,
				 unit->settings->everywhere);
	if (stuck == GRAPH_NONE)
		return g_steal_pointer(&graph);
	refuse_function(unit, graph, stuck, error);
	return nullptr;
}
