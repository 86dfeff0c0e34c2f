/* The gate: has the total grown too much, or one function?
 *
 * A function's growth is that of its lines, wherever the compiler put their code, so inlining moves
 * nothing. Work that was moved by hand is recognised by its lines; failing that, edited code may
 * take over the work of a function that is gone, and a new function that of edited code.
 */
#include "tools/compare/diff.h"

#include <math.h>
#include <stdlib.h>

struct growth {
	const struct function *function;
	double all, in_edits, base, noise;
};

/* Work that has left its place. */
struct freed {
	double by_removed_functions, by_edits, by_foreign_code;
};

static bool is_in_new(const struct diff *diff, const struct function *function)
{
	const GPtrArray *functions = diff->profiles[NEW]->all_functions;

	return function->index < functions->len && functions->pdata[function->index] == function;
}

static void sum_up(const struct diff *diff, struct growth *growths, struct freed *freed)
{
	double foreign = 0;

	EACH_CHANGE(change, diff) {
		struct growth *growth;

		if (!change->function)
			continue;
		if (!change->function->is_user) {
			foreign += change->delta;
		} else if (!is_in_new(diff, change->function)) {
			freed->by_removed_functions -= change->delta;
		} else {
			growth = &growths[change->function->index];
			growth->function = change->function;
			growth->all += change->delta;
			growth->in_edits +=
				change->edited || change->is_function ? change->delta : 0;
			growth->base += change->values[BASE];
			growth->noise = hypot(growth->noise, change->noise);
		}
	}
	freed->by_foreign_code = MAX(-foreign, 0);
	for (unsigned i = 0; i < diff->profiles[NEW]->all_functions->len; i++)
		freed->by_edits += MAX(-MAX(growths[i].in_edits, growths[i].all), 0);
}

static double take(double *pool, double wanted)
{
	double taken = CLAMP(wanted, 0, MAX(*pool, 0));

	*pool -= taken;
	return taken;
}

static double true_growth(const struct diff *diff, const struct growth *growth, struct freed *freed)
{
	const struct function *before = g_hash_table_lookup(diff->kept, growth->function);
	double left = growth->all;

	if (diff->metric == METRIC_TIME)
		left -= growth->noise + growth->base * (diff->time.high - diff->time.low) / 2;
	else if (before)
		left -= diff_allowance(diff, before->lines_spread);
	left -= take(&freed->by_removed_functions, MIN(left, growth->in_edits));
	if (!before)
		left -= take(&freed->by_edits, left);
	return left - take(&freed->by_foreign_code, left);
}

static int compare_growths(const void *left, const void *right)
{
	double a = ((const struct growth *)left)->all, b = ((const struct growth *)right)->all;

	return (a < b) - (a > b);
}

void growth_judge(struct diff *diff)
{
	unsigned count = diff->profiles[NEW]->all_functions->len;
	g_autofree struct growth *growths = g_new0(struct growth, count + 1);
	struct freed freed = { 0 };
	/* So that a change of exactly the limit passes. */
	double limit = diff->limit + 1e-12;

	sum_up(diff, growths, &freed);
	qsort(growths, count, sizeof(*growths), compare_growths);
	for (const struct growth *growth = growths; growth->all > 0; growth++) {
		double share = true_growth(diff, growth, &freed) / diff->totals[BASE];

		if (share > diff->worst_growth) {
			diff->worst = growth->function;
			diff->worst_growth = share;
		}
	}
	if (diff->metric != METRIC_TIME)
		diff->noise =
			diff_allowance(diff, diff->profiles[BASE]->spread) / diff->totals[BASE];
	if (diff->limit < 0)
		return;
	diff->total_failed = diff->change - diff->noise > limit &&
			     (diff->metric != METRIC_TIME || diff->time.significant);
	diff->function_failed = diff->worst_growth > limit;
}
