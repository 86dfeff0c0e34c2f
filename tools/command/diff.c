/* linecost diff: what changed between two profiles, and the CI gate. */
#include "tools/base/fail.h"
#include "tools/command/saved.h"
#include "tools/view/diff_words.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static char *fail_over, *metric_name;

static const char *const format_names[] = { "text",   "json", "markdown", "github",
					    "gitlab", "html", nullptr };
static diff_view *const views[] = { view_diff_text,   view_diff_json,	view_diff_markdown,
				    view_diff_github, view_diff_gitlab, view_diff_html };

static bool read_limit(double *limit, GError **error)
{
	char *end;

	*limit = fail_over ? g_ascii_strtod(fail_over, &end) / 100 : -1;
	return !fail_over ||
	       (end > fail_over && (!*end || strcmp(end, "%") == 0) && *limit >= 0 &&
		isfinite(*limit)) ||
	       fail(error, "--fail-over takes a percentage such as 2%% or 0.5%%, not '%s'",
		    fail_over);
}

static int diff(struct options *options, GError **error)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autoptr(GPtrArray) profiles = nullptr;
	g_auto(Diff) found = {};
	int format = saved_format(options, format_names, error);
	enum metric metric;
	double limit;

	if (format < 0 || !read_limit(&limit, error) ||
	    !saved_metric(metric_name, &metric, error) ||
	    !(profiles = saved_read_all(options, error)) ||
	    !diff_init(&found, (struct profile **)profiles->pdata,
		       (const char **)options->arguments->pdata, metric, limit, error) ||
	    !output_spares_sources(options, found.profiles[NEW], error))
		return EXIT_TROUBLE;
	output_prepare(options, STDOUT_FILENO);
	views[format](text, &found, &options->view);
	if (!output_write(options, STDOUT_FILENO, text, error))
		return EXIT_TROUBLE;
	return diff_failed(&found) ? EXIT_GATE_FAILED : EXIT_FINE;
}

const struct command command_diff = {
	.name = "diff",
	.usage = "BASE.json NEW.json",
	.summary = "Show what changed between two profiles; the CI gate.",
	.help = "Formats: text, json, html, markdown, github, gitlab. Exits with 1 if the gate "
		"fails,\n"
		"and with 2 if a profile is empty, approximate or incomparable.\n"
		"\n"
		"Examples:\n"
		"  linecost diff base.json new.json --fail-over 2%\n"
		"  linecost diff base.json new.json --format markdown -o summary.md",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_TOP,
	.entries =
		(const GOptionEntry[]){
			{ "fail-over", 0, 0, G_OPTION_ARG_FILENAME, &fail_over,
			  "Fail if the total, or one function, grows by more of the total", "P%" },
			{ "metric", 0, 0, G_OPTION_ARG_FILENAME, &metric_name,
			  "Compare instructions, runs or time", "NAME" },
			G_OPTION_ENTRY_NULL,
		},
	.least_arguments = 2,
	.most_arguments = 2,
	.trouble = EXIT_TROUBLE,
	.run = diff,
};
