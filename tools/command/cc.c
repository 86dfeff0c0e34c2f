/* linecost cc: compiles and links with counters and the runtime. */
#include "instrument/cc/wrapper.h"
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/command/command.h"
#include "tools/read/gcov_files.h"

#include <string.h>

static char *count;
static gboolean show_annotated;

static struct graph *read_gcno(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = files_read(path, error);
	g_auto(Gcno) notes = {};

	return bytes && gcno_read(&notes, bytes, path, error) ? g_steal_pointer(&notes.graph) :
								nullptr;
}

static int cc(struct options *options, GError **error)
{
	static const char *const modes[] = { [COUNT_LINES] = "lines",
					     [COUNT_EVERY_BLOCK] = "every-block",
					     [COUNT_INSTRUCTIONS] = "instructions" };
	g_autofree char *folder = files_installed("lib");
	struct wrapper_settings settings = { COUNT_LINES, show_annotated, folder, say, read_gcno };
	int status;

	while (count && strcmp(count, modes[settings.mode]) != 0) {
		if (++settings.mode == G_N_ELEMENTS(modes)) {
			fail(error, "--count takes lines, instructions or every-block, not '%s'",
			     count);
			return EXIT_TROUBLE;
		}
	}
	g_ptr_array_add(options->arguments, nullptr);
	status = wrapper_run(&settings, (char **)options->arguments->pdata, error);
	return *error ? EXIT_TROUBLE : status;
}

const struct command command_cc = {
	.name = "cc",
	.usage = "COMPILER [ARGUMENT...]",
	.summary = "Compile and link with counters and the runtime.",
	.help = "It takes the compiler's place in any build, and adds -g. C gets linecost's own "
		"line\n"
		"counters, and C++ and Fortran gcov's, made per thread. Link through it too.\n"
		"\n"
		"Examples:\n"
		"  linecost cc gcc -O2 *.c -o prog\n"
		"  make CC=\"linecost cc gcc\" CXX=\"linecost cc g++\"\n"
		"  make CC=\"linecost cc --count=instructions clang\"",
	.groups = OPTIONS_STOP_AT_FIRST,
	.entries =
		(const GOptionEntry[]){
			{ "count", 0, 0, G_OPTION_ARG_FILENAME, &count,
			  "lines (the default), instructions, or every-block (lines, the slow and "
			  "simple way)",
			  "WHAT" },
			{ "show-annotated", 0, 0, G_OPTION_ARG_NONE, &show_annotated,
			  "Print what the compiler would get, and stop", nullptr },
			G_OPTION_ENTRY_NULL,
		},
	.least_arguments = 1,
	.most_arguments = G_MAXUINT,
	.trouble = EXIT_TROUBLE,
	.run = cc,
};
