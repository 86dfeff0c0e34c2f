/* Columns of text for a terminal or a pipe. */
#include "tools/view/table.h"

#include "tools/base/text.h"

#include <string.h>

enum { BAR_COLUMNS = 6, NARROWEST_COLUMN = 12, WIDEST_PIPED_COLUMN = 72 };

struct column {
	const char *title;
	enum column_flag flags;
	int width;
};

struct cell {
	const char *text;
	enum style style;
	int width;
};

struct table {
	const struct view_options *options;
	GArray *columns, *cells;
	GStringChunk *strings;
	GString *scratch;
};

void styled(GString *out, const struct view_options *options, enum style style, const char *text)
{
	static const char *const codes[] = {
		[STYLE_BOLD] = "1",  [STYLE_FAINT] = "2",  [STYLE_HOT] = "1;31",
		[STYLE_WARM] = "33", [STYLE_PLACE] = "36", [STYLE_NOTE] = "35"
	};

	if (options->colour && style != STYLE_PLAIN && *text)
		g_string_append_printf(out, "\033[%sm%s\033[0m", codes[style], text);
	else
		g_string_append(out, text);
}

void paragraph(GString *out, const struct view_options *options, enum style style,
	       const char *format, ...)
{
	g_autofree char *raw = NULL, *text = NULL;
	g_auto(GStrv) words = NULL;
	g_autoptr(GString) wrapped = g_string_new(NULL);
	va_list arguments;
	int column = 0;

	va_start(arguments, format);
	raw = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text = text_printable(raw, -1);
	words = g_strsplit(text, " ", -1);
	for (char **word = words; *word; word++) {
		bool wraps = options->width && column + 1 + text_width(*word) > options->width;

		if (word != words)
			g_string_append(wrapped, wraps ? "\n  " : " ");
		column = (word == words ? 0 : wraps ? 2 : column + 1) + text_width(*word);
		g_string_append(wrapped, *word);
	}
	styled(out, options, style, wrapped->str);
	g_string_append_c(out, '\n');
}

enum style heat_style(double share)
{
	return share >= 0.05 ? STYLE_HOT : share >= 0.01 ? STYLE_WARM : STYLE_PLAIN;
}

struct table *table_new(const struct view_options *options)
{
	struct table table = { options, g_array_new(false, false, sizeof(struct column)),
			       g_array_new(false, false, sizeof(struct cell)),
			       g_string_chunk_new(4096), g_string_new(NULL) };

	return g_memdup2(&table, sizeof(table));
}

void table_free(struct table *table)
{
	g_array_unref(table->columns);
	g_array_unref(table->cells);
	g_string_chunk_free(table->strings);
	g_string_free(table->scratch, true);
	g_free(table);
}

void table_column(struct table *table, const char *title, enum column_flag flags)
{
	struct column column = { g_string_chunk_insert(table->strings, title), flags, 0 };

	g_array_append_val(table->columns, column);
}

static struct column *column_at(const struct table *table, unsigned index)
{
	return &g_array_index(table->columns, struct column, index % table->columns->len);
}

void table_text(struct table *table, enum style style, const char *text)
{
	struct column *column = column_at(table, table->cells->len);
	struct cell cell = { "", style, 0 };

	if (*text) {
		text_append_printable(g_string_truncate(table->scratch, 0), text, -1);
		cell.text = g_string_chunk_insert(table->strings, table->scratch->str);
		cell.width = text_width(cell.text);
		column->width = MAX(column->width, cell.width);
	}
	g_array_append_val(table->cells, cell);
}

void table_cell(struct table *table, enum style style, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	table_text(table, style, text);
}

void table_blanks_to_last(struct table *table, unsigned count)
{
	for (unsigned i = count; i < table->columns->len; i++)
		table_text(table, STYLE_PLAIN, "");
}

void table_end_row(struct table *table)
{
	while (table->cells->len % table->columns->len)
		table_text(table, STYLE_PLAIN, "");
}

