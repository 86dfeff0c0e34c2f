/* A diff for people: as text, and as Markdown for a pull request or a job summary. */
#include "tools/view/diff_words.h"
#include "tools/view/table.h"
#include "tools/base/text.h"

#include <string.h>

/* With these, Markdown stays well under GitHub's 1 MiB whatever the lines hold. */
enum { MAX_MARKDOWN_ROWS = 80, MAX_MARKDOWN_COLUMNS = 120, MAX_MARKDOWN_CELL_BYTES = 1000 };

static void print_list(GString *out, const struct view_options *options, enum list_kind kind,
		       GPtrArray *list)
{
	g_autoptr(Table) table = table_new(options);

	if (!list->len)
		return;
	g_string_append_c(out, '\n');
	paragraph(out, options, STYLE_BOLD, "%s", list_titles[kind]);
	table_column(table, "change", 0);
	table_column(table, "of total", 0);
	table_column(table, "line", COLUMN_LEFT);
	table_column(table, "why", COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(table, "", COLUMN_LEFT | COLUMN_SHRINKS);
	EACH(finding, finding, list) {
		g_autofree char *place = finding_place(finding);

		table_text(table, kind == LIST_GREW ? STYLE_HOT : STYLE_PLAIN, finding->delta.text);
		table_text(table, STYLE_PLAIN, finding->share.text);
		table_text(table, STYLE_PLACE, place);
		table_text(table, STYLE_NOTE, finding->why);
		table_text(table, STYLE_PLAIN, finding->text);
	}
	table_print(table, out, true);
}

void view_diff_text(GString *out, const struct diff *diff, const struct view_options *options)
{
	g_autoptr(GPtrArray) sentences = diff_sentences(diff);

	for (unsigned i = 0; i < sentences->len; i++)
		paragraph(out, options,
			  i		    ? STYLE_PLAIN :
			  diff_failed(diff) ? STYLE_HOT :
					      STYLE_BOLD,
			  "%s", (char *)sentences->pdata[i]);
	for (enum list_kind kind = LIST_GREW; kind <= LIST_IMPROVED; kind++) {
		g_autoptr(GPtrArray) list = diff_list(diff, kind, options->top);

		print_list(out, options, kind, list);
	}
}

/* Common marks stay readable, unless they could start a list or make a link. */
static bool may_be_markup(const char *start, const char *at)
{
	return g_ascii_ispunct(*at) &&
	       (at == start || !strchr(",.:;%()+-/'=", *at) || g_str_has_prefix(at, ":/") ||
		(*at == '.' && g_ascii_tolower(at[-1]) == 'w'));
}

/* A character reference is text wherever it stands. */
static void append_markdown(GString *out, const char *text, bool as_code, int width)
{
	g_autofree char *printable = text_printable(text, -1);
	g_autoptr(GString) cut = g_string_new(nullptr);
	size_t limit = out->len + MAX_MARKDOWN_CELL_BYTES;

	text_append_cut(cut, printable, width);
	g_string_append(out, as_code && cut->len ? "<code>" : "");
	for (const char *at = cut->str; *at && out->len < limit; at = g_utf8_next_char(at)) {
		if (*at == '@') /* addresses are linked after references are decoded */
			g_string_append(out, "&#64;&#8203;");
		else if (may_be_markup(cut->str, at))
			g_string_append_printf(out, "&#%d;", *at);
		else
			g_string_append_unichar(out, g_utf8_get_char(at));
	}
	g_string_append(out, as_code && cut->len ? "</code>" : "");
}

static void print_markdown_list(GString *out, enum list_kind kind, GPtrArray *list)
{
	if (!list->len)
		return;
	g_string_append_printf(out, "\n#### %s\n\n%s\n", list_titles[kind],
			       kind == LIST_SUSPECTS ?
				       "| Line | What | Source |\n| --- | --- | --- |" :
				       "| Change | Of total | Line | Why | Source |\n| ---: | ---: "
				       "| --- | --- | --- |");
	EACH(finding, finding, list) {
		g_autofree char *place = finding_place(finding);

		if (kind != LIST_SUSPECTS)
			g_string_append_printf(out, "| %s | %s ", finding->delta.text,
					       finding->share.text);
		append_markdown(g_string_append(out, "| "), place, true, MAX_MARKDOWN_COLUMNS);
		append_markdown(g_string_append(out, " | "), finding->why, false,
				MAX_MARKDOWN_COLUMNS);
		append_markdown(g_string_append(out, " | "), finding->text, true,
				MAX_MARKDOWN_COLUMNS);
		g_string_append(out, " |\n");
	}
}

void view_diff_markdown(GString *out, const struct diff *diff, const struct view_options *options)
{
	g_autoptr(GPtrArray) sentences = diff_sentences(diff);

	for (unsigned i = 0; i < sentences->len; i++) {
		append_markdown(g_string_append(out, i ? "\n" : "### linecost: "),
				sentences->pdata[i], false, G_MAXINT);
		g_string_append_c(out, '\n');
	}
	for (enum list_kind kind = LIST_GREW; kind <= LIST_IMPROVED; kind++) {
		g_autoptr(GPtrArray) list = diff_list(
			diff, kind,
			options->top ? MIN(options->top, MAX_MARKDOWN_ROWS) : MAX_MARKDOWN_ROWS);

		print_markdown_list(out, kind, list);
	}
}
