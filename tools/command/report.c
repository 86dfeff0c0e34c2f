/* linecost report: all runs of a build so far, or a saved profile. */
#include "tools/base/files.h"
#include "tools/command/command.h"
#include "tools/profile/finish.h"
#include "tools/read/json.h"

#include <unistd.h>

struct profile *command_read(const char *path, const struct options *options, GError **error)
{
	g_autofree char *found = command_find_program(path);
	g_autoptr(GBytes) bytes = files_read(found, error);
	struct profile *profile;

	if (!bytes)
		return nullptr;
	if (!json_is_likely(bytes))
		return program_read(found, &options->read, nullptr, error);
	profile = json_read(bytes, path, &options->read, error);
	if (profile)
		profile_check_sources(profile);
	return profile;
}

char *command_find_program(const char *name)
{
	char *in_path =
		g_file_test(name, G_FILE_TEST_EXISTS) ? nullptr : g_find_program_in_path(name);

	return in_path ? in_path : g_strdup(name);
}

static int report(struct options *options, GError **error)
{
	/* Left to the end of the process, as freeing it is a twentieth of a large report. */
	static struct profile *profile;

	options->read.with_variation = g_strcmp0(options->format, "json") == 0;
	if (output_check_format(options, error))
		profile = command_read(options_argument(options, 0), options, error);
	return profile && output_report(options, STDOUT_FILENO, profile, error) ? EXIT_FINE :
										  EXIT_TROUBLE;
}

const struct command command_report = {
	.name = "report",
	.usage = "PROGRAM",
	.summary = "Report on all runs of this build so far, or on a saved JSON profile.",
	.help = "Formats: text, listing, json, html, gprof, lcov, cobertura, callgrind, folded.\n"
		"\n"
		"Examples:\n"
		"  linecost ./prog --sort per-run --top 30\n"
		"  linecost ./prog --by tree\n"
		"  linecost ./prog --exclude xmalloc --exclude third_party\n"
		"  linecost ./prog --format json -o profile.json",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_VIEW,
	.least_arguments = 1,
	.most_arguments = 1,
	.trouble = EXIT_TROUBLE,
	.run = report,
};
