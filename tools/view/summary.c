/* The lines that head a report. */
#include "tools/view/summary.h"

#include "tools/base/text.h"
#include "tools/view/table.h"
#include "tools/profile/coverage.h"
#include "tools/base/figure.h"

#include <string.h>

enum { FEW_SAMPLES = 100 };

static void add_part(GString *text, const char *name, uint64_t ns, uint64_t all_ns)
{
	double percent = 100.0 * (double)known_or_zero(ns) / (double)all_ns;

	if (percent >= 0.5)
		g_string_append_printf(text, "%s%s %.0f%%", text->len ? ", " : "", name, percent);
}

uint64_t summary_time_in_counters(const struct profile *profile)
{
	uint64_t ns = 0;

	EACH(tally, tally, profile->tallies)
		if (!tally->stack->caller &&
		    strcmp(tally->stack->function->name, COUNTERS_FUNCTION) == 0)
			ns = known_sum(ns, tally->ns);
	return MIN(ns, known_or_zero(profile->totals.unattributed_ns));
}

static void print_instructions(GString *out, const struct profile *profile,
			       const struct view_options *options)
{
	uint64_t all = profile->totals.instructions, on_lines = 0;

	if (all == UNKNOWN)
		return;
	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			on_lines = known_sum(on_lines, line->figures.instructions);
	paragraph(out, options, STYLE_PLAIN,
		  "%s instructions, not counting libraries'; %s of them on your lines",
		  figure_exact(all).text, figure_share((double)on_lines, (double)all).text);
}

static void print_time(GString *out, const struct profile *profile,
		       const struct view_options *options)
{
	const struct totals *totals = &profile->totals;
	uint64_t counters_ns = summary_time_in_counters(profile);
	g_autoptr(GString) text = g_string_new(nullptr), parts = g_string_new(nullptr);

	g_string_printf(text, "%s: %s run%s", profile->program, figure_exact(profile->runs).text,
			text_plural(profile->runs));
	if (totals->cpu_ns != UNKNOWN)
		g_string_append_printf(text, ", %s CPU", figure_time((double)totals->cpu_ns).text);
	if (profile->sampled && known_or_zero(totals->cpu_ns) && !profile->system.window_ns) {
		add_part(parts, "your code", totals->user_ns, totals->cpu_ns);
		add_part(parts, "libraries", totals->library_ns, totals->cpu_ns);
		add_part(parts, "kernel", totals->kernel_ns, totals->cpu_ns);
		add_part(parts, "counters", counters_ns, totals->cpu_ns);
		add_part(parts, "unattributed",
			 known_or_zero(totals->unattributed_ns) - counters_ns, totals->cpu_ns);
		g_string_append_printf(text, " (%s)", parts->str);
	}
	if (profile->sampled && totals->samples != UNKNOWN)
		g_string_append_printf(text, ", %s sample%s", figure_exact(totals->samples).text,
				       text_plural(totals->samples));
	paragraph(out, options, STYLE_BOLD, "%s", text->str);
}

/* Neither 0% nor 100% is reached by rounding. */
static void add_ratio(GString *text, struct ratio ratio, const char *what)
{
	double percent = ratio.all ? 100.0 * (double)ratio.ran / (double)ratio.all : 0;

	if (ratio.ran > 0 && ratio.ran < ratio.all)
		percent = CLAMP(percent, 1, 99);
	if (ratio.all)
		g_string_append_printf(text, "%s%s of %s %s (%.0f%%)", text->len ? ", " : "",
				       figure_exact(ratio.ran).text, figure_exact(ratio.all).text,
				       what, percent);
}

void summary_print(GString *out, const struct profile *profile, const struct view_options *options)
{
	struct coverage coverage = coverage_of(profile);
	g_autoptr(GString) text = g_string_new(nullptr);

	print_time(out, profile, options);
	print_instructions(out, profile, options);
	add_ratio(text, coverage.lines, "lines ran");
	add_ratio(text, coverage.branches, "branches");
	add_ratio(text, coverage.functions, "functions");
	if (text->len)
		paragraph(out, options, STYLE_PLAIN, "%s", text->str);
	for (unsigned i = 0; i < profile->warnings->len; i++)
		paragraph(out, options, STYLE_WARM, "! %s", (char *)profile->warnings->pdata[i]);
}

/* The folder of the system header in which most of the time was spent, if that is over half. */
static char *costly_header_folder(const struct profile *profile)
{
	g_autoptr(GHashTable) times =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	uint64_t most_ns = known_or_zero(profile->totals.cpu_ns) / 2;
	char *best = nullptr;

	EACH(tally, tally, profile->tallies) {
		const struct stack *callee = nullptr;
		const char *slash;
		uint64_t ns;
		char *folder;

		for (const struct stack *at = tally->stack; at && !at->function->is_user;
		     at = at->caller)
			callee = at;
		if (!callee || !callee->file || !callee->file->foreign ||
		    tally->kind == TIME_WAIT || !(slash = strrchr(callee->file->path, '/')))
			continue;
		folder = g_strndup(callee->file->path, (size_t)(slash - callee->file->path));
		ns = GPOINTER_TO_SIZE(g_hash_table_lookup(times, folder)) + tally->ns;
		if (ns > most_ns) {
			most_ns = ns;
			g_free(best);
			best = g_strdup(folder);
		}
		g_hash_table_insert(times, folder, GSIZE_TO_POINTER(ns));
	}
	return best;
}

/* gcov counts about every other block, at about a cycle each. */
static bool is_distorted(const struct profile *profile)
{
	double counters_ns = (double)summary_time_in_counters(profile);

	EACH(file, file, profile->files)
		EACH(line, line, file->lines)
			for (uint32_t i = 0;
			     i < line->blocks.length && profile->counted_by & COUNTED_BY_GCOV; i++)
				counters_ns += 0.15 * (double)line->blocks.values[i];
	return profile->sampled && !profile->time_is_plain &&
	       profile->totals.samples >= FEW_SAMPLES &&
	       counters_ns > 0.2 * (double)profile->totals.cpu_ns;
}

void summary_print_hints(GString *out, const struct profile *profile,
			 const struct view_options *options)
{
	g_autofree char *folder = costly_header_folder(profile);
	g_autofree char *quoted = folder ? g_shell_quote(folder) : nullptr;
	bool few = profile->sampled && profile->totals.samples < FEW_SAMPLES;

	bool distorted = is_distorted(profile);

	if (profile->hints->len || few || folder || distorted)
		g_string_append_c(out, '\n');
	if (distorted)
		paragraph(
			out, options, STYLE_FAINT,
			"Counters may slow the busiest lines. For true times, record a plain build "
			"too, and use `linecost merge --time-from PLAIN.json COUNTED.json`.");
	if (few)
		paragraph(out, options, STYLE_FAINT,
			  "Few samples, so costs are rough: give the program more work, or run it "
			  "again.");
	if (folder)
		paragraph(out, options, STYLE_FAINT,
			  "Most time is in code from system headers. To see its lines, add "
			  "--include %s",
			  quoted);
	for (unsigned i = 0; i < profile->hints->len; i++)
		paragraph(out, options, STYLE_FAINT, "%s", (char *)profile->hints->pdata[i]);
}
