/* Cobertura's XML (coverage-04.dtd): a package for each folder, and a class for each file. */
#include "tools/base/text.h"
#include "tools/view/view.h"
#include "tools/profile/coverage.h"
#include "tools/base/figure.h"

static void add_escaped(GString *out, const char *before, const char *text, const char *after)
{
	g_autofree char *printable = text_printable(text, -1),
			*escaped = g_markup_escape_text(printable, -1);

	g_string_append(g_string_append(g_string_append(out, before), escaped), after);
}

static double rate(struct ratio ratio)
{
	return ratio.all ? (double)ratio.ran / (double)ratio.all : 1;
}

static void add_rates(GString *out, const struct coverage *coverage)
{
	g_string_append_printf(out, " line-rate=\"%.6g\" branch-rate=\"%.6g\" complexity=\"0\"",
			       rate(coverage->lines), rate(coverage->branches));
}

static void add_line(GString *out, const struct line *line)
{
	uint32_t taken = 0, all = line->branches.length;

	for (uint32_t i = 0; i < all; i++)
		taken += line->branches.values[i] > 0;
	figure_append(g_string_append(out, "<line number=\""), line->number);
	figure_append(g_string_append(out, "\" hits=\""), line->figures.runs);
	if (all)
		g_string_append_printf(out,
				       "\" branch=\"true\" condition-coverage=\"%u%% (%u/%u)\"/>\n",
				       (unsigned)(UINT64_C(100) * taken / all), taken, all);
	else
		g_string_append(out, "\" branch=\"false\"/>\n");
}

/* A method has just its first line, with its calls as the hits, so no line counts twice. */
static void add_method(GString *out, const struct function *function)
{
	add_escaped(out, "<method name=\"", function->name, "\" signature=\"\"");
	add_rates(out, &(struct coverage){ .lines = { function->figures.runs > 0, 1 } });
	g_string_append_printf(out,
			       "><lines><line number=\"%u\" hits=\"%" G_GUINT64_FORMAT
			       "\" branch=\"false\"/></lines></method>\n",
			       function->line, function->figures.runs);
}

static void add_class(GString *out, const struct file *file)
{
	struct coverage coverage = {};

	coverage_add(&coverage, file);
	add_escaped(out, "<class name=\"", file->name, "\"");
	add_escaped(out, " filename=\"", file->name, "\"");
	add_rates(out, &coverage);
	g_string_append(out, ">\n<methods>\n");
	EACH(function, function, file->functions)
		if (function->figures.runs != UNKNOWN)
			add_method(out, function);
	g_string_append(out, "</methods>\n<lines>\n");
	EACH(line, line, file->lines)
		if (line->figures.runs != UNKNOWN)
			add_line(out, line);
	g_string_append(out, "</lines>\n</class>\n");
}

static gboolean add_package(void *folder, void *list, void *out)
{
	struct coverage coverage = {};

	EACH(file, file, (GPtrArray *)list)
		coverage_add(&coverage, file);
	add_escaped(out, "<package name=\"", folder, "\"");
	add_rates(out, &coverage);
	g_string_append(out, ">\n<classes>\n");
	EACH(file, file, (GPtrArray *)list)
		add_class(out, file);
	g_string_append(out, "</classes>\n</package>\n");
	return false;
}

void view_cobertura(GString *out, struct profile *profile, const struct view_options *)
{
	g_autoptr(GTree) folders =
		g_tree_new_full((GCompareDataFunc)(void (*)(void))g_strcmp0, nullptr, g_free,
				(GDestroyNotify)g_ptr_array_unref);
	struct coverage all = coverage_of(profile);

	EACH(file, file, profile->files) {
		g_autofree char *folder = g_path_get_dirname(file->name);

		if (file->counted && !g_tree_lookup(folders, folder))
			g_tree_insert(folders, g_strdup(folder), g_ptr_array_new());
		if (file->counted)
			g_ptr_array_add(g_tree_lookup(folders, folder), file);
	}
	add_rates(g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage"),
		  &all);
	g_string_append_printf(out,
			       " lines-covered=\"%zu\" lines-valid=\"%zu\" "
			       "branches-covered=\"%zu\" branches-valid=\"%zu\""
			       " timestamp=\"%" G_GINT64_FORMAT
			       "\" version=\"linecost " LINECOST_VERSION "\">\n",
			       all.lines.ran, all.lines.all, all.branches.ran, all.branches.all,
			       g_get_real_time() / G_USEC_PER_SEC);
	add_escaped(out, "<sources><source>", profile->root, "</source></sources>\n<packages>\n");
	g_tree_foreach(folders, add_package, out);
	g_string_append(out, "</packages>\n</coverage>\n");
}
