/* Finds how a build's single runs differ from each other. */
#include "tools/read/variation.h"

#include "tools/read/store.h"

/* Each takes as long to read as the whole profile. */
enum { MAX_RUNS_COMPARED = 5 };

struct range {
	uint64_t least[2], most[2];
	unsigned seen;
};

/* `spread` is where the result belongs, and is the range's key. */
static void observe(GHashTable *ranges, uint64_t *spread, uint64_t runs, uint64_t instructions)
{
	const uint64_t values[] = { known_or_zero(runs), known_or_zero(instructions) };
	struct range *range = g_hash_table_lookup(ranges, spread);

	if (!range) {
		range = g_new0(struct range, 1);
		g_hash_table_insert(ranges, spread, range);
	}
	for (int i = 0; i < 2; i++) {
		range->least[i] = range->seen ? MIN(range->least[i], values[i]) : values[i];
		range->most[i] = MAX(range->most[i], values[i]);
		spread[i] = range->most[i] - range->least[i];
	}
	range->seen++;
}

static void observe_run(GHashTable *ranges, struct profile *profile, struct profile *run)
{
	g_autofree struct figures *sums = g_new0(struct figures, profile->all_functions->len + 1);
	uint64_t all_runs = 0;

	EACH(file, file, profile->files) {
		const struct file *same = profile_file(run, file->path);

		EACH(line, line, file->lines) {
			const struct line *found = file_find_line(same, line->number);
			struct figures figures = found ? found->figures : (struct figures){};
			struct figures *sum = &sums[line->function ? line->function->index :
								     profile->all_functions->len];

			observe(ranges, line->figures.spread, figures.runs, figures.instructions);
			sum->runs = known_sum(sum->runs, figures.runs);
			sum->instructions = known_sum(sum->instructions, figures.instructions);
			all_runs = known_sum(all_runs, figures.runs);
		}
	}
	EACH(function, function, profile->all_functions) {
		const struct function *same = profile_function(
			run, function->module,
			function->file ? profile_file(run, function->file->path) : nullptr,
			function->symbol);

		observe(ranges, function->figures.spread, same->figures.runs,
			same->figures.instructions);
		observe(ranges, function->lines_spread, sums[function->index].runs,
			sums[function->index].instructions);
	}
	observe(ranges, profile->spread, all_runs, run->totals.instructions);
}

void variation_measure(struct profile *profile, const char *path,
		       const struct read_options *options, GPtrArray *single_runs)
{
	g_autoptr(GHashTable) ranges = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);

	for (unsigned i = 0; i < MIN(single_runs->len, MAX_RUNS_COMPARED); i++) {
		struct single_run one = { .stored = single_runs->pdata[i] };
		g_autoptr(Profile) run = program_read(path, options, &one, nullptr);

		if (run)
			observe_run(ranges, profile, run);
	}
}
