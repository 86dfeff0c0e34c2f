/* Compares CPU time per run, with Welch's interval from the single runs' times. */
#include "tools/compare/diff.h"

#include <math.h>

/* How much a single run is taken to vary by, on a shared machine. */
constexpr double ASSUMED_NOISE = 0.1;
/* A rise is called out if it passes that of the counts by this much, for certain. */
constexpr double UNEXPLAINED_RISE = 0.1;

/* Student's t for 99%, two-sided. */
static double t_value(double freedom)
{
	static const double table[] = { 63.66, 9.925, 5.841, 4.604, 4.032, 3.707,
					3.499, 3.355, 3.250, 3.169, 3.106, 3.055,
					3.012, 2.977, 2.947, 2.921, 2.898, 2.878 };
	size_t last = G_N_ELEMENTS(table) - 1;

	return table[freedom >= 1 ? MIN((size_t)MIN(freedom, 100) - 1, last) : 0];
}

/* The variance of the mean. */
static double variance_of(const struct counts *times, double mean_ns)
{
	double mean = 0, squares = 0;

	if (times->length < 2)
		return pow(ASSUMED_NOISE * mean_ns, 2);
	for (uint32_t i = 0; i < times->length; i++)
		mean += (double)times->values[i] / times->length;
	for (uint32_t i = 0; i < times->length; i++)
		squares += pow((double)times->values[i] - mean, 2);
	return squares / (times->length - 1) / times->length;
}

static const struct line *rose_most(const struct diff *diff)
{
	const struct match *match = &diff->match;
	const struct line *found = nullptr;
	double most = 0;

	for (const struct row *row = match->rows[NEW]; row < match->rows[NEW] + match->count[NEW];
	     row++) {
		const struct line *base =
			row->partner == NO_ROW ? nullptr : match->rows[BASE][row->partner].line;
		double rise =
			!row->line ?
				0 :
				metric_per_run(METRIC_TIME, diff->profiles[NEW],
					       &row->line->figures) -
					(base ? metric_per_run(METRIC_TIME, diff->profiles[BASE],
							       &base->figures) :
						0);

		if (rise > most) {
			most = rise;
			found = row->line;
		}
	}
	return found;
}

void time_compare(struct diff *diff)
{
	struct time_change *time = &diff->time;
	double means[2], variance = 0, spent = 0, margin;

	for (enum side side = BASE; side <= NEW; side++) {
		const struct profile *profile = diff->profiles[side];
		double own;

		if (!known_or_zero(profile->totals.cpu_ns))
			return;
		means[side] = (double)profile->totals.cpu_ns / (double)MAX(profile->runs, 1);
		own = variance_of(&profile->run_cpu_ns, means[BASE]);
		variance += own;
		if (profile->run_cpu_ns.length >= 2)
			spent += own * own / (profile->run_cpu_ns.length - 1);
		time->assumed_noise |= profile->run_cpu_ns.length < 2;
	}
	margin = t_value(spent > 0 ? variance * variance / spent : INFINITY) * sqrt(variance) /
		 means[BASE];
	time->known = true;
	time->change = means[NEW] / means[BASE] - 1;
	time->low = MAX(time->change - margin, -1);
	time->high = time->change + margin;
	time->significant = time->low > 0 || time->high < 0;
	time->unexplained =
		diff->metric != METRIC_TIME && time->low > MAX(diff->change, 0) + UNEXPLAINED_RISE;
	time->rose_most = time->unexplained ? rose_most(diff) : nullptr;
}
