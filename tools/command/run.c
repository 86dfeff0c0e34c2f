/* linecost run: starts the program, and reports on that run alone. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/command/child.h"
#include "tools/command/command.h"
#include "tools/read/gcov_counts.h"
#include "tools/read/store.h"

#include <string.h>
#include <unistd.h>

static gboolean wall;

/* Sanitizers' libraries insist on coming first. */
static char *preload_list(const struct binary *program, const char *runtime)
{
	g_autoptr(GPtrArray) libraries = binary_libraries(program);
	const char *theirs = g_getenv("LD_PRELOAD");
	GString *list = g_string_new(theirs);

	for (unsigned i = 0; i < libraries->len; i++)
		if (g_pattern_match_simple("lib?san.so*", libraries->pdata[i]))
			g_string_append_printf(list, ":%s", (char *)libraries->pdata[i]);
	g_string_append_printf(list, ":%s", runtime);
	return g_string_free(g_string_erase(list, 0, *list->str == ':'), false);
}

static char **environment_for(const struct binary *program, const char *scratch, GError **error)
{
	g_autofree char *runtime = files_installed("lib/liblinecost.so.1"), *list = nullptr;
	g_auto(GStrv) environment = g_strdupv(command_environment);

	if (!program->has_runtime && !program->is_static) {
		if (access(runtime, R_OK) != 0 || strpbrk(runtime, ": ")) {
			fail(error,
			     "cannot preload %s: it is missing, or its path has a blank or a "
			     "colon; install linecost again",
			     runtime);
			return nullptr;
		}
		list = preload_list(program, runtime);
		environment = g_environ_setenv(environment, "LD_PRELOAD", list, true);
	}
	if (wall)
		environment = g_environ_setenv(environment, "LINECOST_WALL", "1", true);
	return g_environ_setenv(g_steal_pointer(&environment), "LINECOST_DIR", scratch, true);
}

static int run_in(const char *scratch, const struct binary *program, const char *path,
		  struct options *options, GError **error)
{
	g_auto(GStrv) environment = environment_for(program, scratch, error);
	g_autoptr(GHashTable) gcda_before = gcov_snapshot(program);
	struct single_run run = { .folder = scratch, .gcda_before = gcda_before };
	g_autoptr(Profile) profile = nullptr;
	GPid child;
	int status;

	if (!environment)
		return EXIT_OWN_FAILURE;
	g_ptr_array_add(options->arguments, nullptr);
	child = child_start(path, (char **)options->arguments->pdata, environment, error);
	if (!child)
		return EXIT_CANNOT_RUN;
	status = child_wait(child, &run.cpu_ns);
	options->read.with_variation = g_strcmp0(options->format, "json") == 0;
	profile = program_read(path, &options->read, &run, error);
	return profile && output_report(options, STDERR_FILENO, profile, error) ? status :
										  EXIT_OWN_FAILURE;
}

static int run(struct options *options, GError **error)
{
	int status = EXIT_OWN_FAILURE;
	g_autofree char *path = nullptr, *scratch = nullptr;
	g_autoptr(Binary) program = nullptr;

	if (output_check_format(options, error))
		path = child_find(options_argument(options, 0), &status, error);
	if (path)
		program = binary_open(path, error);
	if (program)
		scratch = store_new_scratch(program, error);
	if (scratch) {
		status = run_in(scratch, program, path, options, error);
		store_keep_scratch(scratch, program);
	}
	return status;
}

const struct command command_run = {
	.name = "run",
	.usage = "PROGRAM [ARGUMENT...]",
	.summary = "Run a program and report on that run alone.",
	.help = "Options go before the program. The report goes to stderr unless -o is given, and "
		"the\n"
		"exit status is the program's (125 to 127 for linecost's own failures). A program "
		"that\n"
		"is not built for linecost is timed all the same.\n"
		"\n"
		"Examples:\n"
		"  linecost run ./prog input.txt\n"
		"  linecost run --wall ./server\n"
		"  linecost run --format json -o profile.json ./prog input.txt",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_VIEW | OPTIONS_STOP_AT_FIRST,
	.entries =
		(const GOptionEntry[]){
			{ "wall", 0, 0, G_OPTION_ARG_NONE, &wall,
			  "Add the time that threads spend blocked", nullptr },
			G_OPTION_ENTRY_NULL,
		},
	.least_arguments = 1,
	.most_arguments = G_MAXUINT,
	.trouble = EXIT_OWN_FAILURE,
	.run = run,
};
