/* Source with its figures beside it. */
#include "tools/view/annotate.h"

#include "tools/base/text.h"
#include "tools/profile/names.h"
#include "tools/profile/source.h"
#include "tools/view/rank.h"
#include "tools/base/figure.h"

#include <string.h>

enum { CONTEXT_LINES = 2 };

void cell_share(struct table *table, const struct profile *profile, uint64_t ns)
{
	double all_ns = (double)known_or_zero(profile->totals.cpu_ns),
	       part_ns = (double)known_or_zero(ns);

	table_text(table, heat_style(part_ns / MAX(all_ns, 1)),
		   part_ns > 0 ? figure_share(part_ns, all_ns).text : "");
}

void cell_per_run(struct table *table, const struct profile *profile, const struct figures *figures)
{
	double ns = rank_value(profile, figures, SORT_PER_RUN);

	table_text(table, STYLE_PLAIN, ns > 0 ? figure_time(ns).text : "");
}

void columns_instructions(struct table *table)
{
	table_column(table, "instructions", 0);
	table_column(table, "per instr", 0);
}

void cells_instructions(struct table *table, const struct figures *figures, uint64_t callee_ns,
			bool brief)
{
	double count = (double)known_or_zero(figures->instructions);
	double own_ns = (double)known_or_zero(figures->cost_ns) - (double)callee_ns;

	table_text(table, count > 0 ? STYLE_PLAIN : STYLE_FAINT,
		   figures->instructions == UNKNOWN ? "" :
		   brief			    ? figure_short(figures->instructions).text :
						      figure_exact(figures->instructions).text);
	/* A library's instructions are not counted, so its time must not be shared among the
	 * line's. */
	table_text(table, STYLE_PLAIN,
		   count > 0 && own_ns > (double)callee_ns ? figure_time(own_ns / count).text : "");
}

void cell_callee(struct table *table, const struct line *line)
{
	double share =
		(double)line->callee_ns / (double)MAX(known_or_zero(line->figures.cost_ns), 1);

	if (line->callee && share >= 0.05)
		table_cell(table, STYLE_NOTE, "→ %s %.0f%%", line->callee, 100 * share);
	else
		table_text(table, STYLE_PLAIN, "");
}

void annotate_footnote(GString *out, const struct view_options *options)
{
	if (!strstr(out->str, "merged*"))
		return;
	g_string_append_c(out, '\n');
	paragraph(out, options, STYLE_FAINT,
		  "* This line never ran. The optimiser merged its code with the same code of a "
		  "line that did, and the time is that line's. Add -fno-crossjumping "
		  "-fno-tree-tail-merge to keep them apart.");
}

static void add_note_row(struct table *table, const char *text)
{
	table_blanks_to_last(table, 2);
	table_text(table, STYLE_FAINT, "│");
	table_text(table, STYLE_NOTE, text);
}

static void add_calls_row(struct table *table, const struct line *line)
{
	g_autoptr(GString) text = g_string_new(nullptr);

	EACH_CALL(call, line)
		g_string_append_printf(text, "%s %s %s", text->len ? " |" : "  calls:", call->name,
				       call->count ? figure_exact(call->count).text : "never");
	if (text->len)
		add_note_row(table, text->str);
}

static void add_counts_row(struct table *table, const char *title, const struct counts *counts)
{
	g_autoptr(GString) text = g_string_new(title);

	if (counts->length == 0)
		return;
	for (uint32_t i = 0; i < counts->length; i++)
		g_string_append_printf(text, "%s %s", i ? " |" : "",
				       counts->values[i] ? figure_exact(counts->values[i]).text :
							   "never");
	add_note_row(table, text->str);
}

static void add_figures(struct table *table, const struct profile *profile, const struct line *line,
			bool brief)
{
	const struct figures *figures = &line->figures;

	cell_share(table, profile, figures->cost_ns);
	cell_share(table, profile, figures->total_ns == figures->cost_ns ? 0 : figures->total_ns);
	table_text(table, STYLE_NOTE,
		   known_or_zero(figures->wait_ns) ? figure_time((double)figures->wait_ns).text :
						     "");
	if (figures->runs == 0)
		table_text(table, STYLE_FAINT, line_is_merged(line) ? "merged*" : "#####");
	else
		table_text(table, STYLE_PLAIN,
			   figures->runs == UNKNOWN ? "" :
			   brief		    ? figure_short(figures->runs).text :
						      figure_exact(figures->runs).text);
	cell_per_run(table, profile, figures);
	cells_instructions(table, figures, line->callee_ns, brief);
}

static void add_text(struct table *table, enum style style, struct file *file, uint32_t number,
		     size_t indent)
{
	const struct source *source = source_of(file);
	g_autofree char *printable = source && indent ? source_text(file, number) : nullptr;
	size_t length = 0;
	const char *bytes = source ? source_line(source, number, &length) : "";

	if (printable)
		table_text(table, style, printable + MIN(indent, strlen(printable)));
	else
		table_bytes(table, style, bytes, length);
}

static void add_line(struct table *table, struct profile *profile,
		     const struct view_options *options, const struct excerpt *excerpt,
		     uint32_t number, size_t indent)
{
	const struct line *line = file_find_line(excerpt->file, number);

	if (line)
		add_figures(table, profile, line, excerpt->least > 0 || options->width);
	else
		table_blanks_to_last(table, 3);
	if (number == excerpt->marked)
		table_cell(table, STYLE_BOLD, "> %u", number);
	else
		table_text(table, STYLE_FAINT, figure_plain(number).text);
	table_text(table, STYLE_FAINT, "│");
	add_text(table, line && line->figures.runs == 0 ? STYLE_FAINT : STYLE_PLAIN, excerpt->file,
		 number, indent);
	if (line && options->blocks)
		add_counts_row(table, "  blocks:", &line->blocks);
	if (line && options->branches)
		add_counts_row(table, "  branches:", &line->branches);
	if (line && options->calls)
		add_calls_row(table, line);
}

