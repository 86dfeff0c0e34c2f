/* gprof's flat profile and call graph, as `gprof -b` lays them out and gprof2dot reads them. */
#include "tools/base/text.h"
#include "tools/profile/cycles.h"
#include "tools/view/view.h"

#include <inttypes.h>

constexpr double NS_PER_SECOND = 1e9;

/* The least time that three decimals show. */
enum { SHOWN_NS = 500000 };

static const char separator[] = "-----------------------------------------------\n";

struct cycle {
	GPtrArray *members;
	struct call_figures figures;
};

struct gprof {
	GString *out;
	const struct profile *profile;
	const struct call_graph *graph;
	const uint32_t *cycle_of;
	uint32_t *numbers; /* of each node's entry; 0 if it has none */
	double all_ns;
};

/* gprof has no row for a function that never ran. */
static bool is_listed(const struct call_node *node)
{
	return !call_node_is_indirect(node) &&
	       (known_or_zero(node->figures.calls) || known_or_zero(node->figures.total_ns) ||
		node->callers->len || node->callees->len);
}

/* 0 unless they are counted apart. */
static uint64_t calls_to_itself(const struct call_node *node)
{
	return node->to_itself ?
		       MIN(known_or_zero(node->to_itself->figures.calls), node->figures.calls) :
		       0;
}

/* As in gprof, these are a function's calls. */
static uint64_t calls_from_others(const struct call_node *node)
{
	return node->figures.calls == UNKNOWN ? UNKNOWN :
						node->figures.calls - calls_to_itself(node);
}

/* Appends a blank and ns / unit_ns; only blanks if either is missing. */
static void add_time(GString *out, int width, int decimals, uint64_t ns, double unit_ns)
{
	if (ns == UNKNOWN || unit_ns <= 0)
		g_string_append_printf(out, " %*s", width, "");
	else
		g_string_append_printf(out, " %*.*f", width, decimals, (double)ns / unit_ns);
}

static void add_count(GString *out, int width, uint64_t count)
{
	if (count == UNKNOWN)
		g_string_append_printf(out, " %*s", width, "");
	else
		g_string_append_printf(out, " %*" PRIu64, width, count);
}

static int compare_self(const void *left, const void *right)
{
	const struct call_node *a = *(void *const *)left, *b = *(void *const *)right;
	uint64_t a_key = a->figures.self_ns, b_key = b->figures.self_ns;

	if (a_key == b_key) {
		a_key = known_or_zero(calls_from_others(a));
		b_key = known_or_zero(calls_from_others(b));
	}
	return (a_key < b_key) - (a_key > b_key);
}

/* The smallest unit in which every time per call fits its column. */
static const char *per_call_unit(GPtrArray *nodes, double *unit_ns)
{
	static const char *const units[] = { "ns/call", "us/call", "ms/call", "s/call", nullptr };
	const char *const *unit = units;
	double highest_ns = 0;

	EACH(call_node, node, nodes)
		if (known_or_zero(calls_from_others(node)))
			highest_ns = MAX(highest_ns, (double)known_or_zero(node->figures.total_ns) /
							     (double)calls_from_others(node));
	for (*unit_ns = 1; unit[1] && highest_ns >= *unit_ns * 1e4; unit++)
		*unit_ns *= 1000;
	return *unit;
}

static void add_flat_row(const struct gprof *gprof, const struct call_figures *figures,
			 uint64_t *sum_ns, double unit_ns, const char *name)
{
	double calls = (double)known_or_zero(figures->calls);
	GString *out = gprof->out;
	size_t start = out->len;

	*sum_ns = known_sum(*sum_ns, figures->self_ns);
	add_time(out, 6, 2, figures->self_ns, gprof->all_ns / 100);
	g_string_erase(out, (gssize)start, 1);
	add_time(out, 9, 3, *sum_ns, NS_PER_SECOND);
	add_time(out, 8, 3, figures->self_ns, NS_PER_SECOND);
	add_count(out, 8, figures->calls);
	add_time(out, 8, 2, figures->self_ns, calls * unit_ns);
	add_time(out, 8, 2, figures->total_ns, calls * unit_ns);
	text_append_printable(g_string_append(out, "  "), name, -1);
	g_string_append_c(out, '\n');
}

