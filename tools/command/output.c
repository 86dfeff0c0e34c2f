/* Where a command's result goes, and in which format. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/base/progress.h"
#include "tools/command/command.h"
#include "tools/profile/coverage.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ASSUMED_WIDTH = 80 };

/* An empty file would pass for a program in which nothing ran. */
static bool has_runs(const struct profile *profile, GError **error)
{
	return coverage_of(profile).lines.all ||
	       fail(error,
		    "%s has no counts of lines, which this format is made of; build it with "
		    "`linecost cc`",
		    profile->program);
}

static bool has_stacks(const struct profile *profile, GError **error)
{
	return profile->sampled ||
	       fail(error,
		    "%s has no time, which this format is made of; record it with `linecost run`",
		    profile->program);
}

static const struct format {
	const char *name;
	view_function *view; /* null for the listing, which is many files */
	bool shows_warnings;
	bool (*check)(const struct profile *profile, GError **error); /* may be null */
} formats[] = {
	{ "text", view_text, true, nullptr },
	{ "listing", nullptr, false, nullptr },
	{ "json", view_json, false, nullptr },
	{ "gprof", view_gprof, false, nullptr },
	{ "html", view_html, false, nullptr },
	{ "lcov", view_lcov, false, has_runs },
	{ "cobertura", view_cobertura, false, has_runs },
	{ "callgrind", view_callgrind, false, nullptr },
	{ "folded", view_folded, false, has_stacks },
};

void output_prepare(struct options *options, int fd)
{
	const char *no_colour = g_getenv("NO_COLOR");
	struct winsize size = {};

	if (options->output || !isatty(fd))
		return;
	ioctl(fd, TIOCGWINSZ, &size);
	options->view.width = size.ws_col ? size.ws_col : ASSUMED_WIDTH;
	options->view.colour =
		!(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool output_spares_sources(const struct options *options, const struct profile *profile,
			   GError **error)
{
	g_autofree char *path = options->output ? files_canonical(options->output) : nullptr;

	EACH(file, file, profile->all_files)
		if (g_strcmp0(file->path, path) == 0)
			return fail(error,
				    "%s is a source of %s, and -o would overwrite it; choose "
				    "another name",
				    options->output, profile->program);
	return true;
}

bool output_write(const struct options *options, int fd, const GString *text, GError **error)
{
	if (!options->output)
		return files_write_to(fd, "the report", text->str, text->len, error);
	if (strcmp(options->output, "-") == 0)
		return files_write_to(STDOUT_FILENO, "the report", text->str, text->len, error);
	return files_write(options->output, text->str, text->len, error);
}

static const struct format *find_format(const struct options *options, GError **error)
{
	g_autoptr(GString) known = g_string_new(nullptr);

	for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats);
	     format++) {
		if (!options->format || strcmp(options->format, format->name) == 0)
			return format;
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", format->name);
	}
	fail(error, "there is no format '%s'; choose one of %s", options->format, known->str);
	return nullptr;
}

/* A slip such as `-o prog` must not cost the user their program. */
static bool spares_programs(const char *output, GError **error)
{
	g_autoptr(GBytes) bytes = output && g_file_test(output, G_FILE_TEST_IS_REGULAR) ?
					  files_read(output, nullptr) :
					  nullptr;

	return !bytes || !binary_is_elf(bytes) ||
	       fail(error, "%s is a program, and -o would overwrite it; choose another name",
		    output);
}

bool output_check_format(const struct options *options, GError **error)
{
	const struct format *format = find_format(options, error);

	if (format && format->view != view_text && options->view.by != BY_LINE)
		return fail(error, "--by shapes the text report only; leave it out, or --format");
	if (format && !format->view && (!options->output || strcmp(options->output, "-") == 0))
		return fail(error,
			    "the listing is one file for each source; name a folder with -o");
	return format && spares_programs(options->output, error) &&
	       (!format->view || !options->output || strcmp(options->output, "-") == 0 ||
		files_can_write(options->output, error));
}

bool output_report(struct options *options, int fd, struct profile *profile, GError **error)
{
	const struct format *format = find_format(options, error);
	g_autoptr(GString) text = g_string_new(nullptr);

	if (!format || !output_spares_sources(options, profile, error) ||
	    (format->check && !format->check(profile, error)))
		return false;
	output_prepare(options, fd);
	/* Under `run` the report itself may go to stderr, and must stay whole. */
	for (unsigned i = 0; i < profile->warnings->len; i++)
		if (!format->shows_warnings && (options->output || fd != STDERR_FILENO))
			say("%s", (char *)profile->warnings->pdata[i]);
	progress_step("writing the report", 0, 0);
	if (!format->view)
		return view_listing(options->output, profile, &options->view, error);
	if (format->view == view_text && profile->system.window_ns && options->view.by == BY_LINE)
		view_system(text, profile, &options->view);
	else
		format->view(text, profile, &options->view);
	return output_write(options, fd, text, error);
}
