/* linecost trend: the top lines across a series of profiles. */
#include "tools/view/trend.h"
#include "tools/base/fail.h"
#include "tools/command/saved.h"

#include <unistd.h>

static char *metric_name;

static bool all_have(GPtrArray *profiles, enum metric metric)
{
	EACH(profile, profile, profiles)
		if (!metric_is_in(metric, profile))
			return false;
	return true;
}

static int trend(struct options *options, GError **error)
{
	int format = saved_format(options, (const char *[]){ "text", "json", nullptr }, error);
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autoptr(GPtrArray) profiles = nullptr;
	struct trend found;
	enum metric metric;

	if (format < 0 || !saved_metric(metric_name, &metric, error) ||
	    !(profiles = saved_read_all(options, error)))
		return EXIT_TROUBLE;
	if (metric == METRIC_DEFAULT)
		for (metric++; metric < METRIC_TIME && !all_have(profiles, metric);)
			metric++;
	if (!all_have(profiles, metric)) {
		fail(error, "not all of these profiles have %s; record them alike",
		     metric_names[metric]);
		return EXIT_TROUBLE;
	}
	output_prepare(options, STDOUT_FILENO);
	trend_init(&found, profiles, (char **)options->arguments->pdata, metric, options->view.top);
	if (format == 0)
		view_trend_text(text, &found, &options->view);
	else
		view_trend_json(text, &found);
	trend_clear(&found);
	return output_write(options, STDOUT_FILENO, text, error) ? EXIT_FINE : EXIT_TROUBLE;
}

const struct command command_trend = {
	.name = "trend",
	.usage = "OLDEST.json ... NEWEST.json",
	.summary = "Follow the top lines across a series of profiles.",
	.help = "Formats: text, json.\n"
		"\n"
		"Example:\n"
		"  linecost trend v1.json v2.json v3.json",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_TOP,
	.entries =
		(const GOptionEntry[]){
			{ "metric", 0, 0, G_OPTION_ARG_FILENAME, &metric_name,
			  "Follow instructions, runs or time", "NAME" },
			G_OPTION_ENTRY_NULL,
		},
	.least_arguments = 2,
	.most_arguments = G_MAXUINT,
	.trouble = EXIT_TROUBLE,
	.run = trend,
};
