/* linecost reset: forgets a program's recorded runs. */
#include "tools/base/fail.h"
#include "tools/base/text.h"
#include "tools/command/command.h"
#include "tools/read/store.h"

static int reset(struct options *options, GError **error)
{
	g_autofree char *path = command_find_program(options_argument(options, 0));
	g_autoptr(Binary) program = binary_open(path, error);
	unsigned runs;

	if (!program || !store_reset(program, &runs, error))
		return EXIT_TROUBLE;
	say("forgot %u run%s of %s", runs, text_plural(runs), path);
	return EXIT_FINE;
}

const struct command command_reset = {
	.name = "reset",
	.usage = "PROGRAM",
	.summary = "Forget the recorded runs of every build of a program.",
	.help = ".gcda files are left as they are.\n"
		"\n"
		"Example:\n"
		"  linecost reset ./prog",
	.least_arguments = 1,
	.most_arguments = 1,
	.trouble = EXIT_TROUBLE,
	.run = reset,
};
