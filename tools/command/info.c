/* linecost info: what a binary holds, and what to do with it next. */
#include "tools/base/text.h"
#include "tools/command/command.h"
#include "tools/read/inspect.h"
#include "tools/system/allowed.h"
#include "tools/view/table.h"

#include <string.h>
#include <unistd.h>

G_GNUC_PRINTF(3, 4)
static void add_row(GString *out, const char *title, const char *format, ...)
{
	g_autofree char *text = nullptr;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_string_append_printf(out, "%-14s", title);
	text_append_printable(out, text, -1);
	g_string_append_c(out, '\n');
}

static bool has_counters(const struct inspection *found)
{
	return found->gcov_units || found->adopted_units || found->source_units ||
	       found->instruction_units;
}

static void add_file(GString *out, const struct binary *binary, const struct inspection *found)
{
	static const char *const debug[] = { [DEBUG_NONE] = "none",
					     [DEBUG_INSIDE] = "yes",
					     [DEBUG_SEPARATE] = "in a separate file" };

	add_row(out, "file", "%s", binary->path);
	add_row(out, "architecture", "x86-64 ELF %s",
		binary_is_library(binary) ? "shared library" :
		binary->is_static	  ? "program, statically linked" :
					    "program, dynamically linked");
	if (found->build_id)
		add_row(out, "build ID", "%s", found->build_id);
	else
		add_row(out, "build ID", "none, so builds are told apart by %s",
			binary->identified == BY_CONTENTS ? "their code and data" :
							    "size and time");
	add_row(out, "debug info", "%s",
		found->debug == DEBUG_NONE && binary_debug_trouble(binary) ? "unreadable" :
									     debug[found->debug]);
	add_row(out, "symbols", "%s", found->has_symbols ? "yes" : "stripped");
}

static void add_counters(GString *out, const struct binary *binary, const struct inspection *found)
{
	const struct {
		unsigned units;
		const char *kind;
	} kinds[] = {
		{ found->gcov_units, "gcov's, for lines and branches" },
		{ found->adopted_units, "gcov's, made per thread by linecost cc" },
		{ found->source_units, "linecost cc's, for lines, branches and calls" },
		{ found->instruction_units, "linecost cc's, for instructions" },
	};
	const char *title = "counters";

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (!kinds[i].units)
			continue;
		add_row(out, title, "%s, in %u file%s", kinds[i].kind, kinds[i].units,
			text_plural(kinds[i].units));
		title = "";
	}
	if (found->notes_unreadable)
		add_row(out, title, "some with notes that are damaged, or from a newer linecost");
	else if (*title)
		add_row(out, title, "none");
	add_row(out, "runtime", "%s", binary->has_runtime ? "linked" : "not linked");
}

static void add_libraries(GString *out, const struct inspection *found)
{
	const char *title = "libraries";

	EACH(needed, needed, found->libraries) {
		add_row(out, title, "%s%s%s%s", needed->name,
			needed->path || needed->missing ? " => " : "",
			needed->missing ? "not found" :
			needed->path	?:
					  "",
			needed->has_runtime ? " (built for linecost)" : "");
		title = "";
	}
	if (*title)
		add_row(out, title, "none");
}

static void add_runs(GString *out, const struct inspection *found)
{
	if (found->runs_folder)
		add_row(out, "runs", "%u of this build and %u of others, in %s", found->runs,
			found->other_runs, found->runs_folder);
	else
		add_row(out, "runs", "none recorded");
	if (found->gcov_units)
		add_row(out, "", "%u of %u .gcda files written", found->gcda_files,
			found->gcov_units);
}

static void add_sampling(GString *out)
{
	g_autoptr(GError) own = nullptr, machine = nullptr;

	if (g_strcmp0(g_getenv("LINECOST_HZ"), "0") == 0)
		add_row(out, "sampling", "off, as LINECOST_HZ is 0");
	else if (!allowed_own_threads(&own))
		add_row(out, "sampling", "CPU timers, at the kernel's tick rate: %s", own->message);
	else
		add_row(out, "sampling", "CPU timers, and perf events for a finer rate");
	add_row(out, "whole machine", "%s",
		allowed_whole_machine(&machine) ? "can be sampled with `linecost system`" :
						  machine->message);
}

