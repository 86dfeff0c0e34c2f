/* Joins the sampled stacks and the counted calls into one graph of functions. */
#include "tools/profile/call_graph.h"

#include "tools/profile/finish.h"

#include <string.h>

/* What a stack's frame is in the graph. Frames inside a library share their caller's step. */
struct step {
	const struct step *outer;
	struct call_tree *branch;
	struct call_edge *edge; /* that led here, or null */
	struct call_site *site;
};

struct key {
	const void *first, *second;
	uint32_t line;
};

struct building {
	const struct profile *profile;
	struct call_graph *graph;
	struct call_figures blank;
	GHashTable *parts; /* edges, sites and branches by struct key */
	GHashTable *named; /* for each symbol, a list of nodes */
};

static unsigned key_hash(const void *data)
{
	const struct key *key = data;

	return (g_direct_hash(key->first) * 31 + g_direct_hash(key->second)) * 31 + key->line;
}

static gboolean key_equal(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	return a->first == b->first && a->second == b->second && a->line == b->line;
}

/* Returns the part with that key. One that is new is zeroed, and joins `owner`. */
static void *part(struct building *building, struct key key, size_t size_bytes, GPtrArray *owner)
{
	void *found = g_hash_table_lookup(building->parts, &key);

	if (!found) {
		found = g_malloc0(size_bytes);
		g_hash_table_insert(building->parts, g_memdup2(&key, sizeof(key)), found);
		g_ptr_array_add(owner, found);
	}
	return found;
}

struct call_node *call_graph_node(const struct call_graph *graph, const struct function *function)
{
	return g_hash_table_lookup(graph->node_of, function);
}

static void name_node(struct building *building, const char *name, struct call_node *node)
{
	GPtrArray *nodes = g_hash_table_lookup(building->named, name);

	if (!nodes)
		g_hash_table_insert(building->named, (char *)name, nodes = g_ptr_array_new());
	g_ptr_array_add(nodes, node);
}

static struct call_node *node_for(struct building *building, const struct function *function)
{
	struct call_node *node = call_graph_node(building->graph, function);

	if (node)
		return node;
	node = g_new(struct call_node, 1);
	*node = (struct call_node){ function,	       building->blank, g_ptr_array_new(),
				    g_ptr_array_new(), nullptr,		0 };
	node->figures.calls = function->is_user ? function_calls(function) : UNKNOWN;
	g_hash_table_insert(building->graph->node_of, (void *)function, node);
	g_ptr_array_add(building->graph->nodes, node);
	name_node(building, function->symbol, node);
	if (!function->is_user && strcmp(function->name, function->symbol) != 0)
		name_node(building, function->name, node);
	return node;
}

static struct call_edge *edge_for(struct building *building, struct call_node *caller,
				  struct call_node *callee)
{
	struct call_edge *edge = part(building, (struct key){ caller, callee, 0 }, sizeof(*edge),
				      building->graph->edges);

	if (!edge->sites) {
		*edge = (struct call_edge){ caller, callee, building->blank,
					    g_ptr_array_new_with_free_func(g_free) };
		g_ptr_array_add(caller->callees, edge);
		g_ptr_array_add(callee->callers, edge);
		if (caller == callee)
			caller->to_itself = edge;
	}
	return edge;
}

static struct call_site *site_for(struct building *building, struct call_edge *edge,
				  struct file *file, uint32_t line)
{
	unsigned before = edge->sites->len;
	struct call_site *site =
		part(building, (struct key){ edge, file, line }, sizeof(*site), edge->sites);

	if (edge->sites->len > before)
		*site = (struct call_site){ file, line, building->blank };
	return site;
}

static struct call_tree *branch_for(struct building *building, struct call_tree *parent,
				    struct call_node *node)
{
	struct call_tree *branch;

	if (parent && parent->node == node)
		return parent;
	branch = part(building, (struct key){ parent, node, 0 }, sizeof(*branch),
		      building->graph->branches);
	if (!branch->children) {
		*branch = (struct call_tree){ parent, node, .children = g_ptr_array_new() };
		if (parent)
			g_ptr_array_add(parent->children, branch);
	}
	return branch;
}

static struct step step_into(struct building *building, const struct stack *stack,
			     const struct step *outer)
{
	bool from_user = stack->caller && stack->caller->function->is_user;
	uint32_t line = from_user ? stack->caller->line : 0;
	struct step step = { .outer = outer };
	struct call_node *node;

	if (!from_user && !stack->function->is_user)
		return *outer;
	node = node_for(building, stack->function);
	step.branch = branch_for(building, outer->branch, node);
	if (outer->branch->node) {
		step.edge = edge_for(building, outer->branch->node, node);
		step.site =
			site_for(building, step.edge, line ? stack->caller->file : nullptr, line);
	}
	return step;
}