static void print_flat(const struct gprof *gprof, GPtrArray *listed)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_copy(listed, nullptr, nullptr);
	const struct profile *profile = gprof->profile;
	uint64_t sum_ns = UNKNOWN, samples = known_or_zero(profile->totals.samples);
	double unit_ns;
	const char *unit = per_call_unit(nodes, &unit_ns);

	g_string_append(gprof->out, "Flat profile:\n\n");
	if (profile->sampled && samples)
		g_string_append_printf(gprof->out, "Each sample counts as %.2g seconds.\n",
				       (double)gprof->graph->root->total_ns / NS_PER_SECOND /
					       (double)samples);
	else
		g_string_append(gprof->out, "No time was sampled.\n");
	g_string_append_printf(gprof->out,
			       "  %%   cumulative   self              self     total\n"
			       " time   seconds   seconds    calls %8s %8s  name\n",
			       unit, unit);
	g_ptr_array_sort(nodes, compare_self);
	EACH(call_node, node, nodes) {
		struct call_figures figures = node->figures;

		figures.calls = calls_from_others(node);
		add_flat_row(gprof, &figures, &sum_ns, unit_ns, node->function->name);
	}
	if (profile->sampled &&
	    known_or_zero(profile->totals.cpu_ns) > known_or_zero(sum_ns) + SHOWN_NS)
		add_flat_row(gprof,
			     &(struct call_figures){ UNKNOWN,
						     profile->totals.cpu_ns - known_or_zero(sum_ns),
						     UNKNOWN, 0, nullptr },
			     &sum_ns, unit_ns, "[unattributed]");
}

static void add_name(const struct gprof *gprof, const struct call_node *node)
{
	text_append_printable(gprof->out, node->function->name, -1);
	if (gprof->cycle_of[node->index])
		g_string_append_printf(gprof->out, " <cycle %u>", gprof->cycle_of[node->index]);
	g_string_append_printf(gprof->out, " [%u]\n", gprof->numbers[node->index]);
}

static void add_self_and_children(GString *out, const struct call_figures *figures)
{
	add_time(out, 7, 3, figures->self_ns, NS_PER_SECOND);
	add_time(out, 7, 3,
		 figures->total_ns == UNKNOWN ? UNKNOWN : figures->total_ns - figures->self_ns,
		 NS_PER_SECOND);
}

/* A caller, a callee or a cycle's member. Readers of this format need a number on each such row,
 * so calls that were not all counted give those that were, or else their samples, and say so. */
static void add_relative(const struct gprof *gprof, const struct call_figures *figures,
			 uint64_t least_calls, uint64_t all_calls, const struct call_node *node)
{
	GString *out = g_string_append(gprof->out, "            ");

	add_self_and_children(out, figures);
	if (figures->calls == UNKNOWN)
		g_string_append_printf(out, " %7" PRIu64 " %s", least_calls ?: figures->samples,
				       least_calls ? "or more" : "samples");
	else if (all_calls == UNKNOWN)
		g_string_append_printf(out, " %7" PRIu64 " %-7s", figures->calls, "");
	else
		g_string_append_printf(out, " %7" PRIu64 "/%-7" PRIu64, figures->calls, all_calls);
	g_string_append(out, "     ");
	add_name(gprof, node);
}

/* Returns whether there was any. A function's time is on its own row, and not again on that of
 * its calls to itself. */
static bool add_edges(const struct gprof *gprof, GPtrArray *edges, bool callers)
{
	size_t before = gprof->out->len;

	for (unsigned i = 0; i < edges->len; i++) {
		const struct call_edge *edge = edges->pdata[callers ? edges->len - 1 - i : i];
		struct call_figures figures = edge->figures;
		bool to_itself = edge->caller == edge->callee;
		uint64_t by_name = 0;

		EACH(call_site, site, edge->sites)
			by_name = known_sum(by_name, site->figures.calls);
		if (to_itself)
			figures.self_ns = figures.total_ns = UNKNOWN;
		if (!call_node_is_indirect(edge->callee))
			add_relative(gprof, &figures, by_name,
				     to_itself ? UNKNOWN : calls_from_others(edge->callee),
				     callers ? edge->caller : edge->callee);
	}
	return gprof->out->len > before;
}

