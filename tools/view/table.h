/* Columns of text for a terminal or a pipe. Cells may hold users' bytes: they are made printable.
 */
#pragma once

#include "tools/view/view.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_FAINT, STYLE_HOT, STYLE_WARM, STYLE_PLACE, STYLE_NOTE };

/* Appends users' text and a line end, wrapped to the terminal. */
void paragraph(GString *out, const struct view_options *options, enum style style,
	       const char *format, ...) G_GNUC_PRINTF(4, 5);

/* How much attention a share of the whole deserves. */
enum style heat_style(double share);

enum column_flag {
	COLUMN_LEFT = 1 << 0,
	COLUMN_SHRINKS = 1 << 1,  /* is cut to fit the terminal */
	COLUMN_TIGHT = 1 << 2,	  /* one blank before it, not two */
	COLUMN_OPTIONAL = 1 << 3, /* left out, leftmost first, if shrinking is not enough */
};

struct table;

struct table *table_new(const struct view_options *options);
void table_free(struct table *table);
typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Declare all columns first. One whose cells are all empty is left out. */
void table_column(struct table *table, const char *title, enum column_flag flags);

/* Cells fill row after row. */
void table_text(struct table *table, enum style style, const char *text);
void table_bytes(struct table *table, enum style style, const char *bytes, size_t length);
void table_cell(struct table *table, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Starts a row with all but the last `count` cells empty. */
void table_blanks_to_last(struct table *table, unsigned count);

/* Leaves the rest of the row empty. */
void table_end_row(struct table *table);

/* A bar for a share of the longest; empty where colour is off. */
void table_bar(struct table *table, enum style style, double share);

void table_print(struct table *table, GString *out, bool with_titles);
