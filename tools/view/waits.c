/* Where threads were blocked, and in what. */
#include "tools/view/waits.h"

#include "tools/profile/charge.h"
#include "tools/profile/source.h"
#include "tools/view/rank.h"
#include "tools/view/table.h"
#include "tools/base/figure.h"

#include <string.h>

/* The time under one system call, or under one kind of wait. */
struct sum {
	const char *name, *kind;
	uint64_t cpu_ns, wait_ns;
};

/* All locks wait in futex, so the outermost library function that names one tells which. */
static const char *lock_kind(const struct stack *stack)
{
	static const char *const words[][2] = {
		{ "cond", "condition variable" },
		{ "cnd_", "condition variable" },
		{ "join", "join" },
		{ "mutex", "mutex" },
		{ "mtx_", "mutex" },
		{ "rwlock", "read-write lock" },
		{ "sem_", "semaphore" },
		{ "barrier", "barrier" },
	};
	const char *kind = "lock";

	for (; stack && !stack->function->is_user; stack = stack->caller)
		for (size_t i = G_N_ELEMENTS(words); i--;)
			if (strstr(stack->function->name, words[i][0]))
				kind = words[i][1];
	return kind;
}

static const char *wait_kind(const struct tally *tally)
{
	const char *call = tally->cause ? tally->cause : "";

	if (g_str_has_prefix(call, "futex"))
		return lock_kind(tally->stack);
	if (strstr(call, "sleep") || strstr(call, "sig") || strcmp(call, "pause") == 0 ||
	    strcmp(call, "restart_syscall") == 0)
		return "sleep";
	if (g_str_has_prefix(call, "wait") || g_str_has_prefix(call, "clone") ||
	    strcmp(call, "vfork") == 0)
		return "child process";
	return strcmp(call, "flock") == 0 || strcmp(call, "fcntl") == 0 ||
			       g_str_has_prefix(call, "sem") ?
		       "lock" :
		       "I/O";
}

/* There are few enough causes for a search from the start. */
static struct sum *sum_for(GArray *sums, const char *name, const char *kind)
{
	for (unsigned i = 0; i < sums->len; i++) {
		struct sum *sum = &g_array_index(sums, struct sum, i);

		if (g_strcmp0(sum->name, name) == 0 &&
		    (!kind || !sum->kind || strcmp(sum->kind, kind) == 0)) {
			sum->kind = kind ? kind : sum->kind;
			return sum;
		}
	}
	g_array_append_vals(sums, &(struct sum){ name, kind, 0, 0 }, 1);
	return &g_array_index(sums, struct sum, sums->len - 1);
}

static int compare_sums(const void *left, const void *right)
{
	const struct sum *a = left, *b = right;

	return (a->cpu_ns + a->wait_ns < b->cpu_ns + b->wait_ns) -
	       (a->cpu_ns + a->wait_ns > b->cpu_ns + b->wait_ns);
}

/* For one line, or for the whole program if that is null. The largest comes first. */
static GArray *sum_by_call(const struct profile *profile, const struct line *line)
{
	GArray *sums = g_array_new(false, false, sizeof(struct sum));

	EACH(tally, tally, profile->tallies) {
		const struct stack *charged = line ? stack_charged(tally->stack) : nullptr;
		bool waits = tally->kind == TIME_WAIT;
		struct sum *sum;

		if (!tally->cause || (line && (!waits || !charged || charged->file != line->file ||
					       charged->line != line->number)))
			continue;
		sum = sum_for(sums, tally->cause,
			      waits || g_str_has_prefix(tally->cause, "futex") ? wait_kind(tally) :
										 nullptr);
		*(waits ? &sum->wait_ns : &sum->cpu_ns) += tally->ns;
	}
	g_array_sort(sums, compare_sums);
	return sums;
}

static void print_lines(GString *out, const struct profile *profile,
			const struct view_options *options)
{
	g_autoptr(GPtrArray) lines = rank_lines(profile, SORT_WAIT, options->top);
	g_autoptr(Table) table = table_new(options);

	table_column(table, "wait", 0);
	table_column(table, "", 0);
	table_column(table, "line", COLUMN_LEFT);
	table_column(table, "", COLUMN_LEFT | COLUMN_SHRINKS | COLUMN_OPTIONAL);
	table_column(table, "in", COLUMN_LEFT | COLUMN_SHRINKS);
	EACH(line, line, lines) {
		g_autofree char *text = source_text(line->file, line->number);
		g_autoptr(GArray) sums = sum_by_call(profile, line);
		const struct sum *most = sums->len ? &g_array_index(sums, struct sum, 0) : nullptr;

		table_text(table, STYLE_PLAIN, figure_time((double)line->figures.wait_ns).text);
		table_text(
			table, STYLE_WARM,
			figure_share((double)line->figures.wait_ns, (double)profile->totals.wait_ns)
				.text);
		table_cell(table, STYLE_PLACE, "%s:%u", line->file->name, line->number);
		table_text(table, STYLE_PLAIN, text ? g_strstrip(text) : "");
		if (most)
			table_cell(table, STYLE_NOTE, "%s (%s)", most->kind, most->name);
		table_end_row(table);
	}
	table_print(table, out, true);
}

static void print_calls(GString *out, GArray *sums, const struct view_options *options)
{
	g_autoptr(Table) table = table_new(options);

	table_column(table, "system call", COLUMN_LEFT);
	table_column(table, "CPU", 0);
	table_column(table, "blocked", 0);
	table_column(table, "kind of wait", COLUMN_LEFT);
	for (unsigned i = 0; i < sums->len && (!options->top || i < (unsigned)options->top); i++) {
		const struct sum *sum = &g_array_index(sums, struct sum, i);

		table_text(table, STYLE_PLACE, sum->name);
		table_text(table, STYLE_PLAIN,
			   sum->cpu_ns ? figure_time((double)sum->cpu_ns).text : "");
		table_text(table, STYLE_PLAIN,
			   sum->wait_ns ? figure_time((double)sum->wait_ns).text : "");
		table_text(table, STYLE_NOTE, sum->wait_ns ? sum->kind : "");
	}
	if (sums->len)
		table_print(table, g_string_append_c(out, '\n'), true);
}

void waits_print(GString *out, const struct profile *profile, const struct view_options *options)
{
	g_autoptr(GArray) calls = profile->waits_sampled ? sum_by_call(profile, nullptr) : nullptr;
	g_autoptr(GArray) kinds = g_array_new(false, false, sizeof(struct sum));
	g_autoptr(GString) shares = g_string_new(nullptr);
	double all_ns = (double)known_or_zero(profile->totals.wait_ns);

	if (!calls)
		return;
	EACH_VALUE(sum, call, calls)
		if (call->wait_ns)
			sum_for(kinds, call->kind, nullptr)->wait_ns += call->wait_ns;
	g_array_sort(kinds, compare_sums);
	for (unsigned i = 0; i < kinds->len; i++)
		g_string_append_printf(
			shares, "%s%s %s", i ? ", " : ": ",
			g_array_index(kinds, struct sum, i).name,
			figure_share((double)g_array_index(kinds, struct sum, i).wait_ns, all_ns)
				.text);
	g_string_append_c(out, '\n');
	if (all_ns > 0)
		paragraph(out, options, STYLE_BOLD, "Threads were blocked for %s in all%s",
			  figure_time(all_ns).text, shares->str);
	else
		paragraph(out, options, STYLE_BOLD, "No sample found a thread blocked.");
	print_lines(out, profile, options);
	print_calls(out, calls, options);
}
