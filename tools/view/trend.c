/* The top lines across a series of profiles. */
#include "tools/view/trend.h"

#include "tools/profile/source.h"
#include "tools/view/diff_words.h"
#include "tools/view/json_text.h"
#include "tools/view/table.h"

#include <string.h>

/* Of a longer series, the text shows the first and the latest. */
enum { MAX_COLUMNS = 6 };

static bool is_shown(const struct trend *trend, unsigned index)
{
	return index == 0 || index + MAX_COLUMNS > trend->profiles->len;
}

static void add_sparkline(struct table *table, const struct trend *trend, const double *values)
{
	enum { LOWEST_BLOCK = 0x2581 };
	g_autoptr(GString) text = g_string_new(nullptr);
	double highest = 1e-9;

	for (unsigned i = 0; i < trend->profiles->len; i++)
		highest = MAX(highest, values[i]);
	for (unsigned i = 0; i < trend->profiles->len; i++)
		g_string_append_unichar(
			text, values[i] > 0 ?
				      LOWEST_BLOCK + (gunichar)(7 * values[i] / highest + 0.5) :
				      ' ');
	table_text(table, STYLE_WARM, text->str);
}

static void add_values(struct table *table, const struct trend *trend, const struct track *track)
{
	unsigned step = track_largest_step(trend, track);

	for (unsigned i = 0; i < trend->profiles->len; i++)
		if (is_shown(trend, i))
			table_text(table, STYLE_PLAIN,
				   track->lines && !track->lines[i] ?
					   "-" :
					   metric_figure(trend->metric, track->values[i]).text);
	add_sparkline(table, trend, track->values);
	if (!step)
		table_text(table, STYLE_FAINT, "steady");
	else if (track->values[step - 1] > 0)
		table_cell(table, STYLE_NOTE, "%+.1f%% in %u",
			   100 * (track->values[step] / track->values[step - 1] - 1), step + 1);
	else
		table_cell(table, STYLE_NOTE, "new in %u", step + 1);
}

static void add_track(struct table *table, const struct trend *trend, const struct track *track)
{
	const struct line *first = nullptr, *last = nullptr;
	g_autofree char *text = nullptr;

	for (unsigned i = 0; i < trend->profiles->len; i++) {
		first = first ? first : track->lines[i];
		last = track->lines[i] ? track->lines[i] : last;
	}
	if (!last)
		return;
	add_values(table, trend, track);
	if (strcmp(first->file->name, last->file->name) != 0)
		table_cell(table, STYLE_PLACE, "%s:%u (was %s:%u)", last->file->name, last->number,
			   first->file->name, first->number);
	else if (first->number != last->number)
		table_cell(table, STYLE_PLACE, "%s:%u (was %u)", last->file->name, last->number,
			   first->number);
	else
		table_cell(table, STYLE_PLACE, "%s:%u", last->file->name, last->number);
	text = source_text(last->file, last->number);
	table_text(table, STYLE_PLAIN,
		   text		  ? g_strstrip(text) :
		   last->function ? last->function->name :
				    "");
}

void view_trend_text(GString *out, const struct trend *trend, const struct view_options *options)
{
	g_autoptr(Table) table = table_new(options);

	paragraph(out, options, STYLE_BOLD, "The top lines, by %s per run",
		  metric_names[trend->metric]);
	for (unsigned i = 0; i < trend->profiles->len; i++) {
		g_autofree char *title = g_strdup_printf("%u", i + 1);

		paragraph(out, options, STYLE_FAINT, "%u: %s%s", i + 1, trend->labels[i],
			  ((struct profile *)trend->profiles->pdata[i])->approximate ?
				  " (approximate)" :
				  "");
		if (is_shown(trend, i))
			table_column(table, title, 0);
	}
	table_column(table, "", COLUMN_LEFT | COLUMN_OPTIONAL);
	table_column(table, "moved most", COLUMN_LEFT);
	table_column(table, "line", COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(table, "", COLUMN_LEFT | COLUMN_SHRINKS);
	add_values(table, trend, &(struct track){ .values = trend->totals });
	table_text(table, STYLE_BOLD, "total");
	table_end_row(table);
	EACH(track, track, trend->tracks)
		add_track(table, trend, track);
	table_print(table, g_string_append_c(out, '\n'), true);
}

void view_trend_json(GString *out, const struct trend *trend)
{
	json_add_string(g_string_append_c(out, '{'), "metric", metric_names[trend->metric]);
	json_append_next(out, "\n\"profiles\":[");
	for (unsigned i = 0; i < trend->profiles->len; i++) {
		json_append_next(out, "\n{");
		json_add_string(out, "name", trend->labels[i]);
		json_add_real(out, "total", trend->totals[i]);
		g_string_append_c(out, '}');
	}
	g_string_append(out, "],\n\"lines\":[");
	EACH(track, track, trend->tracks) {
		json_append_next(out, "\n[");
		for (unsigned i = 0; i < trend->profiles->len; i++) {
			json_append_next(out, track->lines[i] ? "{" : "null");
			if (!track->lines[i])
				continue;
			json_add_string(out, "path", track->lines[i]->file->name);
			json_add_count(out, "line", track->lines[i]->number);
			json_add_real(out, "value", track->values[i]);
			g_string_append_c(out, '}');
		}
		g_string_append_c(out, ']');
	}
	g_string_append(out, "]}\n");
}
