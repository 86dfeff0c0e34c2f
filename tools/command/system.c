/* linecost system: profiles the whole machine for as long as a command runs. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/command/child.h"
#include "tools/command/command.h"
#include "tools/system/result.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A prime, so that samples do not keep step with the kernel's tick or a program's timers. */
enum { DEFAULT_HZ = 997, MAX_HZ = 100000 };

static char **names, **pids, *by;

static const GOptionEntry entries[] = {
	{ "process", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names, "Only processes of this name",
	  "NAME" },
	{ "pid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &pids, "Only this process", "N" },
	{ "by", 0, 0, G_OPTION_ARG_FILENAME, &by, "Go down to each thread, function or line",
	  "WHAT" },
	G_OPTION_ENTRY_NULL,
};

static bool read_choices(struct window_options *choices, GError **error)
{
	const char *rate = g_getenv("LINECOST_HZ");
	guint64 number = DEFAULT_HZ;

	if (rate && *rate && !g_ascii_string_to_unsigned(rate, 10, 1, MAX_HZ, &number, nullptr))
		return fail(error, "LINECOST_HZ is '%s'; `system` needs a rate from 1 to %d", rate,
			    MAX_HZ);
	choices->period_ns = 1000000000 / number;
	if (by && !system_find_detail(by, &choices->detail))
		return fail(error, "--by takes process, thread, function or line, not '%s'", by);
	for (char **pid = pids; pid && *pid; pid++) {
		if (!g_ascii_string_to_unsigned(*pid, 10, 1, INT32_MAX, &number, nullptr))
			return fail(error,
				    "--pid takes one process's number, not '%s'; repeat it for "
				    "more, or use --process for a name",
				    *pid);
		g_array_append_vals(choices->pids, &(uint32_t){ (uint32_t)number }, 1);
	}
	for (char **name = names; name && *name; name++) {
		g_autofree char *path = *name;

		/* A kernel thread's name may hold a slash, but does not start as a path does. */
		*name = g_strdup(*path == '/' || *path == '.' ? files_base_name(path) : path);
	}
	choices->names = names;
	return true;
}

/* The command gets the limit on open files that we were given, and keeps out of a report that
 * another program is to read from our stdout. */
static GPid start(const char *path, struct options *options, const struct rlimit *files,
		  GError **error)
{
	bool keep_out = options->format && !g_str_equal(options->format, "text") &&
			(!options->output || g_str_equal(options->output, "-"));
	int report_fd = keep_out ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	struct rlimit ours;
	GPid child;

	if (report_fd >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	getrlimit(RLIMIT_NOFILE, &ours);
	setrlimit(RLIMIT_NOFILE, files);
	g_ptr_array_add(options->arguments, nullptr);
	child = child_start(path, (char **)options->arguments->pdata, command_environment, error);
	setrlimit(RLIMIT_NOFILE, &ours);
	if (report_fd >= 0) {
		dup2(report_fd, STDOUT_FILENO);
		close(report_fd);
	}
	return child;
}

static struct profile *record(const char *path, const struct window_options *choices,
			      struct options *options, GError **error)
{
	g_autoptr(Window) window = nullptr;
	struct profile *profile;
	struct rlimit files;
	uint64_t cpu_ns;
	GPid child;
	int status;

	/* Without privileges it takes a descriptor for each thread on each CPU. */
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	window = window_new(choices, error);
	if (!window)
		return nullptr;
	window_open(window);
	child = start(path, options, &files, error);
	status = child ? child_wait(child, &cpu_ns) : 0;
	window_close(window);
	if (!child)
		return nullptr;
	profile = result_read(window, &options->read);
	if (status)
		profile_warn(profile, "The command, %s, ended with status %d.",
			     options_argument(options, 0), status);
	return profile;
}

static int run(struct options *options, GError **error)
{
	g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
	struct window_options choices = { .pids = numbers };
	g_autoptr(Profile) profile = nullptr;
	g_autofree char *path = nullptr;
	int status;

	if (read_choices(&choices, error) && output_check_format(options, error))
		path = child_find(options_argument(options, 0), &status, error);
	if (path)
		profile = record(path, &choices, options, error);
	return profile && output_report(options, STDOUT_FILENO, profile, error) ? EXIT_FINE :
										  EXIT_TROUBLE;
}

const struct command command_system = {
	.name = "system",
	.usage = "-- COMMAND [ARGUMENT...]",
	.summary = "Profile the whole machine, or running programs, while a command runs.",
	.help = "The whole machine takes root, CAP_PERFMON or kernel.perf_event_paranoid=0. Your "
		"own\n"
		"programs, chosen by --pid or --process, take no privileges but for kernel time.\n"
		"\n"
		"Examples:\n"
		"  linecost system -- sleep 30\n"
		"  linecost system --by function -- make -j8\n"
		"  linecost system --process postgres --by line -f json -o db.json -- sleep 30",
	.groups = OPTIONS_OUTPUT | OPTIONS_READ | OPTIONS_TOP | OPTIONS_STOP_AT_FIRST,
	.entries = entries,
	.least_arguments = 1,
	.most_arguments = G_MAXUINT,
	.trouble = EXIT_TROUBLE,
	.run = run,
};