static void add_time(struct call_figures *figures, const struct tally *tally, bool innermost)
{
	if (figures->last_added == tally)
		return;
	figures->last_added = tally;
	figures->self_ns = known_sum(figures->self_ns, innermost ? tally->ns : 0);
	figures->total_ns = known_sum(figures->total_ns, tally->ns);
	figures->samples = known_sum(figures->samples, tally->samples);
}

static void add_tally(const struct step *innermost, const struct tally *tally)
{
	innermost->branch->self_ns = known_sum(innermost->branch->self_ns, tally->ns);
	for (struct call_tree *branch = innermost->branch; branch; branch = branch->parent) {
		branch->total_ns = known_sum(branch->total_ns, tally->ns);
		branch->samples = known_sum(branch->samples, tally->samples);
	}
	for (const struct step *step = innermost; step->outer; step = step->outer) {
		add_time(&step->branch->node->figures, tally, step == innermost);
		if (step->edge) {
			add_time(&step->edge->figures, tally, step == innermost);
			add_time(&step->site->figures, tally, step == innermost);
		}
	}
}

static void add_stacks(struct building *building)
{
	const struct profile *profile = building->profile;
	const struct step outside = { .branch = building->graph->root };
	g_autofree struct step *steps = g_new(struct step, profile->stacks->len + 1);
	g_autofree bool *on_cpu = g_new0(bool, profile->stacks->len + 1);

	EACH(tally, tally, profile->tallies)
		for (const struct stack *stack = tally->stack;
		     tally->kind != TIME_WAIT && stack && !on_cpu[stack->index];
		     stack = stack->caller)
			on_cpu[stack->index] = true;
	for (unsigned i = 0; i <= profile->stacks->len; i++)
		steps[i] = outside;
	EACH(stack, stack, profile->stacks)
		if (on_cpu[stack->index])
			steps[stack->index] =
				step_into(building, stack,
					  stack->caller ? &steps[stack->caller->index] : &outside);
	EACH(tally, tally, profile->tallies)
		if (tally->kind != TIME_WAIT && tally->stack)
			add_tally(&steps[tally->stack->index], tally);
}

static struct call_node *stand_in(struct building *building, const char *name)
{
	struct function *function = g_new(struct function, 1);

	*function = (struct function){ name,
				       name,
				       "",
				       .foreign = true,
				       .index = UINT32_MAX,
				       .figures = { .runs = UNKNOWN,
						    .instructions = UNKNOWN,
						    .cost_ns = UNKNOWN,
						    .total_ns = UNKNOWN,
						    .wait_ns = UNKNOWN } };
	g_ptr_array_add(building->graph->stand_ins, function);
	return node_for(building, function);
}

/* Counted calls have only a name, which static functions may share. The caller's own file
 * decides, then a sampled call, then which of them ran. null if that leaves it open. */
static struct call_node *find_callee(struct building *building, struct call_node *caller,
				     const struct line *line, const struct line_call *call)
{
	GPtrArray *nodes = g_hash_table_lookup(building->named, call->name);
	struct call_node *best = nullptr;
	int highest = -1;

	if (!nodes)
		return stand_in(building, call->name);
	EACH(call_node, node, nodes) {
		int fit = 4 * (node->function->file == line->file) +
			  2 * g_hash_table_contains(building->parts,
						    &(struct key){ caller, node, 0 }) +
			  (node->figures.calls >= call->count);

		if (fit >= highest)
			best = fit > highest ? node : nullptr;
		highest = MAX(highest, fit);
	}
	return best;
}

static void add_counted_calls(struct building *building, const struct line *line)
{
	EACH_CALL(call, line) {
		struct call_node *caller = node_for(building, line->function);
		struct call_node *callee =
			call->count ? find_callee(building, caller, line, call) : nullptr;
		struct call_edge *edge;
		struct call_site *site;

		if (!callee)
			continue;
		edge = edge_for(building, caller, callee);
		site = site_for(building, edge, line->file, line->number);
		edge->figures.calls = known_sum(edge->figures.calls, call->count);
		site->figures.calls = known_sum(site->figures.calls, call->count);
	}
}

bool call_node_is_indirect(const struct call_node *node)
{
	return strcmp(node->function->symbol, INDIRECT_FUNCTION) == 0;
}

static void forget_time(struct call_figures *figures)
{
	figures->self_ns = figures->total_ns = UNKNOWN;
}

/* Calls through pointers are counted without their callees, and timed with them. So where calls
 * by name do not explain a function's count, a caller that also uses pointers may have made more.
 */
