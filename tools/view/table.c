/* Columns of text for a terminal or a pipe. */
#include "tools/view/table.h"

#include "tools/base/text.h"

#include <string.h>

enum { BAR_COLUMNS = 6, NARROWEST_COLUMN = 12, WIDEST_PIPED_COLUMN = 72 };

struct column {
	char *title;
	enum column_flag flags;
	int width, start;
};

/* Most cells of a listing are empty, and those are not stored. */
struct cell {
	uint32_t length; /* its text follows that of the cell before */
	int width;
	uint8_t style;
	uint16_t column;
	bool starts_row;
};

struct table {
	const struct view_options *options;
	GArray *columns;
	GString *cells, *text, *scratch;
	unsigned next_column;
	bool row_is_empty;
};

static void append_styled(GString *out, const struct view_options *options, enum style style,
			  const char *text, size_t length)
{
	static const char *const codes[] = { [STYLE_BOLD] = "1",   [STYLE_FAINT] = "2",
					     [STYLE_HOT] = "1;31", [STYLE_WARM] = "33",
					     [STYLE_PLACE] = "36", [STYLE_NOTE] = "35" };

	if (options->colour && style != STYLE_PLAIN && length)
		g_string_append_printf(out, "\033[%sm%.*s\033[0m", codes[style], (int)length, text);
	else
		text_append(out, text, length);
}

void paragraph(GString *out, const struct view_options *options, enum style style,
	       const char *format, ...)
{
	g_autofree char *raw = nullptr, *text = nullptr;
	g_auto(GStrv) words = nullptr;
	g_autoptr(GString) wrapped = g_string_new(nullptr);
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
	append_styled(out, options, style, wrapped->str, wrapped->len);
	g_string_append_c(out, '\n');
}

enum style heat_style(double share)
{
	return share >= 0.05 ? STYLE_HOT : share >= 0.01 ? STYLE_WARM : STYLE_PLAIN;
}

struct table *table_new(const struct view_options *options)
{
	struct table table = { options,
			       g_array_new(false, false, sizeof(struct column)),
			       g_string_new(nullptr),
			       g_string_new(nullptr),
			       g_string_new(nullptr),
			       0,
			       true };

	return g_memdup2(&table, sizeof(table));
}

static struct column *column_at(const struct table *table, unsigned index)
{
	return &g_array_index(table->columns, struct column, index);
}

void table_free(struct table *table)
{
	for (unsigned i = 0; i < table->columns->len; i++)
		g_free(column_at(table, i)->title);
	g_array_unref(table->columns);
	g_string_free(table->cells, true);
	g_string_free(table->text, true);
	g_string_free(table->scratch, true);
	g_free(table);
}

void table_column(struct table *table, const char *title, enum column_flag flags)
{
	struct column column = { g_strdup(title), flags, 0, 0 };

	g_array_append_val(table->columns, column);
}

void table_bytes(struct table *table, enum style style, const char *bytes, size_t length)
{
	struct column *column = column_at(table, table->next_column);
	bool ends_row = table->next_column + 1 == table->columns->len;

	if (length || (ends_row && table->row_is_empty)) {
		size_t start = table->text->len;
		struct cell cell = { 0, text_append_printable(table->text, bytes, (gssize)length),
				     (uint8_t)style, (uint16_t)table->next_column,
				     table->row_is_empty };

		cell.length = (uint32_t)(table->text->len - start);
		text_append(table->cells, (const char *)&cell, sizeof(cell));
		column->width = MAX(column->width, cell.width);
		table->row_is_empty = false;
	}
	table->row_is_empty |= ends_row;
	table->next_column = ends_row ? 0 : table->next_column + 1;
}

void table_text(struct table *table, enum style style, const char *text)
{
	table_bytes(table, style, text, *text ? strlen(text) : 0);
}

void table_cell(struct table *table, enum style style, const char *format, ...)
{
	g_autofree char *text = nullptr;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	table_text(table, style, text);
}

void table_blanks_to_last(struct table *table, unsigned count)
{
	table->next_column = table->columns->len - count;
}

void table_end_row(struct table *table)
{
	while (table->next_column)
		table_text(table, STYLE_PLAIN, "");
}

void table_bar(struct table *table, enum style style, double share)
{
	enum { FULL_BLOCK = 0x2588 }; /* the next seven are each an eighth narrower */
	g_autoptr(GString) bar = g_string_new(nullptr);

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
		struct column *widest = nullptr;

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

static void place_columns(struct table *table)
{
	int end = 0;

	for (unsigned i = 0; i < table->columns->len; i++) {
		struct column *column = column_at(table, i);

		column->start = end + gap_before(column);
		end = column->start + column->width;
	}
}

/* Text that shrinks may run on into the last column, if its row leaves that empty. */
static int room_for(const struct table *table, unsigned index, bool ends_row)
{
	const struct column *column = column_at(table, index);

	return ends_row && column->flags & COLUMN_SHRINKS && index + 2 == table->columns->len ?
		       column[1].start + column[1].width - column->start :
		       column->width;
}

/* `reached` is how wide the row is so far, and the same is returned. */
static int print_cell(struct table *table, GString *out, int reached, struct cell cell,
		      const char *text, bool ends_row)
{
	const struct column *column = column_at(table, cell.column);
	int start;

	if (column->width == 0 || cell.length == 0)
		return reached;
	if (cell.width > column->width) {
		g_autofree char *whole = g_strndup(text, cell.length);

		text_append_cut(g_string_truncate(table->scratch, 0), whole,
				room_for(table, cell.column, ends_row));
		text = table->scratch->str;
		cell.length = (uint32_t)table->scratch->len;
		cell.width = text_width(text);
	}
	start = column->start + (column->flags & COLUMN_LEFT ? 0 : column->width - cell.width);
	if (start > reached)
		memset(text_extend(out, (size_t)(start - reached)), ' ', (size_t)(start - reached));
	append_styled(out, table->options, cell.style, text, cell.length);
	return MAX(start, reached) + cell.width;
}

static void print_titles(struct table *table, GString *out)
{
	int reached = 0;

	for (unsigned i = 0; i < table->columns->len; i++) {
		const char *title = column_at(table, i)->title;
		struct cell cell = { (uint32_t)strlen(title), text_width(title), STYLE_FAINT,
				     (uint16_t)i, false };

		reached = print_cell(table, out, reached, cell, title, false);
	}
	g_string_append_c(out, '\n');
}

void table_print(struct table *table, GString *out, bool with_titles)
{
	const struct cell *cell, *end;
	const char *text;
	int reached = 0;

	table_end_row(table);
	fit(table, with_titles);
	place_columns(table);
	if (with_titles && table->cells->len)
		print_titles(table, out);
	cell = (const struct cell *)table->cells->str;
	end = cell + table->cells->len / sizeof(*cell);
	for (text = table->text->str; cell < end; text += cell++->length) {
		bool ends_row = cell + 1 == end || cell[1].starts_row;

		reached = print_cell(table, out, reached, *cell, text, ends_row);
		if (ends_row) {
			g_string_append_c(out, '\n');
			reached = 0;
		}
	}
}
