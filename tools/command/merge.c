/* linecost merge: joins the shards of a run, or one build's counts with another's time. */
#include "tools/compare/merge.h"
#include "tools/base/fail.h"
#include "tools/base/parallel.h"
#include "tools/command/saved.h"

#include <unistd.h>

static char *time_from;

static bool add_time(struct merger *merger, const struct options *options, uint64_t runs,
		     GError **error)
{
	g_autoptr(Profile) plain = saved_read(time_from, options, error);

	if (plain && !plain->sampled)
		return fail(error, "%s has no time; record it with `linecost run`", time_from);
	return plain && merger_add(merger, plain, MERGE_TIME,
				   (double)runs / (double)MAX(plain->runs, 1), time_from, error);
}

/* A few at a time, so that memory does not grow with their number. */
static bool add_shards(struct merger *merger, const struct options *options, uint64_t *runs,
		       GError **error)
{
	for (unsigned done = 0, all = options->arguments->len; done < all;) {
		g_autoptr(GPtrArray) shards =
			saved_read_some(options, done, MIN(parallel_width(), all - done), error);

		if (!shards)
			return false;
		EACH(profile, shard, shards) {
			if (!merger_add(merger, shard, MERGE_COUNTS | (time_from ? 0 : MERGE_TIME),
					1, options_argument(options, done++), error))
				return false;
			if (time_from && all == 1)
				*runs = MAX(shard->runs, 1);
		}
	}
	return true;
}

static int merge(struct options *options, GError **error)
{
	g_auto(Merger) merger = {};
	g_autoptr(Profile) sum = nullptr;
	uint64_t runs = 1;

	if (!options->format)
		options->format = g_strdup("json");
	if (!output_check_format(options, error))
		return EXIT_TROUBLE;
	if (!add_shards(&merger, options, &runs, error))
		return EXIT_TROUBLE;
	if (time_from && !add_time(&merger, options, runs, error))
		return EXIT_TROUBLE;
	sum = merger_finish(&merger, runs);
	return output_report(options, STDOUT_FILENO, sum, error) ? EXIT_FINE : EXIT_TROUBLE;
}

const struct command command_merge = {
	.name = "merge",
	.usage = "PROFILE.json...",
	.summary = "Join the profiles of a run's shards into one.",
	.help = "The result is JSON unless --format says otherwise, and counts as one run.\n"
		"\n"
		"Examples:\n"
		"  linecost merge shard-*.json -o all.json\n"
		"  linecost merge --time-from plain.json counted.json -o both.json",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_VIEW,
	.entries =
		(const GOptionEntry[]){
			{ "time-from", 0, 0, G_OPTION_ARG_FILENAME, &time_from,
			  "Take all time from this profile of a plain build", "PLAIN.json" },
			G_OPTION_ENTRY_NULL,
		},
	.least_arguments = 1,
	.most_arguments = G_MAXUINT,
	.trouble = EXIT_TROUBLE,
	.run = merge,
};
