/* linecost show: one whole annotated file or function. */
#include "tools/base/fail.h"
#include "tools/command/command.h"

#include <string.h>
#include <unistd.h>

static int show(struct options *options, GError **error)
{
	g_autoptr(GString) text = g_string_new(nullptr);
	g_autoptr(Profile) profile = nullptr;

	if (options->format && strcmp(options->format, "text") != 0)
		fail(error, "show writes text only; use `linecost report` for %s", options->format);
	else if (options->view.by != BY_LINE)
		fail(error, "show annotates lines only; use `linecost report` for --by");
	else if (output_check_format(options, error))
		profile = command_read(options_argument(options, 0), options, error);
	output_prepare(options, STDOUT_FILENO);
	return profile && output_spares_sources(options, profile, error) &&
			       view_show(text, profile, &options->view,
					 options_argument(options, 1), error) &&
			       output_write(options, STDOUT_FILENO, text, error) ?
		       EXIT_FINE :
		       EXIT_TROUBLE;
}

const struct command command_show = {
	.name = "show",
	.usage = "PROGRAM FILE[:LINE]|FUNCTION",
	.summary = "Show one whole annotated file or function.",
	.help = "With a line, shows the function around it.\n"
		"\n"
		"Examples:\n"
		"  linecost show ./prog parser.c --branches\n"
		"  linecost show ./prog parser.c:120\n"
		"  linecost show ./prog next_token",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_VIEW,
	.least_arguments = 2,
	.most_arguments = 2,
	.trouble = EXIT_TROUBLE,
	.run = show,
};
