/* The default report: a summary, the costliest lines, and the costliest functions' source. */
#include "tools/base/files.h"
#include "tools/profile/names.h"
#include "tools/profile/source.h"
#include "tools/view/annotate.h"
#include "tools/view/breakdown.h"
#include "tools/view/rank.h"
#include "tools/view/summary.h"
#include "tools/view/waits.h"

#include <string.h>
#include "tools/base/figure.h"

/* A longer function is shown only around its highest lines. */
enum { SHORT_FUNCTION_LINES = 24, LINES_PER_FUNCTION = 6 };

/* From this width on, there is room for whole paths. */
enum { WIDE_TERMINAL = 160 };

struct ranking {
	struct profile *profile;
	enum sort_key key;
	struct table *table;
	bool narrow;
	double highest;
	GHashTable *endings; /* null until needed */
};

static void add_figure_columns(struct ranking *ranking, const char *runs, const char *per_run)
{
	table_column(ranking->table, "total", 0);
	table_column(ranking->table, "cost", 0);
	table_column(ranking->table, "", COLUMN_LEFT | COLUMN_TIGHT);
	table_column(ranking->table, "", COLUMN_LEFT | COLUMN_TIGHT | COLUMN_OPTIONAL);
	table_column(ranking->table, runs, 0);
	table_column(ranking->table, per_run, 0);
	columns_instructions(ranking->table);
}

static void add_figures(struct ranking *ranking, const struct figures *figures,
			const struct line *line)
{
	const struct profile *profile = ranking->profile;
	double error = rank_error(profile, figures);
	double value = rank_value(profile, figures, ranking->key);
	struct table *table = ranking->table;

	ranking->highest = MAX(ranking->highest, value);
	cell_share(table, profile, ranking->key == SORT_TOTAL || !line ? figures->total_ns : 0);
	cell_share(table, profile, figures->cost_ns);
	if (error > 0)
		table_cell(table, STYLE_FAINT, "±%.1f", MAX(100 * error, 0.1));
	else
		table_text(table, STYLE_PLAIN, "");
	table_bar(table, STYLE_WARM, value / ranking->highest);
	table_text(table, STYLE_PLAIN,
		   line && line_is_merged(line) ? "merged*" :
		   figures->runs == UNKNOWN	? "" :
						  figure_short(figures->runs).text);
	cell_per_run(table, profile, figures);
	cells_instructions(table, figures, line ? line->callee_ns : 0, true);
}

/* Maps each end of a path, from a slash on, to whether several files have it. */
static GHashTable *index_endings(const struct profile *profile)
{
	GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);

	EACH(file, file, profile->files)
		for (const char *at = file->path; (at = strchr(at, '/')); at++)
			g_hash_table_insert(shared, (char *)at + 1,
					    GINT_TO_POINTER(g_hash_table_contains(shared, at + 1)));
	return shared;
}

/* The shortest end of the file's name that no other file has; `show` accepts it. */
static const char *brief_name(struct ranking *ranking, const struct file *file)
{
	const char *brief = files_base_name(file->name);

	if (!ranking->endings)
		ranking->endings = index_endings(ranking->profile);
	while (brief > file->name && g_hash_table_lookup(ranking->endings, brief))
		for (brief--; brief > file->name && brief[-1] != '/';)
			brief--;
	return brief;
}

static void print_lines(GString *out, struct ranking *ranking, GPtrArray *lines)
{
	add_figure_columns(ranking, "runs", "per run");
	table_column(ranking->table, "line", COLUMN_LEFT);
	table_column(ranking->table, "", COLUMN_LEFT | COLUMN_SHRINKS | COLUMN_OPTIONAL);
	table_column(ranking->table, "", COLUMN_LEFT | COLUMN_SHRINKS);
	EACH(line, line, lines) {
		g_autofree char *text = source_text(line->file, line->number);

		add_figures(ranking, &line->figures, line);
		table_cell(ranking->table, STYLE_PLACE, "%s:%u",
			   ranking->narrow ? brief_name(ranking, line->file) : line->file->name,
			   line->number);
		table_text(ranking->table, STYLE_PLAIN,
			   text		  ? g_strstrip(text) :
			   line->function ? line->function->name :
					    "");
		cell_callee(ranking->table, line);
	}
	table_print(ranking->table, out, true);
}

