/* The options that commands share. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/command/command.h"

#include <string.h>

enum { DEFAULT_TOP = 15, DEFAULT_FUNCTIONS = 3 };

static gboolean take_border(const char *option, const char *value, void *data, GError **)
{
	border_add(&((struct options *)data)->read.border, value, strcmp(option, "--include") == 0);
	return true;
}

static gboolean take_root(const char *option, const char *value, void *data, GError **error)
{
	struct options *options = data;

	if (!g_file_test(value, G_FILE_TEST_IS_DIR))
		return fail(error, "%s %s is not a folder", option, value);
	g_free(options->read.root);
	options->read.root = files_canonical(value);
	return true;
}

static gboolean take_sort(const char *option, const char *value, void *data, GError **error)
{
	static const char *const names[] = { [SORT_COST] = "cost",
					     [SORT_TOTAL] = "total",
					     [SORT_RUNS] = "runs",
					     [SORT_PER_RUN] = "per-run",
					     [SORT_INSTRUCTIONS] = "instructions",
					     [SORT_WAIT] = "wait" };
	g_autoptr(GString) known = g_string_new(nullptr);

	for (enum sort_key key = SORT_COST; key < G_N_ELEMENTS(names); key++) {
		if (strcmp(value, names[key]) == 0) {
			((struct options *)data)->view.sort = key;
			return true;
		}
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", names[key]);
	}
	return fail(error, "%s takes one of %s, not '%s'", option, known->str, value);
}

static gboolean take_by(const char *option, const char *value, void *data, GError **error)
{
	g_autofree char *known = g_strjoinv(", ", (char **)breakdown_names);

	for (enum breakdown by = BY_LINE; breakdown_names[by]; by++) {
		if (strcmp(value, breakdown_names[by]) == 0) {
			((struct options *)data)->view.by = by;
			return true;
		}
	}
	return fail(error, "%s takes one of %s, not '%s'", option, known, value);
}

/* Values are taken as file names, so that GLib passes their bytes on whatever the locale. */
#define CALLBACK(function) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (void *)(function)

static void add_shared_entries(GOptionGroup *group, struct options *options,
			       enum option_group wanted)
{
	struct view_options *view = &options->view;
	const GOptionEntry output[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &options->format, "Write this format",
		  "NAME" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Write to this file",
		  "PATH" },
		G_OPTION_ENTRY_NULL,
	};
	const GOptionEntry read[] = {
		{ "include", 0, CALLBACK(take_border),
		  "Count these files, functions or libraries as yours", "GLOB" },
		{ "exclude", 0, CALLBACK(take_border), "Charge these to their callers instead",
		  "GLOB" },
		{ "root", 0, CALLBACK(take_root),
		  "Where the sources are; paths are shown from here", "DIR" },
		G_OPTION_ENTRY_NULL,
	};
	const GOptionEntry top[] = {
		{ "top", 'n', 0, G_OPTION_ARG_INT, &view->top, "Rank N lines (15; 0 for all)",
		  "N" },
		G_OPTION_ENTRY_NULL,
	};
	const GOptionEntry shown[] = {
		{ "by", 0, CALLBACK(take_by),
		  "A row for each line, function, thread, process or library; or a tree of calls",
		  "WHAT" },
		{ "sort", 's', CALLBACK(take_sort),
		  "Rank by cost, total, runs, per-run, instructions or wait", "KEY" },
		{ "functions", 0, 0, G_OPTION_ARG_INT, &view->functions, "Annotate N functions (3)",
		  "N" },
		{ "blocks", 0, 0, G_OPTION_ARG_NONE, &view->blocks, "Show basic blocks' counts",
		  nullptr },
		{ "branches", 0, 0, G_OPTION_ARG_NONE, &view->branches, "Show branches' counts",
		  nullptr },
		{ "calls", 0, 0, G_OPTION_ARG_NONE, &view->calls,
		  "Show how often each line called each function", nullptr },
		{ "with-source", 0, 0, G_OPTION_ARG_NONE, &view->with_source,
		  "Put source text into JSON", nullptr },
		G_OPTION_ENTRY_NULL,
	};

	if (wanted & OPTIONS_OUTPUT)
		g_option_group_add_entries(group, output);
	if (wanted & OPTIONS_READ)
		g_option_group_add_entries(group, read);
	if (wanted & (OPTIONS_VIEW | OPTIONS_TOP))
		g_option_group_add_entries(group, top);
	if (wanted & OPTIONS_VIEW)
		g_option_group_add_entries(group, shown);
}

static bool check(const struct options *options, const struct command *command, GError **error)
{
	if (options->view.top < 0 || options->view.functions < 0)
		return fail(error, "--top and --functions take a number from 0");
	if (options->arguments->len < command->least_arguments)
		return fail(error, "too few arguments for `%s %s`", command->name, command->usage);
	if (options->arguments->len > command->most_arguments)
		return fail(error, "unexpected argument '%s' for `%s %s`",
			    options_argument(options, command->most_arguments), command->name,
			    command->usage);
	return true;
}

bool options_parse(struct options *options, const struct command *command, char **arguments,
		   GError **error)
{
	g_autofree char *name = g_strconcat("linecost ", command->name, nullptr);
	g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
	GOptionGroup *group = g_option_group_new("", "", "", options, nullptr);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) rest = nullptr;
	bool dashes_seen = false;

	*options = (struct options){ .view = { .top = DEFAULT_TOP, .functions = DEFAULT_FUNCTIONS },
				     .arguments = g_ptr_array_new_with_free_func(g_free) };
	g_strv_builder_add(builder, name);
	g_strv_builder_addv(builder, (const char **)arguments);
	rest = g_strv_builder_end(builder);
	g_set_prgname(name);
	if (command->entries)
		g_option_group_add_entries(group, command->entries);
	add_shared_entries(group, options, command->groups);
	g_option_context_set_main_group(context, group);
	g_option_context_set_summary(context, command->summary);
	g_option_context_set_description(context, command->help);
	g_option_context_set_strict_posix(context, (command->groups & OPTIONS_STOP_AT_FIRST) != 0);
	if (!g_option_context_parse_strv(context, &rest, error))
		return false;
	for (char **at = rest + 1; *at; at++) {
		/* GLib may leave the "--" that ended our options. A later one is the program's. */
		if (strcmp(*at, "--") == 0 && !dashes_seen &&
		    (at == rest + 1 || !(command->groups & OPTIONS_STOP_AT_FIRST)))
			dashes_seen = true;
		else
			g_ptr_array_add(options->arguments, g_strdup(*at));
	}
	return check(options, command, error);
}

void options_clear(struct options *options)
{
	border_clear(&options->read.border);
	g_free(options->read.root);
	g_free(options->format);
	g_free(options->output);
	g_ptr_array_unref(options->arguments);
}