static void add_primary(const struct gprof *gprof, uint32_t number,
			const struct call_figures *figures, uint64_t calls, uint64_t own_calls)
{
	g_autofree char *index = g_strdup_printf("[%u]", number);

	g_string_append_printf(gprof->out, "%-6s", index);
	add_time(gprof->out, 5, 1, figures->total_ns, gprof->all_ns / 100);
	add_self_and_children(gprof->out, figures);
	add_count(gprof->out, 7, calls);
	if (own_calls && calls != UNKNOWN)
		g_string_append_printf(gprof->out, "+%-7" PRIu64 " ", own_calls);
	else
		g_string_append(gprof->out, "         ");
}

static void print_entry(const struct gprof *gprof, const struct call_node *node)
{
	if (!add_edges(gprof, node->callers, true))
		g_string_append_printf(gprof->out, "%49s<spontaneous>\n", "");
	add_primary(gprof, gprof->numbers[node->index], &node->figures, calls_from_others(node),
		    calls_to_itself(node));
	add_name(gprof, node);
	add_edges(gprof, node->callees, false);
	g_string_append(gprof->out, separator);
}

static void print_cycles(const struct gprof *gprof, uint32_t count, uint32_t last_number)
{
	g_autofree struct cycle *cycles = g_new0(struct cycle, count + 1);

	for (uint32_t i = 0; i <= count; i++)
		cycles[i].members = g_ptr_array_new();
	EACH(call_node, node, gprof->graph->nodes)
		g_ptr_array_add(cycles[gprof->cycle_of[node->index]].members, node);
	/* A path of calls enters a cycle at most once. */
	EACH(call_tree, branch, gprof->graph->branches) {
		uint32_t number = branch->node ? gprof->cycle_of[branch->node->index] : 0;
		struct call_figures *sum = &cycles[number].figures;

		sum->self_ns = known_sum(sum->self_ns, branch->self_ns);
		if (number && (!branch->parent->node ||
			       gprof->cycle_of[branch->parent->node->index] != number))
			sum->total_ns = known_sum(sum->total_ns, branch->total_ns);
	}
	for (uint32_t i = 1; i <= count; i++) {
		if (!gprof->profile->sampled)
			cycles[i].figures.self_ns = cycles[i].figures.total_ns = UNKNOWN;
		add_primary(gprof, last_number + i, &cycles[i].figures, UNKNOWN, 0);
		g_string_append_printf(gprof->out, "<cycle %u as a whole> [%u]\n", i,
				       last_number + i);
		EACH(call_node, member, cycles[i].members)
			add_relative(gprof, &member->figures, 0, UNKNOWN, member);
		g_string_append(gprof->out, separator);
	}
	for (uint32_t i = 0; i <= count; i++)
		g_ptr_array_unref(cycles[i].members);
}

void view_gprof(GString *out, struct profile *profile, const struct view_options *)
{
	g_autoptr(CallGraph) graph = call_graph_new(profile);
	uint32_t cycles;
	g_autofree uint32_t *cycle_of = cycles_find(graph, &cycles);
	g_autofree uint32_t *numbers = g_new0(uint32_t, graph->nodes->len + 1);
	g_autoptr(GPtrArray) listed = g_ptr_array_new();
	struct gprof gprof = { out,	profile,
			       graph,	cycle_of,
			       numbers, (double)MAX(known_or_zero(profile->totals.cpu_ns), 1) };

	EACH(call_node, node, graph->nodes) {
		if (is_listed(node)) {
			g_ptr_array_add(listed, node);
			numbers[node->index] = listed->len;
		}
	}
	print_flat(&gprof, listed);
	g_string_append(out, "\f\n\t\t\tCall graph\n\n\n"
			     "index % time    self  children    called     name\n");
	EACH(call_node, node, listed)
		print_entry(&gprof, node);
	print_cycles(&gprof, cycles, listed->len);
	g_string_append(out, "\f\n");
}
