/* Derives what each line and function cost from the profile's stacks. */
#include "tools/profile/charge.h"

#include "tools/profile/names.h"

struct stack *stack_charged(struct stack *stack)
{
	while (stack && !stack->function->is_user)
		stack = stack->caller;
	return stack;
}

static void reset(struct figures *figures, bool timed, const struct profile *profile)
{
	figures->cost_ns = figures->total_ns = timed && profile->sampled ? 0 : UNKNOWN;
	figures->wait_ns = timed && profile->waits_sampled ? 0 : UNKNOWN;
	figures->samples = 0;
}

/* Returns the line of each of the user's frames, by the stack's index. */
static struct line **prepare(struct profile *profile)
{
	struct line **lines = g_new0(struct line *, profile->stacks->len + 1);

	EACH(stack, stack, profile->stacks) {
		if (!stack->function->is_user || !stack->line)
			continue;
		lines[stack->index] = profile_line(profile, stack->file, stack->line);
		stack->file->timed = true;
		if (!lines[stack->index]->function)
			lines[stack->index]->function = stack->function;
	}
	EACH(file, file, profile->all_files) {
		EACH(line, line, file->lines) {
			reset(&line->figures, file->timed, profile);
			line->callee = nullptr;
			line->callee_ns = 0;
		}
	}
	EACH(function, function, profile->all_functions)
		reset(&function->figures, true, profile);
	return lines;
}

struct charging {
	struct profile *profile;
	struct line **lines;
	GHashTable *last_tally; /* that was added to each total */
	GHashTable *callees;	/* for each line, a table from a name to its time */
};

static void add_total(struct charging *charging, struct figures *figures, const struct tally *tally)
{
	if (g_hash_table_lookup(charging->last_tally, figures) == tally)
		return;
	g_hash_table_insert(charging->last_tally, figures, (void *)tally);
	figures->total_ns = known_sum(figures->total_ns, tally->ns);
}

static void add_own(struct figures *figures, const struct tally *tally)
{
	if (tally->kind == TIME_WAIT) {
		figures->wait_ns = known_sum(figures->wait_ns, tally->ns);
		return;
	}
	figures->cost_ns = known_sum(figures->cost_ns, tally->ns);
	figures->samples += tally->samples;
}

/* What the user's line called to spend this time, or null if it spent it itself. */
static const char *name_callee(struct profile *profile, const struct tally *tally,
			       const struct stack *charged)
{
	const struct stack *callee = tally->stack;
	g_autofree char *name = nullptr;

	if (callee == charged)
		return tally->kind == TIME_KERNEL ? profile_string(profile, "kernel") : nullptr;
	while (callee->caller != charged)
		callee = callee->caller;
	name = names_shorten(callee->function->name);
	return profile_string(profile, name);
}

static void add_callee(struct charging *charging, struct line *line, const char *name, uint64_t ns)
{
	GHashTable *times = g_hash_table_lookup(charging->callees, line);

	if (!times) {
		times = g_hash_table_new(nullptr, nullptr);
		g_hash_table_insert(charging->callees, line, times);
	}
	ns += GPOINTER_TO_SIZE(g_hash_table_lookup(times, name));
	g_hash_table_insert(times, (char *)name, GSIZE_TO_POINTER(ns));
	if (ns > line->callee_ns || (ns == line->callee_ns && g_strcmp0(name, line->callee) < 0)) {
		line->callee = name;
		line->callee_ns = ns;
	}
}

static void charge_tally(struct charging *charging, const struct tally *tally)
{
	struct totals *totals = &charging->profile->totals;
	struct stack *charged = stack_charged(tally->stack);
	struct line *line = charged ? charging->lines[charged->index] : nullptr;
	const char *callee;

	if (charged)
		add_own(&charged->function->figures, tally);
	if (line)
		add_own(&line->figures, tally);
	if (tally->kind == TIME_WAIT) {
		totals->wait_ns = known_sum(totals->wait_ns, tally->ns);
		return;
	}
	totals->samples += tally->samples;
	for (struct stack *at = charged; at; at = stack_charged(at->caller)) {
		add_total(charging, &at->function->figures, tally);
		if (charging->lines[at->index])
			add_total(charging, &charging->lines[at->index]->figures, tally);
	}
	if (!line)
		return;
	callee = name_callee(charging->profile, tally, charged);
	if (callee)
		add_callee(charging, line, callee, tally->ns);
	*(tally->kind == TIME_KERNEL ? &totals->kernel_ns :
	  callee		     ? &totals->library_ns :
				       &totals->user_ns) += tally->ns;
}

void profile_charge(struct profile *profile, const struct border *border)
{
	struct totals *totals = &profile->totals;
	g_autoptr(GHashTable) last_tally = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GHashTable) callees = g_hash_table_new_full(nullptr, nullptr, nullptr,
							      (GDestroyNotify)g_hash_table_unref);
	g_autofree struct line **lines = nullptr;
	uint64_t charged_ns;

	border_draw(border, profile);
	lines = prepare(profile);
	if (totals->cpu_ns == UNKNOWN)
		return;
	totals->user_ns = totals->library_ns = totals->kernel_ns = totals->samples = 0;
	totals->wait_ns = profile->waits_sampled ? 0 : UNKNOWN;
	EACH(tally, tally, profile->tallies)
		charge_tally(&(struct charging){ profile, lines, last_tally, callees }, tally);
	charged_ns = totals->user_ns + totals->library_ns + totals->kernel_ns;
	totals->cpu_ns = MAX(totals->cpu_ns, charged_ns);
	totals->unattributed_ns = totals->cpu_ns - charged_ns;
	if (!profile->sampled)
		totals->user_ns = totals->library_ns = totals->kernel_ns = UNKNOWN;
}