static bool is_wanted(const struct profile *profile, const struct excerpt *excerpt, uint32_t number)
{
	if (excerpt->least <= 0)
		return true;
	for (int64_t near = (int64_t)number - CONTEXT_LINES;
	     near <= (int64_t)number + CONTEXT_LINES; near++) {
		const struct line *line = file_find_line(excerpt->file, (uint32_t)near);

		if (line && near >= excerpt->first && near <= excerpt->last &&
		    rank_value(profile, &line->figures, excerpt->key) >= excerpt->least)
			return true;
	}
	return false;
}

/* The blanks that all lines of the excerpt start with, which a terminal has no room for. */
static size_t shared_indent(const struct profile *profile, const struct excerpt *excerpt,
			    uint32_t last)
{
	size_t indent = SIZE_MAX;

	for (uint32_t number = MAX(excerpt->first, 1); number <= last && indent; number++) {
		g_autofree char *text = source_text(excerpt->file, number);
		size_t blanks = strspn(text, " ");

		if (text[blanks] && is_wanted(profile, excerpt, number))
			indent = MIN(indent, blanks);
	}
	return indent;
}

void annotate(GString *out, struct profile *profile, const struct view_options *options,
	      const struct excerpt *excerpt, bool with_titles)
{
	g_autoptr(Table) table = table_new(options);
	const struct source *source = source_of(excerpt->file);
	uint32_t last = source ? MIN(excerpt->last, source_line_count(source)) : 0, shown = 0;
	size_t indent = options->width ? shared_indent(profile, excerpt, last) : 0;

	table_column(table, "cost", 0);
	table_column(table, "total", 0);
	table_column(table, "wait", 0);
	table_column(table, "runs", 0);
	table_column(table, "per run", 0);
	columns_instructions(table);
	table_column(table, "line", 0);
	table_column(table, "", COLUMN_TIGHT);
	table_column(table, "", COLUMN_LEFT | COLUMN_TIGHT | (options->width ? COLUMN_SHRINKS : 0));
	for (uint32_t number = MAX(excerpt->first, 1); number <= last; number++) {
		if (!is_wanted(profile, excerpt, number))
			continue;
		if (shown && number != shown + 1) {
			table_blanks_to_last(table, 2);
			table_text(table, STYLE_FAINT, "┊");
			table_end_row(table);
		}
		add_line(table, profile, options, excerpt, number, indent);
		shown = number;
	}
	/* Lines that have figures but no text. */
	EACH(line, line, excerpt->file->lines)
		if (line->number > last && line->number >= excerpt->first &&
		    line->number <= excerpt->last &&
		    rank_value(profile, &line->figures, excerpt->key) >= excerpt->least)
			add_line(table, profile, options, excerpt, line->number, indent);
	table_print(table, out, with_titles);
}

void annotate_file(GString *out, struct profile *profile, const struct view_options *options,
		   struct file *file, uint32_t marked)
{
	g_string_append_c(out, '\n');
	paragraph(out, options, STYLE_BOLD, "%s", file->name);
	annotate(
		out, profile, options,
		&(struct excerpt){ .file = file, .first = 1, .last = UINT32_MAX, .marked = marked },
		true);
}

/* Samples show only how far a function reaches at least. Its closing brace is the next one that
 * is indented no deeper than its first line. */
static uint32_t find_end(const struct function *function)
{
	const struct source *source = source_of(function->file);
	uint32_t end = function->end_line == UINT32_MAX ? function->line : function->end_line;
	size_t length, indent = 0;
	const char *text = source ? source_line(source, function->line, &length) : nullptr;

	if (!text || (function->figures.runs != UNKNOWN && function->end_line != UINT32_MAX))
		return end;
	while (indent < length && g_ascii_isspace(text[indent]))
		indent++;
	if (memchr(text, '}', length))
		return end;
	for (uint32_t number = end; number <= source_line_count(source); number++) {
		text = source_line(source, number, &length);
		if (memchr(text, '}', MIN(length, indent + 1)))
			return number;
	}
	return end;
}

struct excerpt excerpt_of_function(const struct function *function)
{
	return (struct excerpt){ .file = function->file,
				 .first = function->line,
				 .last = find_end(function) };
}

void annotate_heading(GString *out, const struct profile *profile,
		      const struct view_options *options, const char *prefix,
		      const struct function *function)
{
	const struct figures *figures = &function->figures;
	double all_ns = (double)known_or_zero(profile->totals.cpu_ns);
	g_autoptr(GString) text = g_string_new(prefix);
	g_autofree char *name = names_shorten(function->name);

	g_string_append(text, name);
	if (function->file)
		g_string_append_printf(text, "   %s:%u", function->file->name, function->line);
	if (known_or_zero(figures->total_ns))
		g_string_append_printf(text, "   %s",
				       figure_share((double)figures->cost_ns, all_ns).text);
	if (known_or_zero(figures->total_ns) > known_or_zero(figures->cost_ns))
		g_string_append_printf(text, " (%s with callees)",
				       figure_share((double)figures->total_ns, all_ns).text);
	if (figures->runs != UNKNOWN)
		g_string_append_printf(text, "   %s call%s",
				       figure_exact(function_calls(function)).text,
				       text_plural(function_calls(function)));
	if (figures->instructions != UNKNOWN)
		g_string_append_printf(text, "   %s instructions",
				       figure_exact(figures->instructions).text);
	paragraph(out, options, STYLE_BOLD, "%s", text->str);
}
