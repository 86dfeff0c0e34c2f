/* The gate: has the total grown too much, or one function?
 *
 * A function's growth is that of its lines, wherever the compiler put their code, so inlining moves
 * nothing. Work that was moved by hand is recognised by its lines; failing that, code that
 * replaces other code may take over the work of a function that is gone, or of one that it no
 * longer calls, and a new function that of edited code.
 */
#include "tools/compare/diff.h"

#include "tools/profile/fingerprint.h"

#include <math.h>
#include <stdlib.h>

struct growth {
	const struct function *function;
	double all, in_edits, base, noise;
	double copied_in, copied_out; /* by inlining a function that stays */
	bool replaces;
};

/* Work that has left its place. */
struct freed {
	double by_removed_functions, by_edits, by_foreign_code;
};

static void sum_up(const struct diff *diff, struct growth *growths, struct freed *freed)
{
	double foreign = 0;

	EACH_CHANGE(change, diff) {
		struct growth *growth;

		if (!change->function)
			continue;
		if (!change->function->is_user) {
			foreign += change->delta;
		} else if (!diff_is_in_new(diff, change->function)) {
			freed->by_removed_functions -= change->delta;
		} else {
			growth = &growths[change->function->index];
			growth->function = change->function;
			growth->all += change->delta;
			growth->in_edits +=
				change->edited || change->is_function ? change->delta : 0;
			growth->replaces |= change->replaces || change->is_function;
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

/* A function that the compiler inlines everywhere has no calls to go by. */
static bool may_be_called_less(const struct diff *diff, const struct function *function)
{
	const struct function *before = g_hash_table_lookup(diff->kept, function);
	double calls =
		before ? metric_per_run(METRIC_RUNS, diff->profiles[BASE], &before->figures) : 0;

	return calls == 0 ||
	       metric_per_run(METRIC_RUNS, diff->profiles[NEW], &function->figures) < calls;
}

static void *count_key(double count)
{
	return GSIZE_TO_POINTER((size_t)CLAMP(count + 0.5, 0, 0x1p62));
}

static void *shape_of(const struct change *change)
{
	uint32_t count;
	const struct fingerprint *prints = file_fingerprints(change->file, &count);

	return GUINT_TO_POINTER(change->number - 1 < count ? prints[change->number - 1].shape : 0);
}

static struct growth *growth_of(const struct diff *diff, struct growth *growths,
				const struct change *change)
{
	return !change->is_function && change->function && change->function->is_user &&
			       diff_is_in_new(diff, change->function) ?
		       &growths[change->function->index] :
		       nullptr;
}

/* A copy of a line runs as often as its original ran less: alone, or with the other copies. */
static void find_copies(const struct diff *diff, struct growth *growths)
{
	g_autoptr(GHashTable) by_drop = g_hash_table_new(nullptr, nullptr),
			      passes_by_shape = g_hash_table_new(nullptr, nullptr);

	EACH_CHANGE(change, diff) {
		struct growth *growth = growth_of(diff, growths, change);
		double drop = change->passes[BASE] - change->passes[NEW];

		if (growth && !change->edited && change->passes[NEW] >= 0 && drop >= 1 &&
		    may_be_called_less(diff, change->function))
			g_hash_table_insert(by_drop, count_key(drop), growth);
		if (growth && change->edited && change->delta > 0)
			g_hash_table_insert(passes_by_shape, shape_of(change),
					    count_key(change->passes[NEW] +
						      (double)GPOINTER_TO_SIZE(g_hash_table_lookup(
							      passes_by_shape, shape_of(change)))));
	}
	EACH_CHANGE(change, diff) {
		struct growth *growth = growth_of(diff, growths, change), *original;
		double copied;

		if (!growth || !growth->replaces || !change->edited || change->delta <= 0)
			continue;
		original =
			g_hash_table_lookup(by_drop, count_key(change->passes[NEW])) ?:
				g_hash_table_lookup(by_drop, g_hash_table_lookup(passes_by_shape,
										 shape_of(change)));
		if (!original || original == growth)
			continue;
		copied = CLAMP(original->in_edits - original->all - original->copied_out, 0,
			       change->delta);
		original->copied_out += copied;
		growth->copied_in += copied;
	}
}

static double true_growth(const struct diff *diff, const struct growth *growth, struct freed *freed)
{
	const struct function *before = g_hash_table_lookup(diff->kept, growth->function);
	double left = growth->all - growth->copied_in;

	if (diff->metric == METRIC_TIME)
		left -= growth->noise + growth->base * (diff->time.high - diff->time.low) / 2;
	else if (before)
		left -= diff_allowance(diff, before->lines_spread);
	if (growth->replaces || !before)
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
	struct freed freed = {};
	/* So that a change of exactly the limit passes. */
	double limit = diff->limit + 1e-12;

	sum_up(diff, growths, &freed);
	find_copies(diff, growths);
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
