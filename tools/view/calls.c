/* The call graph as text. */
#include "tools/view/calls.h"

#include "tools/profile/call_graph.h"
#include "tools/profile/names.h"
#include "tools/view/annotate.h"
#include "tools/base/figure.h"

/* Of all CPU time. */
constexpr double SMALLEST_BRANCH = 0.01;

struct drawing {
	const struct profile *profile;
	struct table *table;
	GString *guides;
	uint64_t least_ns;
	bool pruned;
};

static void cell_place(struct table *table, const struct file *file, uint32_t line)
{
	if (file && line)
		table_cell(table, STYLE_PLACE, "%s:%u", file->name, line);
	else
		table_text(table, STYLE_PLAIN, "");
}

static void add_branch(struct drawing *drawing, const struct call_tree *branch, const char *mark)
{
	const struct function *function = branch->node->function;
	g_autofree char *name = names_shorten(function->name);

	cell_share(drawing->table, drawing->profile, branch->total_ns);
	cell_share(drawing->table, drawing->profile, branch->self_ns);
	table_cell(drawing->table, function->is_user ? STYLE_PLAIN : STYLE_NOTE, "%s%s%s",
		   drawing->guides->str, mark, name);
	if (function->is_user && function->file)
		cell_place(drawing->table, function->file, function->line);
	else
		table_text(drawing->table, STYLE_FAINT, function->module);
}

static unsigned shown_children(struct drawing *drawing, const struct call_tree *parent)
{
	unsigned count = 0;

	EACH(call_tree, child, parent->children)
		count += child->total_ns >= drawing->least_ns;
	drawing->pruned |= count < parent->children->len;
	return count;
}

/* Follows calls without indenting for as long as they do not fork, so that deep ones stay on the
 * screen, and leaves out turns of a recursion that take no time. Returns the last. */
static const struct call_tree *add_chain(struct drawing *drawing, const struct call_tree *branch)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
	bool skipping = false;

	g_hash_table_add(seen, branch->node);
	while (shown_children(drawing, branch) == 1) {
		bool skip;

		branch = branch->children->pdata[0];
		skip = !g_hash_table_add(seen, branch->node) &&
		       branch->self_ns < drawing->least_ns && shown_children(drawing, branch) == 1;
		if (!skip) {
			add_branch(drawing, branch, "→ ");
		} else if (!skipping) {
			table_blanks_to_last(drawing->table, 2);
			table_cell(drawing->table, STYLE_FAINT, "%s→ … recursion",
				   drawing->guides->str);
			table_end_row(drawing->table);
		}
		skipping = skip;
	}
	return branch;
}

static void add_children(struct drawing *drawing, const struct call_tree *parent)
{
	size_t length = drawing->guides->len;
	unsigned count = shown_children(drawing, parent);

	for (unsigned i = 0; i < count; i++) {
		const struct call_tree *child = parent->children->pdata[i];
		bool last = i + 1 == count;

		add_branch(drawing, child, !parent->node ? "" : last ? "└─ " : "├─ ");
		g_string_append(drawing->guides, !parent->node ? "" : last ? "   " : "│  ");
		add_children(drawing, add_chain(drawing, child));
		g_string_truncate(drawing->guides, length);
	}
}

void calls_print_tree(GString *out, const struct profile *profile,
		      const struct view_options *options)
{
	g_autoptr(CallGraph) graph = call_graph_new(profile);
	g_autoptr(Table) table = table_new(options);
	g_autoptr(GString) guides = g_string_new(nullptr);
	double least_ns = SMALLEST_BRANCH * (double)known_or_zero(profile->totals.cpu_ns);
	struct drawing drawing = { profile, table, guides, options->top ? (uint64_t)least_ns : 0,
				   false };

	table_column(table, "total", 0);
	table_column(table, "self", 0);
	table_column(table, "function", COLUMN_LEFT | (options->width ? COLUMN_SHRINKS : 0));
	table_column(table, "", COLUMN_LEFT | (options->width ? COLUMN_SHRINKS : 0));
	add_children(&drawing, graph->root);
	table_print(table, out, true);
	if (!graph->root->children->len)
		paragraph(out, options, STYLE_PLAIN, "No sample fell in your code.");
	if (drawing.pruned)
		paragraph(g_string_append_c(out, '\n'), options, STYLE_FAINT,
			  "Calls that took less than %.0f%% are left out; --top 0 shows them.",
			  100 * SMALLEST_BRANCH);
}

static void print_edges(GString *out, const struct profile *profile,
			const struct view_options *options, GPtrArray *edges, bool callers)
{
	g_autoptr(Table) table = table_new(options);

	if (!edges->len)
		return;
	table_column(table, "total", 0);
	table_column(table, "calls", 0);
	table_column(table, callers ? "called by" : "callee", COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(table, "at", COLUMN_LEFT | COLUMN_SHRINKS);
	EACH(call_edge, edge, edges) {
		const struct function *other = (callers ? edge->caller : edge->callee)->function;
		g_autofree char *name = names_shorten(other->name);
		bool to_itself = edge->caller == edge->callee;

		EACH(call_site, site, edge->sites) {
			cell_share(table, profile, to_itself ? 0 : site->figures.total_ns);
			table_text(table, STYLE_PLAIN,
				   site->figures.calls == UNKNOWN ?
					   "" :
					   figure_exact(site->figures.calls).text);
			table_cell(table, other->is_user ? STYLE_PLAIN : STYLE_NOTE, "%s%s", name,
				   to_itself ? " (itself)" : "");
			cell_place(table, site->file, site->line);
		}
	}
	table_print(table, g_string_append_c(out, '\n'), true);
}

void calls_print_relatives(GString *out, const struct profile *profile,
			   const struct view_options *options, const struct call_graph *graph,
			   const struct function *function)
{
	const struct call_node *node = call_graph_node(graph, function);

	print_edges(out, profile, options, node->callers, true);
	print_edges(out, profile, options, node->callees, false);
}
