/* Decides what two profiles are compared by, and whether they can be. */
#include "tools/compare/diff.h"

#include "tools/base/fail.h"
#include "tools/base/progress.h"

enum { LEAST_TIMED_RUNS = 5 };

const char *const metric_names[] = { "", "instructions", "runs", "time", nullptr };
const char *const why_names[] = { "new", "removed", "ran-more", "ran-less", "dearer", "cheaper" };

static double per_run(const struct profile *profile, uint64_t figure)
{
	return (double)known_or_zero(figure) / (double)MAX(profile->runs, 1);
}

uint64_t metric_of(enum metric metric, const struct figures *figures)
{
	return metric == METRIC_INSTRUCTIONS ? figures->instructions :
	       metric == METRIC_RUNS	     ? figures->runs :
					       figures->cost_ns;
}

double metric_per_run(enum metric metric, const struct profile *profile,
		      const struct figures *figures)
{
	return per_run(profile, metric_of(metric, figures));
}

bool metric_is_in(enum metric metric, const struct profile *profile)
{
	if (metric != METRIC_RUNS)
		return (metric == METRIC_TIME ? profile->totals.cpu_ns :
						profile->totals.instructions) != UNKNOWN;
	EACH(file, file, profile->files)
		if (file->counted)
			return true;
	return false;
}

double metric_total(enum metric metric, const struct profile *profile)
{
	uint64_t runs = 0;

	if (metric != METRIC_RUNS)
		return per_run(profile, metric == METRIC_TIME ? profile->totals.cpu_ns :
								profile->totals.instructions);
	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			runs = known_sum(runs, line->figures.runs);
	return per_run(profile, runs);
}

static bool check_side(const struct diff *diff, enum side side, const char *path, GError **error)
{
	const struct profile *profile = diff->profiles[side];

	if (profile->approximate)
		return fail(error, "%s is approximate, and cannot be compared. %s", path,
			    profile->warnings->len ? (char *)profile->warnings->pdata[0] :
						     "Record it again.");
	if (!metric_is_in(diff->metric, profile))
		return fail(
			error, "%s has no %s to compare; %s", path, metric_names[diff->metric],
			diff->metric == METRIC_TIME ?
				"record it with the runtime" :
				"build both sides alike with `linecost cc`, or use --metric time");
	if (diff->totals[side] <= 0)
		return fail(error,
			    "%s is empty: nothing ran in it; run the program before you save its "
			    "profile",
			    path);
	if (profile->counts_apart)
		return fail(error,
			    "the counts in %s are of other runs than its time; delete the .gcda "
			    "files and record it again",
			    path);
	if (diff->metric == METRIC_TIME && profile->run_cpu_ns.length < LEAST_TIMED_RUNS)
		return fail(error,
			    "%s has the times of %u runs, and --metric time needs five a side; run "
			    "the program more often",
			    path, profile->run_cpu_ns.length);
	return true;
}

static uint32_t rows_with_code(const struct match *match, enum side side)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < match->count[side]; i++)
		count += match->rows[side][i].file->lines->len > 0;
	return count;
}

/* Any two programs share a few lines, such as "return 0;". */
static bool share_code(const struct diff *diff)
{
	const struct match *match = &diff->match;
	uint32_t paired = 0;

	for (uint32_t i = 0; i < match->count[NEW]; i++) {
		const struct row *row = &match->rows[NEW][i];

		if (row->partner == NO_ROW || !row->file->lines->len)
			continue;
		if (!row->number)
			return true;
		paired++;
	}
	return (uint64_t)paired * 2 >= MIN(rows_with_code(match, BASE), rows_with_code(match, NEW));
}

static bool check_pair(const struct diff *diff, const char *const paths[2], GError **error)
{
	unsigned base = diff->profiles[BASE]->counted_by, new = diff->profiles[NEW]->counted_by;

	if (diff->metric == METRIC_RUNS && base && new && !(base & new))
		return fail(error,
			    "%s and %s were counted in different ways, whose runs differ; build "
			    "both sides alike",
			    paths[BASE], paths[NEW]);
	return share_code(diff) ||
	       fail(error,
		    "%s and %s have no source in common; compare two versions of one program",
		    paths[BASE], paths[NEW]);
}

/* Runs on different inputs differ too, but not by chance: their sum comes out the same again, on
 * every line that the edit did not reach. */
static bool spread_repeats(const struct diff *diff)
{
	enum { LEAST_SPREAD = 8, ONE_IN = 4 };
	const struct match *match = &diff->match;
	struct profile *const *profiles = diff->profiles;
	uint64_t varying = 0, repeated = 0;

	for (const struct row *row = match->rows[BASE];
	     row < match->rows[BASE] + match->count[BASE]; row++) {
		const struct line *base = row->line,
				  *new = row->partner == NO_ROW ?
						 nullptr :
						 match->rows[NEW][row->partner].line;

		if (!base || !new ||
		    base->figures.spread[diff->metric == METRIC_INSTRUCTIONS] < LEAST_SPREAD)
			continue;
		varying++;
		repeated += metric_per_run(diff->metric, profiles[BASE], &base->figures) ==
			    metric_per_run(diff->metric, profiles[NEW], &new->figures);
	}
	return repeated && repeated * ONE_IN >= varying;
}

double diff_allowance(const struct diff *diff, const uint64_t spread[2])
{
	return diff->spread_repeats ? 0 : (double)spread[diff->metric == METRIC_INSTRUCTIONS];
}

bool diff_init(struct diff *diff, struct profile *const profiles[2], const char *const paths[2],
	       enum metric metric, double limit, GError **error)
{
	if (metric == METRIC_DEFAULT)
		metric = metric_is_in(METRIC_INSTRUCTIONS, profiles[BASE]) &&
					 metric_is_in(METRIC_INSTRUCTIONS, profiles[NEW]) ?
				 METRIC_INSTRUCTIONS :
				 METRIC_RUNS;
	*diff = (struct diff){ .profiles = { profiles[BASE], profiles[NEW] },
			       .metric = metric,
			       .limit = limit,
			       .totals = { metric_total(metric, profiles[BASE]),
					   metric_total(metric, profiles[NEW]) },
			       .changes = g_array_new(false, false, sizeof(struct change)),
			       .suspects = g_array_new(false, false, sizeof(struct suspect)) };
	if (!check_side(diff, BASE, paths[BASE], error) ||
	    !check_side(diff, NEW, paths[NEW], error))
		return false;
	progress_step("matching lines", 0, 0);
	match_init(&diff->match, profiles[BASE], profiles[NEW]);
	if (!check_pair(diff, paths, error))
		return false;
	diff->spread_repeats = spread_repeats(diff);
	changes_find(diff);
	time_compare(diff);
	growth_judge(diff);
	suspects_find(diff);
	return true;
}

void diff_clear(struct diff *diff)
{
	match_clear(&diff->match);
	g_clear_pointer(&diff->kept, g_hash_table_unref);
	g_clear_pointer(&diff->changes, g_array_unref);
	g_clear_pointer(&diff->suspects, g_array_unref);
}