static void print_functions(GString *out, struct ranking *ranking, GPtrArray *functions)
{
	add_figure_columns(ranking, "calls", "per call");
	table_column(ranking->table, "function", COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(ranking->table, "", COLUMN_LEFT | COLUMN_OPTIONAL);
	EACH(function, function, functions) {
		g_autofree char *name = names_shorten(function->name);
		struct figures figures = rank_figures(function);

		add_figures(ranking, &figures, nullptr);
		table_text(ranking->table, STYLE_PLACE, name);
		if (function->file)
			table_cell(ranking->table, STYLE_FAINT, "%s:%u",
				   brief_name(ranking, function->file), function->line);
		table_end_row(ranking->table);
	}
	table_print(ranking->table, out, true);
}

static int compare_values(const void *left, const void *right)
{
	return (*(const double *)left < *(const double *)right) -
	       (*(const double *)left > *(const double *)right);
}

/* The value that the few highest lines of the excerpt reach; 0 if none has any. */
static double least_worth_showing(const struct profile *profile, const struct excerpt *excerpt)
{
	g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));

	EACH(line, line, excerpt->file->lines) {
		double value = rank_value(profile, &line->figures, excerpt->key);

		if (line->number >= excerpt->first && line->number <= excerpt->last && value > 0)
			g_array_append_val(values, value);
	}
	g_array_sort(values, compare_values);
	return values->len ?
		       MAX(g_array_index(values, double, MIN(values->len, LINES_PER_FUNCTION) - 1),
			   g_array_index(values, double, 0) / 20) :
		       0;
}

static void print_sources(GString *out, struct profile *profile, const struct view_options *options,
			  enum sort_key key)
{
	g_autoptr(GPtrArray) functions = rank_functions(profile, key, options->functions);
	g_autoptr(GHashTable) shown = g_hash_table_new(wide_hash, nullptr);
	int number = 0;

	EACH(function, function, functions) {
		g_autofree char *prefix = g_strdup_printf("%d. ", ++number);
		struct excerpt excerpt;

		g_string_append_c(out, '\n');
		annotate_heading(out, profile, options, prefix, function);
		if (!function->file || !source_of(function->file))
			continue;
		excerpt = excerpt_of_function(function);
		excerpt.key = key;
		excerpt.least = least_worth_showing(profile, &excerpt);
		if (excerpt.least <= 0 ||
		    !g_hash_table_add(shown,
				      (char *)function->file + ((size_t)function->line << 44)))
			continue; /* another instance of a template has the same lines */
		if (excerpt.last - excerpt.first < SHORT_FUNCTION_LINES)
			excerpt.least = 0;
		annotate(out, profile, options, &excerpt, true);
	}
}

void view_text(GString *out, struct profile *profile, const struct view_options *options)
{
	g_autoptr(Table) table = table_new(options);
	struct ranking ranking = { profile, rank_key(profile, options->sort),
				   table,   options->width && options->width < WIDE_TERMINAL,
				   0,	    nullptr };
	g_autoptr(GPtrArray) lines = options->by == BY_LINE ?
					     rank_lines(profile, ranking.key, options->top) :
					     g_ptr_array_new();
	g_autoptr(GPtrArray) functions =
		lines->len ? nullptr : rank_as_called(profile, ranking.key, options->top);

	summary_print(out, profile, options);
	g_string_append_c(out, '\n');
	if (options->by >= BY_TREE)
		breakdown_print(out, profile, options);
	else if (lines->len)
		print_lines(out, &ranking, lines);
	else if (functions->len)
		print_functions(out, &ranking, functions);
	else
		paragraph(out, options, STYLE_PLAIN,
			  "Nothing to rank: none of your lines has that figure.");
	g_clear_pointer(&ranking.endings, g_hash_table_unref);
	waits_print(out, profile, options);
	if (lines->len && options->functions)
		print_sources(out, profile, options, ranking.key);
	annotate_footnote(out, options);
	summary_print_hints(out, profile, options);
}
