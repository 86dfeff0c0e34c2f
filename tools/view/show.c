/* One whole annotated file or function, found by what the user calls it. */
#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/profile/call_graph.h"
#include "tools/profile/names.h"
#include "tools/profile/source.h"
#include "tools/view/annotate.h"
#include "tools/view/calls.h"
#include "tools/view/summary.h"

#include <string.h>

/* An exact name or path wins; otherwise whole trailing parts of the path must match. */
static GPtrArray *files_called(const struct profile *profile, const char *name)
{
	g_autofree char *path = files_canonical(name), *suffix = g_strconcat("/", name, nullptr);
	GPtrArray *found = g_ptr_array_new();

	EACH(file, file, profile->files) {
		if (strcmp(file->path, path) == 0 || strcmp(file->name, name) == 0) {
			g_ptr_array_set_size(found, 0);
			g_ptr_array_add(found, file);
			break;
		}
		if (g_str_has_suffix(file->path, suffix))
			g_ptr_array_add(found, file);
	}
	return found;
}

static bool is_called(const struct function *function, const char *name)
{
	g_autofree char *brief = names_shorten(function->name),
			*suffix = g_strconcat("::", name, nullptr);

	return strcmp(function->name, name) == 0 || strcmp(function->symbol, name) == 0 ||
	       strcmp(brief, name) == 0 || g_str_has_suffix(brief, suffix);
}

static void print_function(GString *out, struct profile *profile,
			   const struct view_options *options, const struct function *function,
			   uint32_t marked)
{
	struct excerpt excerpt;

	g_string_append_c(out, '\n');
	annotate_heading(out, profile, options, "", function);
	if (!function->file)
		return;
	excerpt = excerpt_of_function(function);
	excerpt.marked = marked;
	annotate(out, profile, options, &excerpt, true);
}

static bool show_functions(GString *out, struct profile *profile,
			   const struct view_options *options, const char *name)
{
	g_autoptr(CallGraph) graph = call_graph_new(profile);
	bool found = false;

	EACH(function, function, profile->functions) {
		if (is_called(function, name)) {
			print_function(out, profile, options, function, 0);
			calls_print_relatives(out, profile, options, graph, function);
			found = true;
		}
	}
	return found;
}

static void show_place(GString *out, struct profile *profile, const struct view_options *options,
		       struct file *file, uint32_t number)
{
	const struct function *around = nullptr;

	EACH(function, function, file->functions)
		if (number && function->line <= number &&
		    number <= excerpt_of_function(function).last)
			around = function;
	if (around)
		print_function(out, profile, options, around, number);
	else
		annotate_file(out, profile, options, file, number);
}

bool view_show(GString *out, struct profile *profile, const struct view_options *options,
	       const char *what, GError **error)
{
	g_autofree char *name = g_strdup(what);
	char *colon = strrchr(name, ':');
	g_autoptr(GPtrArray) files = nullptr;
	guint64 number = 0;

	if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &number, nullptr))
		*colon = '\0';
	files = files_called(profile, name);
	summary_print(out, profile, options);
	if (files->len > 1)
		return fail(error, "%s could be %s or %s; give more of the path", name,
			    ((struct file *)files->pdata[0])->name,
			    ((struct file *)files->pdata[1])->name);
	if (files->len == 1 && source_of(files->pdata[0]) &&
	    number > source_line_count(source_of(files->pdata[0])))
		return fail(error, "%s has no line %u; take a line from the report", name,
			    (unsigned)number);
	if (files->len == 1)
		show_place(out, profile, options, files->pdata[0], (uint32_t)number);
	else if (!show_functions(out, profile, options, what))
		return fail(error,
			    "%s has no figures for a file or function called %s; take a name from "
			    "the report, or widen it with --include",
			    profile->program, name);
	annotate_footnote(out, options);
	return true;
}
