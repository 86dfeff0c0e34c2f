/* A profile as a web page. This writes the data; html/profile.js reads it.
 *
 * What there is much of (lines, calls, the call tree) is written as arrays, not objects.
 */
#include "tools/profile/call_graph.h"
#include "tools/profile/names.h"
#include "tools/view/html_page.h"
#include "tools/view/json_text.h"
#include "tools/view/rank.h"
#include "tools/view/summary.h"
#include "tools/profile/coverage.h"

struct page {
	GString *out, *json;
	struct profile *profile;
	const struct call_graph *graph;
	GHashTable *file_numbers;
};

static void next_count(GString *json, uint64_t count)
{
	json_append_next(json, "");
	json_append_count(json, count);
}

static void next_figures(GString *json, const struct figures *figures)
{
	next_count(json, figures->runs);
	next_count(json, figures->instructions);
	next_count(json, figures->cost_ns);
	next_count(json, figures->total_ns);
	next_count(json, figures->wait_ns);
}

static void next_place(const struct page *page, const struct file *file, uint32_t number)
{
	json_append_next(page->json, "");
	html_append_file(page->json, page->file_numbers, file);
	next_count(page->json, number);
}

static void add_summary(GString *json, const struct profile *profile, enum sort_key sort)
{
	static const char *const keys[] = {
		[SORT_COST] = "cost",	   [SORT_TOTAL] = "total",
		[SORT_RUNS] = "runs",	   [SORT_INSTRUCTIONS] = "instructions",
		[SORT_PER_RUN] = "perRun", [SORT_WAIT] = "wait",
	};
	const struct totals *totals = &profile->totals;
	g_autoptr(GString) text = g_string_new(nullptr);
	g_auto(GStrv) hints = nullptr;

	html_add_text(json, "program", profile->program);
	json_add_string(json, "sort", keys[rank_key(profile, sort)]);
	json_add_string(json, "heat", keys[rank_key(profile, SORT_DEFAULT)]);
	json_add_count(json, "runs", profile->runs);
	json_add_flag(json, "sampled", profile->sampled);
	json_add_flag(json, "countsApart", profile->counts_apart);
	json_add_count(json, "cpu", totals->cpu_ns);
	json_add_count(json, "user", totals->user_ns);
	json_add_count(json, "library", totals->library_ns);
	json_add_count(json, "kernel", totals->kernel_ns);
	json_add_count(json, "unattributed", totals->unattributed_ns);
	json_add_count(json, "counters", summary_time_in_counters(profile));
	json_add_count(json, "samples", totals->samples);
	json_add_count(json, "instructions", totals->instructions);
	json_add_count(json, "wait", totals->wait_ns);
	html_add_texts(json, "warnings", (char **)profile->warnings->pdata, profile->warnings->len);
	summary_print_hints(text, profile, &(struct view_options){});
	hints = g_strsplit(text->str, "\n", -1);
	html_add_texts(json, "hints", hints, g_strv_length(hints));
}

static void next_line(const struct page *page, const struct line *line)
{
	const struct call_node *node =
		line->function ? call_graph_node(page->graph, line->function) : nullptr;
	GString *json = page->json;

	json_append_next(json, "[");
	next_count(json, line->number);
	next_count(json, node ? node->index : UNKNOWN);
	next_figures(json, &line->figures);
	json_append_next(json, "[");
	for (uint32_t i = 0; i < line->branches.length; i++)
		next_count(json, line->branches.values[i]);
	g_string_append_c(json, ']');
	if (known_or_zero(line->figures.cost_ns)) {
		json_append_next(json, "{");
		json_add_real(json, "error", rank_error(page->profile, &line->figures));
		html_add_text(json, "callee", line->callee);
		json_add_count(json, "calleeCost", line->callee_ns);
		g_string_append_c(json, '}');
	}
	g_string_append_c(json, ']');
}

static void add_ratio(GString *json, const char *key, struct ratio ratio)
{
	json_add_key(json, key);
	g_string_append_c(json, '[');
	next_count(json, ratio.ran);
	next_count(json, ratio.all);
	g_string_append_c(json, ']');
}

static void add_files(const struct page *page)
{
	GString *json = page->json;

	json_append_next(json, "\"files\":[");
	for (unsigned i = 0; i < page->profile->files->len; i++) {
		struct file *file = page->profile->files->pdata[i];
		g_autofree char *id = g_strdup_printf("text-%u", i);
		struct coverage coverage = {};

		coverage_add(&coverage, file);
		json_append_next(json, "{");
		html_source(page->out, json, file, id);
		add_ratio(json, "linesRan", coverage.lines);
		add_ratio(json, "branchesRan", coverage.branches);
		add_ratio(json, "functionsRan", coverage.functions);
		json_append_next(json, "\"lines\":[");
		EACH(line, line, file->lines)
			next_line(page, line);
		g_string_append(json, "]}");
	}
	g_string_append_c(json, ']');
}

static void add_functions(const struct page *page)
{
	GString *json = page->json;

	json_append_next(json, "\"functions\":[");
	EACH(call_node, node, page->graph->nodes) {
		const struct function *function = node->function;
		g_autofree char *name = names_shorten(function->name);

		json_append_next(json, "[");
		html_append_text(json, name);
		json_append_next(json, "");
		html_append_text(json,
				 g_str_equal(name, function->name) ? nullptr : function->name);
		next_count(json, function->is_user);
		next_place(page, function->file, function->line);
		next_figures(json, &function->figures);
		g_string_append_c(json, ']');
	}
	g_string_append_c(json, ']');
}

static void add_calls(const struct page *page)
{
	GString *json = page->json;

	json_append_next(json, "\"calls\":[");
	EACH(call_edge, edge, page->graph->edges) {
		json_append_next(json, "[");
		next_count(json, edge->caller->index);
		next_count(json, edge->callee->index);
		next_count(json, edge->figures.calls);
		next_count(json, edge->figures.total_ns);
		EACH(call_site, site, edge->sites) {
			json_append_next(json, "[");
			next_place(page, site->file, site->line);
			next_count(json, site->figures.calls);
			next_count(json, site->figures.total_ns);
			g_string_append_c(json, ']');
		}
		g_string_append_c(json, ']');
	}
	g_string_append_c(json, ']');
}

/* Breadth first, so that each branch follows its parent, and no depth can exhaust the stack. */
static void add_tree(const struct page *page)
{
	g_autoptr(GPtrArray) queue = g_ptr_array_new();
	GString *json = page->json;

	json_append_next(json, "\"tree\":[");
	g_ptr_array_add(queue, page->graph->root);
	for (unsigned i = 0; i < queue->len; i++) {
		const struct call_tree *branch = queue->pdata[i];

		json_append_next(json, "[");
		next_count(json, branch->node ? branch->node->index : UNKNOWN);
		next_count(json, branch->self_ns);
		next_count(json, branch->total_ns);
		next_count(json, branch->children->len);
		g_string_append_c(json, ']');
		g_ptr_array_extend(queue, branch->children, nullptr, nullptr);
	}
	g_string_append_c(json, ']');
}

void view_html(GString *out, struct profile *profile, const struct view_options *options)
{
	g_autoptr(GHashTable) file_numbers = html_number_files(profile);
	g_autoptr(CallGraph) graph = call_graph_new(profile);
	g_autoptr(GString) json = g_string_new("{");
	struct page page = { out, json, profile, graph, file_numbers };

	html_begin(out);
	add_summary(json, profile, options->sort);
	add_files(&page);
	add_functions(&page);
	add_calls(&page);
	add_tree(&page);
	html_data(out, "profile", g_string_append_c(json, '}'));
	html_end(out);
}
