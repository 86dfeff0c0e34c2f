/* lcov's tracefile, as geninfo(1) describes it. */
#include "tools/base/text.h"
#include "tools/view/view.h"
#include "tools/profile/coverage.h"
#include "tools/base/figure.h"

static void add_number(GString *out, const char *before, uint64_t number)
{
	figure_append(g_string_append(out, before), number);
}

static void add_name(GString *out, char before, const char *name)
{
	text_append_one_line(g_string_append_c(out, before), name, "");
	g_string_append_c(out, '\n');
}

static void add_ratio(GString *out, const char *prefix, struct ratio ratio)
{
	g_string_append_printf(out, "%sF:%" G_GUINT64_FORMAT "\n%sH:%" G_GUINT64_FORMAT "\n",
			       prefix, ratio.all, prefix, ratio.ran);
}

static void add_functions(GString *out, const struct file *file)
{
	for (int counts = 0; counts < 2; counts++) {
		EACH(function, function, file->functions) {
			if (function->figures.runs == UNKNOWN)
				continue;
			add_number(out, counts ? "FNDA:" : "FN:",
				   counts ? function->figures.runs : function->line);
			add_name(out, ',', function->symbol);
		}
	}
}

static void add_branches(GString *out, const struct line *line)
{
	for (uint32_t i = 0; i < line->branches.length; i++) {
		add_number(out, "BRDA:", line->number);
		add_number(out, ",0,", i);
		if (line->figures.runs || line->branches.values[i])
			add_number(out, ",", line->branches.values[i]);
		else
			g_string_append(out,
					",-"); /* never reached, so neither taken nor passed by */
		g_string_append_c(out, '\n');
	}
}

void view_lcov(GString *out, struct profile *profile, const struct view_options *)
{
	EACH(file, file, profile->files) {
		struct coverage coverage = {};

		coverage_add(&coverage, file);
		if (!coverage.lines.all)
			continue;
		add_name(g_string_append(out, "TN:\nSF"), ':', file->path);
		add_functions(out, file);
		add_ratio(out, "FN", coverage.functions);
		EACH(line, line, file->lines)
			add_branches(out, line);
		add_ratio(out, "BR", coverage.branches);
		EACH(line, line, file->lines) {
			if (line->figures.runs == UNKNOWN)
				continue;
			add_number(out, "DA:", line->number);
			add_number(out, ",", line->figures.runs);
			g_string_append_c(out, '\n');
		}
		add_ratio(out, "L", coverage.lines);
		g_string_append(out, "end_of_record\n");
	}
}
