/* Callgrind's format, for KCachegrind and callgrind_annotate. Only measured figures are events. */
#include "tools/base/text.h"
#include "tools/profile/call_graph.h"
#include "tools/view/view.h"
#include "tools/profile/coverage.h"
#include "tools/base/figure.h"

enum { EVENT_TIME, EVENT_RUNS, EVENT_INSTRUCTIONS, EVENT_WAIT, EVENTS };

struct writer {
	GString *out;
	bool has[EVENTS];
	uint64_t sums[EVENTS];
	GHashTable *numbers; /* of the names that have been written */
};

/* A name is written once, with a number that then stands for it. */
static void add_name(struct writer *writer, const char *key, const char *name)
{
	char *tagged = g_strconcat(g_str_has_suffix(key, "fn") ? "n" : "l", name, nullptr);
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, tagged));

	g_string_append_printf(writer->out, "%s=(%u)", key,
			       number ? number : g_hash_table_size(writer->numbers) + 1);
	if (!number)
		text_append_one_line(g_string_append_c(writer->out, ' '), name, "");
	g_hash_table_insert(
		writer->numbers, tagged,
		GUINT_TO_POINTER(number ? number : g_hash_table_size(writer->numbers) + 1));
	g_string_append_c(writer->out, '\n');
}

static void add_values(struct writer *writer, const uint64_t values[EVENTS])
{
	for (int event = 0; event < EVENTS; event++)
		if (writer->has[event])
			figure_append(g_string_append_c(writer->out, ' '),
				      known_or_zero(values[event]));
	g_string_append_c(writer->out, '\n');
}

static void add_costs(struct writer *writer, uint32_t number, const uint64_t values[EVENTS])
{
	figure_append(writer->out, number);
	add_values(writer, values);
	for (int event = 0; event < EVENTS; event++)
		writer->sums[event] = known_sum(writer->sums[event], values[event]);
}

static void begin_function(struct writer *writer, const struct file *file, const char *name)
{
	g_string_append_c(writer->out, '\n');
	add_name(writer, "fl", file ? file->path : "???");
	add_name(writer, "fn", name);
}

static void add_file(struct writer *writer, const struct file *file)
{
	const struct line *before = nullptr;

	EACH(line, line, file->lines) {
		const struct figures *figures = &line->figures;

		if (!known_or_zero(figures->cost_ns) && !known_or_zero(figures->runs) &&
		    !known_or_zero(figures->instructions) && !known_or_zero(figures->wait_ns))
			continue;
		if (!before || before->function != line->function)
			begin_function(writer, file,
				       line->function ? line->function->name :
							"[outside functions]");
		add_costs(writer, line->number,
			  (uint64_t[]){ figures->cost_ns, figures->runs, figures->instructions,
					figures->wait_ns });
		before = line;
	}
}

/* Libraries' time is in the lines' own cost already, so only calls to the user's code are given. */
static void add_edge(struct writer *writer, const struct call_edge *edge)
{
	const struct function *caller = edge->caller->function, *callee = edge->callee->function;

	if (!caller->is_user || !callee->is_user)
		return;
	begin_function(writer, caller->file, caller->name);
	EACH(call_site, site, edge->sites) {
		/* Readers take "calls=0" to mean that no call follows, and the format has no
		 * "unknown". */
		uint64_t calls = site->figures.calls == UNKNOWN ? 1 : site->figures.calls;

		if (!calls)
			continue;
		add_name(writer, "cfl", callee->file ? callee->file->path : "???");
		add_name(writer, "cfn", callee->name);
		g_string_append_printf(writer->out, "calls=%zu %u\n%u", calls, callee->line,
				       site->line);
		add_values(writer, (uint64_t[EVENTS]){ [EVENT_TIME] = site->figures.total_ns });
	}
}

/* What no line took, so that the totals are the profile's. */
static void add_rest(struct writer *writer, const struct profile *profile)
{
	const uint64_t totals[EVENTS] = { profile->totals.cpu_ns, 0, profile->totals.instructions,
					  profile->totals.wait_ns };
	uint64_t rest[EVENTS];

	EACH(function, function, profile->functions) {
		if (function->file && function->file->timed)
			continue;
		if (!known_or_zero(function->figures.cost_ns))
			continue;
		begin_function(writer, function->file, function->name);
		add_costs(writer, function->line,
			  (uint64_t[EVENTS]){ [EVENT_TIME] = function->figures.cost_ns });
	}
	for (int event = 0; event < EVENTS; event++)
		rest[event] = known_or_zero(totals[event]) -
			      MIN(writer->sums[event], known_or_zero(totals[event]));
	begin_function(writer, nullptr, "[unattributed]");
	add_costs(writer, 0, rest);
}

void view_callgrind(GString *out, struct profile *profile, const struct view_options *)
{
	static const char *const names[EVENTS] = { "Time_ns", "Runs", "Instructions", "Wait_ns" };
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
	g_autoptr(CallGraph) graph = call_graph_new(profile);
	struct writer writer = {
		out,
		{ profile->totals.cpu_ns != UNKNOWN, coverage_of(profile).lines.all > 0,
		  profile->totals.instructions != UNKNOWN, profile->waits_sampled },
		{ 0 },
		numbers
	};

	g_string_append(out, "# callgrind format\nversion: 1\ncreator: linecost " LINECOST_VERSION
			     "\ncmd: ");
	text_append_one_line(out, profile->program, "");
	g_string_append(out, "\ndesc: Calls: a call that was sampled but not counted is given as "
			     "1\npositions: line\nevents:");
	for (int event = 0; event < EVENTS; event++)
		if (writer.has[event])
			g_string_append_printf(out, " %s", names[event]);
	g_string_append_c(out, '\n');
	EACH(file, file, profile->files)
		add_file(&writer, file);
	EACH(call_edge, edge, graph->edges)
		add_edge(&writer, edge);
	add_rest(&writer, profile);
	g_string_append(out, "\ntotals:");
	add_values(&writer, writer.sums);
}
