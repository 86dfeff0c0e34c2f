/* Works out what each line gained or lost, and why. */
#include "tools/compare/diff.h"

#include <math.h>

/* A line is a new hotspot from this share of the total on, if it had under half of it before. */
constexpr double HOT_SHARE = 0.01;
#define SAMPLING_SIGMAS 3

struct finding {
	struct diff *diff;
	GHashTable *successors;	 /* for a function of the base, the one that it became */
	GHashTable *reformatted; /* functions of NEW whose runs changed with their layout alone */
	double layout_delta;
};

static double value_of(const struct diff *diff, enum side side, const struct line *line)
{
	return line ? metric_per_run(diff->metric, diff->profiles[side], &line->figures) : 0;
}

static double noise_of(const struct diff *diff, const struct line *const lines[2])
{
	double variance = 0;

	if (diff->metric != METRIC_TIME)
		return lines[BASE] ? diff_allowance(diff, lines[BASE]->figures.spread) : 0;
	for (enum side side = BASE; side <= NEW; side++)
		if (lines[side] && lines[side]->figures.samples)
			variance += pow(value_of(diff, side, lines[side]), 2) /
				    (double)lines[side]->figures.samples;
	return SAMPLING_SIGMAS * sqrt(variance);
}

/* How often a line was passed through, as far as the build can tell; negative if it cannot. */
static double passes_of(const struct diff *diff, enum side side, const struct line *line)
{
	uint64_t count = !line			       ? 0 :
			 line->figures.runs != UNKNOWN ? line->figures.runs :
			 line->passes		       ? line->passes :
							 UNKNOWN;

	if (count == UNKNOWN)
		return line->figures.instructions == 0 ? 0 : -1;
	return (double)count / (double)MAX(diff->profiles[side]->runs, 1);
}

static enum why explain(const struct diff *diff, const struct change *change)
{
	double before = change->passes[BASE], after = change->passes[NEW], by_passes;
	bool by_count;

	if (!change->lines[BASE] || !change->lines[NEW])
		return change->edited	 ? (change->lines[NEW] ? WHY_NEW : WHY_REMOVED) :
		       change->delta > 0 ? WHY_DEARER :
					   WHY_CHEAPER;
	by_passes = before > 0 ? change->values[BASE] * (after - before) / before :
		    after > 0  ? change->delta :
				 0;
	by_count = before >= 0 && after >= 0 ? by_passes / change->delta >= 0.5 :
					       !change->edited && diff->metric != METRIC_TIME;
	if (by_count || diff->metric == METRIC_RUNS)
		return change->delta > 0 ? WHY_RAN_MORE : WHY_RAN_LESS;
	return change->delta > 0 ? WHY_DEARER : WHY_CHEAPER;
}

static void add_change(struct finding *finding, struct change change)
{
	struct diff *diff = finding->diff;

	change.delta = change.values[NEW] - change.values[BASE];
	if (fabs(change.delta) <= 1e-9 * change.values[BASE])
		return;
	if (change.function && g_hash_table_contains(finding->reformatted, change.function)) {
		finding->layout_delta += change.delta;
		return;
	}
	if (!change.is_function) {
		change.noise = noise_of(diff, change.lines);
		for (enum side side = BASE; side <= NEW; side++)
			change.passes[side] = passes_of(diff, side, change.lines[side]);
		change.why = explain(diff, &change);
	}
	change.new_hotspot = change.values[NEW] >= HOT_SHARE * diff->totals[NEW] &&
			     change.values[BASE] < HOT_SHARE / 2 * diff->totals[BASE];
	g_array_append_val(diff->changes, change);
}

static struct function *successor_of(const struct finding *finding, struct function *function)
{
	return function ? g_hash_table_lookup(finding->successors, function) ?: function : nullptr;
}

enum edit { EDIT_NONE, EDIT_ADDS, EDIT_REPLACES };

static void add_pair(struct finding *finding, const struct line *base, double base_value,
		     const struct row *new, enum edit edit)
{
	add_change(finding,
		   (struct change){
			   .file = new->file,
			   .number = new->number,
			   .function = new->line && new->line->function ? new->line->function :
				       base ? successor_of(finding, base->function) :
					      nullptr,
			   .lines = { base, new->line },
			   .values = { base_value, value_of(finding->diff, NEW, new->line) },
			   .edited = edit != EDIT_NONE,
			   .replaces = edit == EDIT_REPLACES });
}

