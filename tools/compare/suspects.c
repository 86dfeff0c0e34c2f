/* Finds the edits that may be why unedited lines ran more: those in the same function, then those
 * in its callers, and then those outside any function, such as a constant's. */
#include "tools/compare/diff.h"

/* Less than this share of the total is not worth explaining. */
constexpr double LEAST_SHARE = 0.001;
constexpr double WEIGHT_OF_CALLER = 0.7;
constexpr double WEIGHT_IN_FILE = 0.3;
constexpr double WEIGHT_ELSEWHERE = 0.1;
/* An edit of names or layout alone seldom changes what runs. */
constexpr double WEIGHT_OF_RENAMING = 0.01;
enum { MAX_CALLER_LEVELS = 8 };

struct reach {
	double weight;
	const struct function *affects;
};

struct search {
	struct diff *diff;
	struct reach *reaches; /* for each function of NEW */
	GHashTable *in_files;  /* the highest reach of each file */
	struct reach highest;
};

static bool raise_reach(struct reach *reach, struct reach other, double factor)
{
	if (other.weight * factor <= reach->weight)
		return false;
	*reach = (struct reach){ other.weight * factor, other.affects };
	return true;
}

static void find_grown(struct search *search)
{
	const struct profile *profile = search->diff->profiles[NEW];

	EACH_CHANGE(change, search->diff) {
		const struct function *function = change->function;

		if (change->edited || change_is_noise(change) || !function ||
		    !diff_is_in_new(search->diff, function))
			continue;
		search->reaches[function->index].weight += change->delta;
		search->reaches[function->index].affects = function;
	}
	EACH(function, function, profile->all_functions)
		if (search->reaches[function->index].weight <
		    LEAST_SHARE * search->diff->totals[BASE])
			search->reaches[function->index].weight = 0;
}

/* Callers are known from sampled stacks, and from counted calls. */
static bool spread_to_callers(struct search *search, GHashTable *by_name)
{
	const struct profile *profile = search->diff->profiles[NEW];
	struct reach *reaches = search->reaches;
	bool raised = false;

	for (unsigned i = profile->stacks->len; i--;) {
		const struct stack *stack = profile->stacks->pdata[i];

		if (stack->caller)
			raised |= raise_reach(&reaches[stack->caller->function->index],
					      reaches[stack->function->index], WEIGHT_OF_CALLER);
	}
	EACH(file, file, profile->files) {
		EACH(line, line, file->lines) {
			EACH_CALL(call, line) {
				const struct function *callee =
					g_hash_table_lookup(by_name, call->name);

				if (callee && line->function && call->count)
					raised |= raise_reach(&reaches[line->function->index],
							      reaches[callee->index],
							      WEIGHT_OF_CALLER);
			}
		}
	}
	return raised;
}

static const struct function *function_around(const struct row *row)
{
	const struct function *around = row->line ? row->line->function : nullptr;

	for (unsigned i = row->file->functions->len; !around && i--;) {
		const struct function *function = row->file->functions->pdata[i];

		if (function->line <= row->number && row->number <= function->end_line)
			around = function;
	}
	return around;
}

/* Optimised code has no instructions for a constant, and gives an inlined function no calls. */
static bool may_have_run(const struct row *place, const struct function *function)
{
	return (place->line && place->line->figures.runs != UNKNOWN ? place->line->figures.runs :
								      function->figures.runs) != 0;
}

/* `place` is a row at the edit, and tells its function. */
static void consider(struct search *search, const struct row *place, uint32_t number,
		     const char *what, double factor)
{
	const struct function *function = function_around(place);
	const struct reach *in_file = g_hash_table_lookup(search->in_files, place->file);
	const struct function *before = g_hash_table_lookup(search->diff->kept, function);
	struct reach reach = {};

	if (before && before->hash && before->hash == function->hash)
		factor = WEIGHT_OF_RENAMING;
	if (function) {
		raise_reach(&reach, search->reaches[function->index], factor);
		/* It may have changed what a grown function is given, or returns to. */
		raise_reach(&reach, search->highest,
			    factor * (may_have_run(place, function) ? WEIGHT_ELSEWHERE / 2 : 0));
	} else {
		raise_reach(&reach, in_file ? *in_file : reach, factor * WEIGHT_IN_FILE);
		raise_reach(&reach, search->highest, factor * WEIGHT_ELSEWHERE);
	}
	if (reach.weight > 0)
		g_array_append_vals(
			search->diff->suspects,
			&(struct suspect){ place->file, number, what, reach.affects, reach.weight },
			1);
}

/* Debug information names a header only while something in it is used. */
static bool is_new_header(const struct match *match, const struct hunk *hunk)
{
	const struct row *before =
		hunk->first[NEW] ? &match->rows[NEW][hunk->first[NEW] - 1] : nullptr;

	return before && !before->number && before->partner == NO_ROW && !before->file->lines->len;
}

static void consider_edits(struct search *search)
{
	enum { MAX_EDITS = 2000 };
	const struct match *match = &search->diff->match;
	const struct row *rows = match->rows[NEW];
	unsigned edits = 0;

	for (unsigned i = 0; i < match->hunks->len && edits < MAX_EDITS; i++) {
		const struct hunk *hunk = &g_array_index(match->hunks, struct hunk, i);
		bool adds = hunk->first[BASE] == hunk->end[BASE];

		if (is_new_header(match, hunk))
			continue;
		if (hunk->first[NEW] == hunk->end[NEW] && hunk->first[NEW] && ++edits)
			consider(search, &rows[hunk->first[NEW] - 1],
				 rows[hunk->first[NEW] - 1].number + 1, "removed", 1);
		for (uint32_t at = hunk->first[NEW]; at < hunk->end[NEW] && ++edits < MAX_EDITS;
		     at++)
			consider(search, &rows[at], rows[at].number, adds ? "added" : "edited", 1);
	}
	/* These differ in names only. */
	for (uint32_t at = 0; at < match->count[NEW] && edits < MAX_EDITS; at++)
		if (rows[at].partner != NO_ROW &&
		    rows[at].text != match->rows[BASE][rows[at].partner].text && ++edits)
			consider(search, &rows[at], rows[at].number, "edited", WEIGHT_OF_RENAMING);
}

static int compare_suspects(const void *left, const void *right)
{
	double a = ((const struct suspect *)left)->weight,
	       b = ((const struct suspect *)right)->weight;

	return (a < b) - (a > b);
}

void suspects_find(struct diff *diff)
{
	const struct profile *profile = diff->profiles[NEW];
	g_autofree struct reach *reaches = g_new0(struct reach, profile->all_functions->len + 1);
	g_autoptr(GHashTable) in_files = g_hash_table_new(nullptr, nullptr),
			      by_name = g_hash_table_new(g_str_hash, g_str_equal);
	struct search search = { diff, reaches, in_files, { 0, nullptr } };

	find_grown(&search);
	EACH(function, function, profile->all_functions) {
		struct reach *reach = &reaches[function->index],
			     *in_file = g_hash_table_lookup(in_files, function->file);

		raise_reach(&search.highest, *reach, 1);
		if (!in_file || reach->weight > in_file->weight)
			g_hash_table_insert(in_files, function->file, reach);
		g_hash_table_insert(by_name, (char *)function->name, function);
	}
	if (search.highest.weight <= 0)
		return;
	for (int level = 0; level < MAX_CALLER_LEVELS && spread_to_callers(&search, by_name);
	     level++)
		continue;
	consider_edits(&search);
	g_array_sort(diff->suspects, compare_suspects);
}
