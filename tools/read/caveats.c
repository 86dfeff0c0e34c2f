/* Tells the user what is missing from a profile or doubtful in it, and what to change. */
#include "tools/read/caveats.h"

#include <string.h>

#define CUT_SHORT \
	(RECORDING_KILLED | RECORDING_INTERRUPTED | RECORDING_HANDLER_LEFT | RECORDING_BUSY_AT_EXIT)

static const struct {
	enum recording_flag flag;
	const char *why;
} doubts[] = {
	{ RECORDING_KILLED,
	  "a process was killed, or ended behind libc's back, so its last moments may be missing. "
	  "Stop it with SIGTERM, and `linecost reset` first." },
	{ RECORDING_INTERRUPTED,
	  "a signal or a sanitizer ended the program in the middle of its code, so the function "
	  "that it hit may be off. Let the program exit." },
	{ RECORDING_HANDLER_LEFT,
	  "a signal handler jumped away or exited, or a thread was cancelled, in the middle of the "
	  "program's code, so the functions that it left may be off. Return from the handler, and "
	  "defer cancellation." },
	{ RECORDING_BUSY_AT_EXIT, "a thread was still running when the program ended, so the "
				  "function that it was in may be off. Join threads before exit." },
	{ RECORDING_UNSEEN_CHILD, "a process was started by _Fork or clone, and what it ran is "
				  "missing. Start it with fork." },
	{ RECORDING_FULL,
	  "the recording ran out of room. Free disk space, or set LINECOST_DIR, and run again." },
};

static bool has_recorded_counts(const struct reading *reading, const struct module *module)
{
	g_autoptr(GPtrArray) units = pile_records(&reading->pile->arena, RECORD_GCOV);

	EACH(recording_gcov, unit, units)
		if (unit->module == module->number)
			return true;
	return g_hash_table_contains(reading->pile->blocks, GUINT_TO_POINTER(module->number));
}

static gboolean is_long_jump(void *, void *name, void *)
{
	return strstr(name, "longjmp") != nullptr;
}

/* Unlike GCC, clang places its counters as if every call returned once. */
static void judge_jumps(struct profile *profile, const struct module *module)
{
	g_autoptr(GHashTable) imports =
		module->counted_by_clang ? binary_imports(module->binary) : nullptr;

	if (imports && g_hash_table_find(imports, is_long_jump, nullptr))
		profile_doubt(profile,
			      "the program calls longjmp, and clang's counters miscount the "
			      "functions that it leaves. Build with GCC for exact counts.");
}

static void judge_module(struct reading *reading, const struct module *module)
{
	struct profile *profile = reading->profile;

	judge_jumps(profile, module);
	if (!module->binary && has_recorded_counts(reading, module))
		profile_warn(profile,
			     "Left out runs of another build of %s, whose time goes to its "
			     "callers. Use `linecost reset`, and run again.",
			     module->name);
	if (!module->is_user || module->has_lines)
		return;
	if (module->binary && binary_debug_trouble(module->binary) && module->debug &&
	    !debug_has_lines(module->debug))
		profile_warn(profile, "%s: its %s", module->name,
			     binary_debug_trouble(module->binary));
	else if (profile->sampled)
		profile_warn(profile,
			     "%s has no debug information, so time is per function. Add -g.",
			     module->name);
}

static void judge_recording(struct reading *reading, uint32_t flags, bool counted)
{
	struct profile *profile = reading->profile;

	for (size_t i = 0; i < G_N_ELEMENTS(doubts) && counted; i++)
		if (flags & doubts[i].flag)
			profile_doubt(profile, doubts[i].why);
	if (g_hash_table_size(reading->pile->units) && flags & CUT_SHORT)
		profile_warn(
			profile,
			"An optimised loop keeps gcov's counters in registers, so one that was cut "
			"short can read as never run. Compile with -fno-tree-loop-im.");
	if (reading->pile->running && counted)
		profile_doubt(profile,
			      "the program is still running. Report again once it has ended.");
	if (flags & RECORDING_FULL && !counted)
		profile_warn(profile, "Some time is unattributed: the recording ran out of room.");
	if (flags & RECORDING_SHORT_STACKS)
		profile_warn(profile, "Totals are too low: there were so many distinct stacks that "
				      "later ones were cut short. Lower LINECOST_HZ.");
	if (flags & RECORDING_UNSEEN_THREADS && profile->sampled)
		profile_warn(profile, "Some threads started out of the runtime's sight, and their "
				      "time is unattributed. Link the main program with "
				      "-llinecost, or use `linecost run`.");
	if (!profile->sampled)
		profile_hint(profile, "No time per line: LINECOST_HZ was 0. Unset it to sample.");
}

void caveats_add(struct reading *reading)
{
	const struct recording_header *header = reading->pile->arena.header;
	bool counted = false;

	EACH(module, module, reading->modules) {
		counted |= module->has_counts;
		judge_module(reading, module);
	}
	if (header)
		judge_recording(reading, header->flags, counted);
	else
		profile_hint(reading->profile, "Counts only: link with -llinecost, or use "
					       "`linecost run`, to see time too.");
	if (!counted)
		profile_hint(reading->profile,
			     "Time only: build with -fprofile-arcs -ftest-coverage -llinecost to "
			     "see how often lines ran.");
}
