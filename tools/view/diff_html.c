/* A diff as a web page. This writes the data; html/diff.js reads it and lines the sides up. */
#include "tools/view/diff_words.h"
#include "tools/view/html_page.h"
#include "tools/view/json_text.h"

struct page {
	GString *out, *json;
	const struct diff *diff;
	GHashTable *file_numbers[2];
	GHashTable *change_of; /* by its line in NEW, or else in the base */
	GHashTable *shown;     /* the files in which something changed */
};

static const struct row *partner_of(const struct match *match, enum side side,
				    const struct row *row)
{
	return row->partner == NO_ROW ? nullptr : &match->rows[!side][row->partner];
}

static bool is_edited(const struct row *row, const struct row *partner)
{
	return !partner || partner->text != row->text;
}

static void find_shown(struct page *page)
{
	const struct match *match = &page->diff->match;

	EACH_CHANGE(change, page->diff) {
		const struct line *line = change->lines[change->lines[NEW] ? NEW : BASE];

		if (line)
			g_hash_table_insert(page->change_of, (void *)line, change);
		if (change->file)
			g_hash_table_add(page->shown, change->file);
	}
	for (enum side side = BASE; side <= NEW; side++)
		for (const struct row *row = match->rows[side];
		     row < match->rows[side] + match->count[side]; row++)
			if (is_edited(row, partner_of(match, side, row)) ||
			    g_hash_table_contains(page->change_of, row->line))
				g_hash_table_add(page->shown, row->file);
	/* A file is shown on both sides or on neither. */
	for (const struct row *row = match->rows[NEW]; row < match->rows[NEW] + match->count[NEW];
	     row++) {
		const struct row *base = row->number ? nullptr : partner_of(match, NEW, row);

		if (base && (g_hash_table_contains(page->shown, row->file) ||
			     g_hash_table_contains(page->shown, base->file))) {
			g_hash_table_add(page->shown, row->file);
			g_hash_table_add(page->shown, base->file);
		}
	}
}

static void add_file_number(const struct page *page, const char *key, enum side side,
			    const struct file *file)
{
	json_add_key(page->json, key);
	html_append_file(page->json, page->file_numbers[side], file);
}

static void add_lists(const struct page *page, int top)
{
	GString *json = page->json;

	json_append_next(json, "\"lists\":[");
	for (enum list_kind kind = LIST_GREW; kind <= LIST_IMPROVED; kind++) {
		g_autoptr(GPtrArray) list = diff_list(page->diff, kind, top);

		json_append_next(json, "{");
		json_add_string(json, "title", list_titles[kind]);
		json_append_next(json, "\"findings\":[");
		EACH(finding, finding, list) {
			g_autofree char *place = finding_place(finding);

			json_append_next(json, "{");
			add_file_number(page, "file", NEW, finding->file);
			json_add_count(json, "number", finding->number);
			html_add_text(json, "place", place);
			html_add_text(json, "delta", finding->delta.text);
			html_add_text(json, "share", finding->share.text);
			html_add_text(json, "why", finding->why);
			html_add_text(json, "text", finding->text);
			g_string_append_c(json, '}');
		}
		g_string_append(json, "]}");
	}
	g_string_append_c(json, ']');
}

static void next_row(const struct page *page, enum side side, const struct row *row)
{
	const struct diff *diff = page->diff;
	const struct row *partner = partner_of(&diff->match, side, row);
	const struct change *change = g_hash_table_lookup(page->change_of, row->line);
	GString *json = page->json;

	json_append_next(json, "{");
	json_add_count(json, "number", row->number);
	if (row->line && metric_of(diff->metric, &row->line->figures) != UNKNOWN)
		json_add_real(
			json, "value",
			metric_per_run(diff->metric, diff->profiles[side], &row->line->figures));
	if (partner) {
		add_file_number(page, "inFile", !side, partner->file);
		json_add_count(json, "at", partner->number);
	}
	if (is_edited(row, partner))
		json_add_flag(json, "edited", true);
	if (change) {
		json_add_real(json, "delta", change->delta);
		json_add_string(json, "why", why_names[change->why]);
		json_add_flag(json, "noise", change_is_noise(change));
	}
	g_string_append_c(json, '}');
}

/* A file's rows begin with one of number 0, whose partner is the same file on the other side. */
static void add_side(const struct page *page, enum side side)
{
	const struct match *match = &page->diff->match;
	const struct row *row = match->rows[side], *end = row + match->count[side];
	GString *json = page->json;

	json_append_next(json, side == BASE ? "\"base\":[" : "\"new\":[");
	EACH(file, file, page->diff->profiles[side]->files) {
		g_autofree char *id = g_strdup_printf("text-%d-%td", side, row - match->rows[side]);
		bool shown = g_hash_table_contains(page->shown, file);

		json_append_next(json, "{");
		if (shown)
			html_source(page->out, json, file, id);
		else
			html_add_text(json, "name", file->name);
		json_append_next(json, "\"rows\":[");
		for (; row < end && row->file == file; row++)
			if (shown)
				next_row(page, side, row);
		g_string_append(json, "]}");
	}
	g_string_append_c(json, ']');
}

void view_diff_html(GString *out, const struct diff *diff, const struct view_options *options)
{
	g_autoptr(GHashTable) base = html_number_files(diff->profiles[BASE]),
			      new = html_number_files(diff->profiles[NEW]),
			      change_of = g_hash_table_new(nullptr, nullptr),
			      shown = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GPtrArray) sentences = diff_sentences(diff);
	g_autoptr(GString) json = g_string_new("{");
	struct page page = { out, json, diff, { base, new }, change_of, shown };

	find_shown(&page);
	html_begin(out);
	html_add_text(json, "program", diff->profiles[NEW]->program);
	json_add_string(json, "metric", metric_names[diff->metric]);
	json_add_flag(json, "failed", diff_failed(diff));
	json_add_real(json, "baseTotal", diff->totals[BASE]);
	json_add_real(json, "newTotal", diff->totals[NEW]);
	html_add_texts(json, "sentences", (char **)sentences->pdata, sentences->len);
	add_lists(&page, options->top);
	add_side(&page, BASE);
	add_side(&page, NEW);
	html_data(out, "diff", g_string_append_c(json, '}'));
	html_end(out);
}