static void add_removed(struct finding *finding, const struct row *base, const struct hunk *hunk)
{
	const struct match *match = &finding->diff->match;
	const struct row *place = hunk->first[NEW] ? &match->rows[NEW][hunk->first[NEW] - 1] : base;
	struct row here = { .file = place->file, .number = place->number + (place != base) };

	add_pair(finding, base->line, value_of(finding->diff, BASE, base->line), &here,
		 EDIT_REPLACES);
}

/* Lists the rows of one side of a hunk that have a value, and returns their sum. */
static double list_valued(const struct diff *diff, const struct hunk *hunk, enum side side,
			  GPtrArray *rows)
{
	double sum = 0;

	for (uint32_t i = hunk->first[side]; i < hunk->end[side]; i++) {
		struct row *row = &diff->match.rows[side][i];

		sum += value_of(diff, side, row->line);
		if (value_of(diff, side, row->line) > 0)
			g_ptr_array_add(rows, row);
	}
	return sum;
}

/* Lines that were rewritten one for one are compared so. Where lines were split or joined, the new
 * ones share what the old ones had. */
static void add_hunk(struct finding *finding, const struct hunk *hunk)
{
	g_autoptr(GPtrArray) base = g_ptr_array_new(), new = g_ptr_array_new();
	const struct diff *diff = finding->diff;
	double base_sum = list_valued(diff, hunk, BASE, base),
	       new_sum = list_valued(diff, hunk, NEW, new);
	enum edit edit = hunk->first[BASE] == hunk->end[BASE] ? EDIT_ADDS : EDIT_REPLACES;
	const struct line *largest = nullptr;

	EACH(row, row, base) {
		if (value_of(diff, BASE, row->line) > value_of(diff, BASE, largest))
			largest = row->line;
		if (!new->len)
			add_removed(finding, row, hunk);
	}
	for (unsigned i = 0; i < new->len; i++) {
		const struct row *row = new->pdata[i];
		const struct line *old =
			base->len == new->len ? ((struct row *)base->pdata[i])->line : nullptr;

		if (old)
			add_pair(finding, old, value_of(diff, BASE, old), row, edit);
		else
			add_pair(finding,
				 new_sum > 2 * base_sum && new->len > base->len ? nullptr : largest,
				 base_sum * value_of(diff, NEW, row->line) / new_sum, row, edit);
	}
}

static char *function_key(const struct function *function, bool with_file)
{
	return g_strconcat(function->name, "\n",
			   with_file && function->file ? function->file->name : "", nullptr);
}

/* By name and file; else by where its lines went; else by name. */
static void find_successors(struct finding *finding)
{
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	const struct diff *diff = finding->diff;

	EACH(function, function, diff->profiles[NEW]->all_functions)
		for (int with_file = 0; with_file < 2; with_file++)
			g_hash_table_insert(by_name, function_key(function, with_file), function);
	for (int with_file = 1; with_file >= 0; with_file--) {
		EACH(function, function, diff->profiles[BASE]->all_functions) {
			g_autofree char *key = function_key(function, with_file);

			if (!g_hash_table_lookup(finding->successors, function))
				g_hash_table_insert(finding->successors, function,
						    g_hash_table_lookup(by_name, key));
		}
		for (const struct row *row = diff->match.rows[BASE];
		     row < diff->match.rows[BASE] + diff->match.count[BASE]; row++) {
			const struct line *now = row->partner == NO_ROW ?
							 nullptr :
							 diff->match.rows[NEW][row->partner].line;

			if (row->line && row->line->function && now &&
			    !g_hash_table_lookup(finding->successors, row->line->function))
				g_hash_table_insert(finding->successors, row->line->function,
						    now->function);
		}
	}
}

static double blocks_per_run(const struct profile *profile, const struct function *function)
{
	uint64_t sum = 0;

	for (uint32_t number = function->line;
	     number <= function->end_line && number < function->line + MAX_HASHED_LINES; number++) {
		const struct line *line = file_find_line(function->file, number);

		for (uint32_t i = 0; line && i < line->blocks.length; i++)
			sum = known_sum(sum, line->blocks.values[i]);
	}
	return (double)sum / (double)MAX(profile->runs, 1);
}

/* Splitting a line doubles its runs. That is no change if the code and its blocks' counts are the
 * same. */