/* Returns what stands in the way of any run, or null. */
static char *obstacle(const struct binary *binary, const struct inspection *found)
{
	EACH(needed, needed, found->libraries)
		if (needed->missing)
			return g_strdup_printf("The loader cannot find %s. Add its folder to "
					       "LD_LIBRARY_PATH, or link with -Wl,-rpath,FOLDER.",
					       needed->name);
	if (found->notes_unreadable)
		return g_strdup("Upgrade linecost, or build it again.");
	if (binary_is_library(binary))
		return g_strdup("Use `linecost run` on a program that loads this library.");
	if (binary->is_static && !binary->has_runtime && !found->gcda_files)
		return g_strdup("Link it with -llinecost: the runtime cannot be preloaded into a "
				"static program.");
	return nullptr;
}

static void add_next_step(GString *out, const struct view_options *options, const char *path,
			  const struct binary *binary, const struct inspection *found)
{
	g_autofree char *first = obstacle(binary, found);
	g_autofree char *runnable = g_strconcat(strchr(path, '/') ? "" : "./", path, nullptr);
	g_autofree char *quoted = g_regex_match_simple("^[\\w./+-]+$", runnable, G_REGEX_RAW, 0) ?
					  g_strdup(runnable) :
					  g_shell_quote(runnable);

	g_string_append_c(out, '\n');
	if (first)
		paragraph(out, options, STYLE_BOLD, "Next: %s", first);
	else if (found->runs || (found->gcda_files && !binary->has_runtime))
		paragraph(out, options, STYLE_BOLD, "Next: See the report with `linecost %s`.",
			  quoted);
	else if (binary->has_runtime)
		paragraph(out, options, STYLE_BOLD, "Next: Run it as usual, then `linecost %s`.",
			  quoted);
	else
		paragraph(out, options, STYLE_BOLD, "Next: Time it with `linecost run %s`.",
			  quoted);
	if (found->debug == DEBUG_NONE && binary_debug_trouble(binary))
		paragraph(out, options, STYLE_PLAIN, "Its %s", binary_debug_trouble(binary));
	else if (found->debug == DEBUG_NONE)
		paragraph(out, options, STYLE_PLAIN, "For time per line, compile with -g.");
	if (!has_counters(found) && !found->notes_unreadable)
		paragraph(out, options, STYLE_PLAIN,
			  "For counts, build with CC=\"linecost cc gcc\", or with -fprofile-arcs "
			  "-ftest-coverage -llinecost.");
	else if (!binary->has_runtime)
		paragraph(out, options, STYLE_PLAIN,
			  "For time from every run, link with -llinecost.");
}

static int info(struct options *options, GError **error)
{
	g_autofree char *path = command_find_program(options_argument(options, 0));
	g_autoptr(Binary) binary = binary_open(path, error);
	g_autoptr(GString) out = g_string_new(nullptr);
	g_auto(Inspection) found = {};

	if (!binary)
		return EXIT_TROUBLE;
	inspection_init(&found, binary);
	output_prepare(options, STDOUT_FILENO);
	add_file(out, binary, &found);
	add_counters(out, binary, &found);
	add_libraries(out, &found);
	add_runs(out, &found);
	add_sampling(out);
	add_next_step(out, &options->view, path, binary, &found);
	return output_write(options, STDOUT_FILENO, out, error) ? EXIT_FINE : EXIT_TROUBLE;
}

const struct command command_info = {
	.name = "info",
	.usage = "PROGRAM",
	.summary = "Say what a program or library holds, and what to do next.",
	.help = "Shows its build ID, debug information, counters, libraries and recorded runs, "
		"and\n"
		"which sampling this machine allows. The program is not started.\n"
		"\n"
		"Example:\n"
		"  linecost info ./prog",
	.least_arguments = 1,
	.most_arguments = 1,
	.trouble = EXIT_TROUBLE,
	.run = info,
};