void table_bar(struct table *table, enum style style, double share)
{
	enum { FULL_BLOCK = 0x2588 }; /* the next seven are each an eighth narrower */
	g_autoptr(GString) bar = g_string_new(NULL);

	for (int eighths = (int)(CLAMP(share, 0, 1) * BAR_COLUMNS * 8 + 0.5);
	     eighths > 0 && table->options->colour; eighths -= 8)
		g_string_append_unichar(bar, FULL_BLOCK + 8 - (gunichar)MIN(eighths, 8));
	table_text(table, style, bar->str);
}

static int gap_before(const struct column *column)
{
	return column->width == 0 ? 0 : column->flags & COLUMN_TIGHT ? 1 : 2;
}

static int total_width(const struct table *table)
{
	int total = 0;

	for (unsigned i = 0; i < table->columns->len; i++)
		total += gap_before(column_at(table, i)) + column_at(table, i)->width;
	return total;
}

/* Narrows the widest of the columns that shrink, down to `narrowest`, until the table fits. */
static void shrink(struct table *table, int narrowest)
{
	while (total_width(table) > table->options->width) {
		struct column *widest = NULL;

		for (unsigned i = 0; i < table->columns->len; i++)
			if (column_at(table, i)->flags & COLUMN_SHRINKS &&
			    column_at(table, i)->width > (widest ? widest->width : narrowest))
				widest = column_at(table, i);
		if (!widest)
			return;
		widest->width--;
	}
}

static void fit(struct table *table, bool with_titles)
{
	int limit = table->options->width;

	for (unsigned i = 0; i < table->columns->len; i++) {
		struct column *column = column_at(table, i);

		if (column->width && with_titles)
			column->width = MAX(column->width, text_width(column->title));
		if (column->flags & COLUMN_SHRINKS && (limit || with_titles))
			column->width = MIN(column->width, limit ? limit : WIDEST_PIPED_COLUMN);
	}
	if (!limit)
		return;
	shrink(table, NARROWEST_COLUMN);
	for (unsigned i = 0; i < table->columns->len; i++)
		if (column_at(table, i)->flags & COLUMN_OPTIONAL && total_width(table) > limit)
			column_at(table, i)->width = 0;
	shrink(table, 1);
}

/* Text that shrinks may run on into the last column, if this row leaves that empty. */
static int room_for(const struct table *table, const struct cell *cells, unsigned index)
{
	const struct column *column = column_at(table, index), *next = column_at(table, index + 1);
	bool runs_on = cells && column->flags & COLUMN_SHRINKS &&
		       index + 2 == table->columns->len && !*cells[index + 1].text;

	return column->width + (runs_on ? gap_before(next) + next->width : 0);
}

static void print_row(struct table *table, GString *out, const struct cell *cells)
{
	int blanks = 0;

	for (unsigned i = 0; i < table->columns->len; i++) {
		const struct column *column = column_at(table, i);
		struct cell cell = cells ? cells[i] :
					   (struct cell){ column->title, STYLE_FAINT,
							  text_width(column->title) };
		int slack;

		if (column->width == 0)
			continue;
		if (cell.width > column->width) {
			text_append_cut(g_string_truncate(table->scratch, 0), cell.text,
					room_for(table, cells, i));
			cell = (struct cell){ table->scratch->str, cell.style,
					      text_width(table->scratch->str) };
		}
		slack = column->width - cell.width;
		blanks += gap_before(column) + (column->flags & COLUMN_LEFT ? 0 : slack);
		if (*cell.text) {
			for (; blanks > 0; blanks--)
				g_string_append_c(out, ' ');
			styled(out, table->options, cell.style, cell.text);
		}
		blanks += column->flags & COLUMN_LEFT ? slack : 0;
	}
	g_string_append_c(out, '\n');
}

void table_print(struct table *table, GString *out, bool with_titles)
{
	table_end_row(table);
	fit(table, with_titles);
	if (with_titles && table->cells->len)
		print_row(table, out, NULL);
	for (unsigned i = 0; i < table->cells->len; i += table->columns->len)
		print_row(table, out, &g_array_index(table->cells, struct cell, i));
}
