/* Puts lines and functions in order of what they cost. */
#include "tools/view/rank.h"

#include <math.h>

enum sort_key rank_key(const struct profile *profile, enum sort_key wanted)
{
	if (wanted != SORT_DEFAULT)
		return wanted;
	EACH(function, function, profile->functions)
		if (known_or_zero(function->figures.cost_ns))
			return SORT_COST;
	return known_or_zero(profile->totals.user_ns)	   ? SORT_COST :
	       known_or_zero(profile->totals.instructions) ? SORT_INSTRUCTIONS :
							     SORT_RUNS;
}

double rank_value(const struct profile *profile, const struct figures *figures, enum sort_key key)
{
	double cost_ns = (double)known_or_zero(figures->cost_ns);
	double runs = (double)known_or_zero(figures->runs);

	switch (key) {
	case SORT_TOTAL:
		return (double)known_or_zero(figures->total_ns);
	case SORT_RUNS:
		return runs;
	case SORT_INSTRUCTIONS:
		return (double)known_or_zero(figures->instructions);
	case SORT_WAIT:
		return (double)known_or_zero(figures->wait_ns);
	case SORT_PER_RUN:
		return runs > 0 && !profile->counts_apart ? cost_ns / runs : 0;
	default:
		return cost_ns;
	}
}

struct ranked {
	double value;
	void *item;
};

static int compare_ranked(const void *left, const void *right)
{
	double a = ((const struct ranked *)left)->value, b = ((const struct ranked *)right)->value;

	return (a < b) - (a > b);
}

static void consider(GArray *ranking, double value, void *item)
{
	if (value > 0)
		g_array_append_vals(ranking, &(struct ranked){ value, item }, 1);
}

/* The sort is stable, so ties stay in the order of the source. */
static GPtrArray *best(GArray *ranking, int top)
{
	GPtrArray *items = g_ptr_array_new();

	g_array_sort(ranking, compare_ranked);
	for (unsigned i = 0; i < ranking->len && (top == 0 || i < (unsigned)top); i++)
		g_ptr_array_add(items, g_array_index(ranking, struct ranked, i).item);
	return items;
}

GPtrArray *rank_lines(const struct profile *profile, enum sort_key key, int top)
{
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));

	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			consider(ranking, rank_value(profile, &line->figures, key), line);
	return best(ranking, top);
}

GPtrArray *rank_functions(const struct profile *profile, enum sort_key key, int top)
{
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));
	g_autofree double *line_runs = g_new0(double, profile->all_functions->len + 1);

	/* By counts, a function weighs what its lines ran, not how often it was called. */
	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			if (line->function && key == SORT_RUNS)
				line_runs[line->function->index] +=
					rank_value(profile, &line->figures, key);
	EACH(function, function, profile->functions)
		consider(ranking,
			 key == SORT_RUNS ? line_runs[function->index] :
					    rank_value(profile, &function->figures, key),
			 function);
	return best(ranking, top);
}

struct figures rank_figures(const struct function *function)
{
	struct figures figures = function->figures;

	figures.runs = function_calls(function);
	return figures;
}

GPtrArray *rank_as_called(const struct profile *profile, enum sort_key key, int top)
{
	g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(struct ranked));

	EACH(function, function, profile->functions) {
		struct figures figures = rank_figures(function);

		consider(ranking, rank_value(profile, &figures, key), function);
	}
	return best(ranking, top);
}

double rank_error(const struct profile *profile, const struct figures *figures)
{
	double all_ns = (double)MAX(known_or_zero(profile->totals.cpu_ns), 1);
	double share = MIN((double)known_or_zero(figures->cost_ns) / all_ns, 1);
	double samples = (double)known_or_zero(profile->totals.samples);
	/* Kernel samples weigh more than others, so go by the line's own number where it is known.
	 */
	double own = figures->samples ? (double)figures->samples : share * samples;

	/* Even a line that got every sample may miss the next. */
	return own > 0 ? share * sqrt(MAX(1 - share, 1 / (own + 1)) / own) : 0;
}