static void allow_for_pointers(struct call_graph *graph)
{
	g_autoptr(GHashTable) use_pointers = g_hash_table_new(nullptr, nullptr);

	EACH(call_edge, edge, graph->edges) {
		if (!call_node_is_indirect(edge->callee))
			continue;
		g_hash_table_add(use_pointers, edge->caller);
		forget_time(&edge->figures);
		forget_time(&edge->callee->figures);
		EACH(call_site, site, edge->sites)
			forget_time(&site->figures);
	}
	EACH(call_node, node, graph->nodes) {
		uint64_t by_name = 0;
		bool all_counted = true;

		EACH(call_edge, edge, node->callers) {
			by_name = known_sum(by_name, edge->figures.calls);
			all_counted &= edge->figures.calls != UNKNOWN;
		}
		if (!node->function->is_user && all_counted)
			node->figures.calls = by_name;
		EACH(call_edge, edge, node->callers)
			if (by_name < known_or_zero(node->figures.calls) &&
			    g_hash_table_contains(use_pointers, edge->caller))
				edge->figures.calls = UNKNOWN;
	}
}

static int descending(uint64_t left, uint64_t right)
{
	left = known_or_zero(left);
	right = known_or_zero(right);
	return (left < right) - (left > right);
}

static int compare_figures(const struct call_figures *a, const struct call_figures *b)
{
	return descending(a->total_ns, b->total_ns) ?: descending(a->calls, b->calls);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct call_node *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_figures(&a->figures, &b->figures) ?:
		       compare_functions(&a->function, &b->function);
}

static int compare_edges(const void *left, const void *right)
{
	const struct call_edge *a = *(void *const *)left, *b = *(void *const *)right;
	int order = descending(b->caller->index, a->caller->index);

	if (!order)
		order = descending(b->callee->index, a->callee->index);
	return compare_figures(&a->figures, &b->figures) ?: order;
}

static int compare_sites(const void *left, const void *right)
{
	const struct call_site *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_figures(&a->figures, &b->figures) ?: descending(b->line, a->line);
}

static int compare_branches(const void *left, const void *right)
{
	const struct call_tree *a = *(void *const *)left, *b = *(void *const *)right;

	return descending(a->total_ns, b->total_ns) ?: descending(b->node->index, a->node->index);
}

static void sort(struct call_graph *graph)
{
	uint32_t index = 0;

	g_ptr_array_sort(graph->nodes, compare_nodes);
	EACH(call_node, node, graph->nodes)
		node->index = index++;
	EACH(call_node, node, graph->nodes) {
		g_ptr_array_sort(node->callers, compare_edges);
		g_ptr_array_sort(node->callees, compare_edges);
	}
	g_ptr_array_sort(graph->edges, compare_edges);
	EACH(call_edge, edge, graph->edges)
		g_ptr_array_sort(edge->sites, compare_sites);
	EACH(call_tree, branch, graph->branches)
		g_ptr_array_sort(branch->children, compare_branches);
}

struct call_graph *call_graph_new(const struct profile *profile)
{
	struct call_graph *graph = g_new(struct call_graph, 1);
	uint64_t no_time = profile->sampled ? 0 : UNKNOWN;
	g_autoptr(GHashTable) parts = g_hash_table_new_full(key_hash, key_equal, g_free, nullptr);
	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr,
							    (GDestroyNotify)g_ptr_array_unref);
	struct building building = {
		profile, graph, { UNKNOWN, no_time, no_time, 0, nullptr }, parts, named
	};

	graph->nodes = g_ptr_array_new_with_free_func(g_free);
	graph->edges = g_ptr_array_new_with_free_func(g_free);
	graph->branches = g_ptr_array_new_with_free_func(g_free);
	graph->stand_ins = g_ptr_array_new_with_free_func(g_free);
	graph->node_of = g_hash_table_new(nullptr, nullptr);
	graph->root = branch_for(&building, nullptr, nullptr);
	EACH(function, function, profile->functions)
		node_for(&building, function);
	add_stacks(&building);
	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			if (line->function)
				add_counted_calls(&building, line);
	allow_for_pointers(graph);
	sort(graph);
	return graph;
}

void call_graph_free(struct call_graph *graph)
{
	EACH(call_node, node, graph->nodes) {
		g_ptr_array_unref(node->callers);
		g_ptr_array_unref(node->callees);
	}
	EACH(call_edge, edge, graph->edges)
		g_ptr_array_unref(edge->sites);
	EACH(call_tree, branch, graph->branches)
		g_ptr_array_unref(branch->children);
	g_ptr_array_unref(graph->nodes);
	g_ptr_array_unref(graph->edges);
	g_ptr_array_unref(graph->branches);
	g_ptr_array_unref(graph->stand_ins);
	g_hash_table_unref(graph->node_of);
	g_free(graph);
}