static void find_reformatted(struct finding *finding)
{
	const struct diff *diff = finding->diff;

	EACH(function, base, diff->profiles[BASE]->functions) {
		struct function *new = g_hash_table_lookup(finding->successors, base);

		if (diff->metric == METRIC_RUNS && new && base->hash && base->hash == new->hash &&
		    base->file && new->file && blocks_per_run(diff->profiles[BASE], base) > 0 &&
		    blocks_per_run(diff->profiles[BASE], base) ==
			    blocks_per_run(diff->profiles[NEW], new))
			g_hash_table_add(finding->reformatted, new);
	}
}

static void add_function(struct finding *finding, const struct function *base, struct function *new)
{
	const struct diff *diff = finding->diff;
	struct change change = {
		.function = new ? new : (struct function *)base,
		.values = { base ? metric_per_run(diff->metric, diff->profiles[BASE],
						  &base->figures) :
				   0,
			    new ? metric_per_run(diff->metric, diff->profiles[NEW], &new->figures) :
				  0 },
		.noise = base ? diff_allowance(diff, base->figures.spread) : 0,
		.edited = !base || !new,
		.is_function = true,
	};

	change.file = change.function->file;
	change.number = change.function->line;
	change.why = !base				      ? WHY_NEW :
		     !new				      ? WHY_REMOVED :
		     change.values[NEW] > change.values[BASE] ? WHY_RAN_MORE :
								WHY_RAN_LESS;
	add_change(finding, change);
}

/* Functions that have instructions but no lines: system headers', and those without -g. */
static void add_functions_without_lines(struct finding *finding)
{
	g_autoptr(GHashTable) done = g_hash_table_new(nullptr, nullptr);
	const struct diff *diff = finding->diff;

	for (enum side side = BASE; side <= NEW; side++)
		for (uint32_t i = 0; i < diff->match.count[side]; i++)
			if (diff->match.rows[side][i].line &&
			    diff->match.rows[side][i].line->figures.instructions != UNKNOWN)
				g_hash_table_add(done, diff->match.rows[side][i].line->function);
	EACH(function, base, diff->profiles[BASE]->all_functions) {
		struct function *new = g_hash_table_lookup(finding->successors, base);

		if (!g_hash_table_contains(done, base))
			add_function(finding, base,
				     new && g_hash_table_add(done, new) ? new : nullptr);
	}
	EACH(function, new, diff->profiles[NEW]->all_functions)
		if (!g_hash_table_contains(done, new))
			add_function(finding, nullptr, new);
}

static int compare_changes(const void *left, const void *right)
{
	double a = ((const struct change *)left)->delta, b = ((const struct change *)right)->delta;

	return (a < b) - (a > b);
}

void changes_find(struct diff *diff)
{
	g_autoptr(GHashTable) successors = g_hash_table_new(nullptr, nullptr),
			      reformatted = g_hash_table_new(nullptr, nullptr);
	struct finding finding = { diff, successors, reformatted, 0 };
	const struct match *match = &diff->match;

	find_successors(&finding);
	find_reformatted(&finding);
	for (const struct row *row = match->rows[NEW]; row < match->rows[NEW] + match->count[NEW];
	     row++) {
		const struct row *base =
			row->partner == NO_ROW ? nullptr : &match->rows[BASE][row->partner];

		if (base && (base->line || row->line))
			add_pair(&finding, base->line, value_of(diff, BASE, base->line), row,
				 base->text != row->text ? EDIT_REPLACES : EDIT_NONE);
	}
	for (unsigned i = 0; i < match->hunks->len; i++)
		add_hunk(&finding, &g_array_index(match->hunks, struct hunk, i));
	if (diff->metric == METRIC_INSTRUCTIONS)
		add_functions_without_lines(&finding);
	g_array_sort(diff->changes, compare_changes);
	diff->change = (diff->totals[NEW] - diff->totals[BASE] - finding.layout_delta) /
		       diff->totals[BASE];
	if (fabs(diff->change) < 1e-12)
		diff->change = 0;
	diff->kept = g_hash_table_new(nullptr, nullptr);
	EACH(function, function, diff->profiles[BASE]->all_functions) {
		struct function *new = g_hash_table_lookup(successors, function);

		if (new)
			g_hash_table_insert(diff->kept, new, function);
	}
}
