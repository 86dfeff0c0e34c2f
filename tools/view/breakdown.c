/* Sampled time by thread, process or library, each with the function that took most of it. */
#include "tools/view/breakdown.h"

#include "tools/profile/charge.h"
#include "tools/profile/names.h"
#include "tools/view/annotate.h"
#include "tools/view/calls.h"
#include "tools/base/figure.h"

#include <string.h>

struct group {
	char *name;
	uint64_t ns[TIME_WAIT + 1];
	GHashTable *function_ns;
	const struct function *costliest;
	uint64_t costliest_ns;
};

static void group_free(void *data)
{
	struct group *group = data;

	g_hash_table_unref(group->function_ns);
	g_free(group->name);
	g_free(group);
}

static uint64_t cpu_ns(const struct group *group)
{
	return known_sum(group->ns[TIME_USER], group->ns[TIME_KERNEL]);
}

/* A merged profile has no IDs. */
static char *with_id(const char *name, const char *kind, uint32_t id)
{
	return id ? g_strdup_printf("%s (%s %u)", name, kind, id) : g_strdup(name);
}

static char *group_name(const struct tally *tally, enum breakdown by)
{
	const struct thread *thread = tally->thread;

	if (by == BY_THREAD)
		return with_id(thread->name, "tid", thread->tid);
	if (by == BY_PROCESS)
		return with_id(thread->process, "pid", thread->pid);
	return g_strdup(tally->kind == TIME_KERNEL ? "[kernel]" : tally->stack->function->module);
}

/* For a library, the function through which it was entered, if that was from another. */
static const struct function *function_of(const struct tally *tally, enum breakdown by)
{
	struct stack *charged = stack_charged(tally->stack), *stack = tally->stack;

	if (by != BY_LIBRARY || stack == charged)
		return (charged ? charged : stack)->function;
	while (stack->caller && stack->caller->function->module == stack->function->module &&
	       stack != charged)
		stack = stack->caller;
	return stack->function;
}

static void add_tally(struct group *group, const struct tally *tally, enum breakdown by)
{
	const struct function *function = function_of(tally, by);
	uint64_t ns = GPOINTER_TO_SIZE(g_hash_table_lookup(group->function_ns, function));

	group->ns[tally->kind] = known_sum(group->ns[tally->kind], tally->ns);
	if (tally->kind == TIME_WAIT)
		return;
	ns = known_sum(ns, tally->ns);
	g_hash_table_insert(group->function_ns, (void *)function, GSIZE_TO_POINTER(ns));
	if (ns > group->costliest_ns) {
		group->costliest = function;
		group->costliest_ns = ns;
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = *(void *const *)left, *b = *(void *const *)right;

	return (cpu_ns(a) < cpu_ns(b)) - (cpu_ns(a) > cpu_ns(b)) ?: strcmp(a->name, b->name);
}

static GPtrArray *sum_groups(const struct profile *profile, enum breakdown by)
{
	g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);

	EACH(tally, tally, profile->tallies) {
		g_autofree char *name = group_name(tally, by);
		struct group *group = g_hash_table_lookup(named, name);

		if (!group) {
			group = g_new0(struct group, 1);
			group->name = g_steal_pointer(&name);
			group->function_ns = g_hash_table_new(nullptr, nullptr);
			g_hash_table_insert(named, group->name, group);
			g_ptr_array_add(groups, group);
		}
		add_tally(group, tally, by);
	}
	g_ptr_array_sort(groups, compare_groups);
	return groups;
}

static void cell_time(struct table *table, uint64_t ns)
{
	table_text(table, STYLE_PLAIN, ns ? figure_time((double)ns).text : "");
}

static void add_row(struct table *table, const struct profile *profile, enum breakdown by,
		    const struct group *group)
{
	g_autofree char *function =
		group->costliest ? names_shorten(group->costliest->name) : nullptr;

	cell_share(table, profile, cpu_ns(group));
	table_bar(table, STYLE_WARM,
		  (double)cpu_ns(group) / (double)MAX(known_or_zero(profile->totals.cpu_ns), 1));
	cell_time(table, cpu_ns(group));
	cell_time(table, by == BY_LIBRARY ? 0 : group->ns[TIME_KERNEL]);
	cell_time(table, group->ns[TIME_WAIT]);
	table_text(table, STYLE_PLACE, group->name);
	if (function)
		table_cell(table, STYLE_NOTE, "%s %.0f%%", function,
			   100 * (double)group->costliest_ns / (double)cpu_ns(group));
	table_end_row(table);
}

static void print_groups(GString *out, const struct profile *profile,
			 const struct view_options *options)
{
	g_autoptr(GPtrArray) groups = sum_groups(profile, options->by);
	g_autoptr(Table) table = table_new(options);
	unsigned shown = options->top ? MIN((unsigned)options->top, groups->len) : groups->len;
	g_autofree char *more = g_strdup_printf("[%u more]", groups->len - shown);
	struct group others = { .name = more }, missed = { .name = "[not sampled]" };
	uint64_t all_ns = known_or_zero(profile->totals.cpu_ns), sampled_ns = 0;

	table_column(table, "cost", 0);
	table_column(table, "", COLUMN_LEFT | COLUMN_TIGHT | COLUMN_OPTIONAL);
	table_column(table, "CPU", 0);
	table_column(table, "in kernel", 0);
	table_column(table, "wait", 0);
	table_column(table, breakdown_names[options->by], COLUMN_LEFT | COLUMN_SHRINKS);
	table_column(table, "most in", COLUMN_LEFT | COLUMN_SHRINKS);
	for (unsigned i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		sampled_ns = known_sum(sampled_ns, cpu_ns(group));
		if (i < shown)
			add_row(table, profile, options->by, group);
		for (size_t kind = 0; i >= shown && kind < G_N_ELEMENTS(others.ns); kind++)
			others.ns[kind] = known_sum(others.ns[kind], group->ns[kind]);
	}
	if (shown < groups->len)
		add_row(table, profile, options->by, &others);
	missed.ns[TIME_USER] = all_ns - MIN(sampled_ns, all_ns);
	if (missed.ns[TIME_USER] > all_ns / 1000)
		add_row(table, profile, options->by, &missed);
	table_print(table, out, true);
}

void breakdown_print(GString *out, const struct profile *profile,
		     const struct view_options *options)
{
	if (!profile->tallies->len)
		paragraph(out, options, STYLE_PLAIN,
			  "Nothing to show: --by %s needs samples, and there are none.",
			  breakdown_names[options->by]);
	else if (options->by == BY_TREE)
		calls_print_tree(out, profile, options);
	else
		print_groups(out, profile, options);
}
