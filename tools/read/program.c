/* Builds a profile from a program, its recordings, its notes and its debug information. */
#include "tools/read/program.h"

#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/base/progress.h"
#include "tools/base/text.h"
#include "tools/profile/charge.h"
#include "tools/profile/finish.h"
#include "tools/read/caveats.h"
#include "tools/read/gcov_counts.h"
#include "tools/read/headers.h"
#include "tools/read/instructions.h"
#include "tools/read/own_counts.h"
#include "tools/read/samples.h"
#include "tools/read/store.h"
#include "tools/read/variation.h"

#include <string.h>

static bool is_build(const struct binary *binary, const struct recording_id *id)
{
	return binary && memcmp(&binary->id, id, sizeof(*id)) == 0;
}

static struct binary *open_library(const struct reading *reading,
				   const struct recording_module *recorded)
{
	g_autofree char *path = *recorded->path == '/' ? locator_find(&reading->locator, nullptr,
								      recorded->path, nullptr) :
							 nullptr;
	g_autoptr(Binary) binary = path ? binary_open(path, nullptr) : nullptr;

	return is_build(binary, &recorded->id) ? g_steal_pointer(&binary) : nullptr;
}

static void add_modules(struct reading *reading, struct binary *program)
{
	g_autoptr(GPtrArray) recorded = pile_records(&reading->pile->arena, RECORD_MODULE);
	struct module *main = reading_add_module(reading, program->name, program);

	main->is_user = true;
	EACH(recording_module, record, recorded) {
		struct module *module =
			is_build(program, &record->id) ?
				main :
				reading_add_module(reading, files_base_name(record->path),
						   open_library(reading, record));

		module->number = record->number;
		g_hash_table_insert(reading->module_at, GUINT_TO_POINTER(record->number), module);
	}
}

/* The recordings that hold one whole run each. */
struct singles {
	GPtrArray *stored;
	uint64_t counts_hash;
	bool differ;
};

static bool load_file(struct pile *pile, struct stored *stored, struct profile *profile,
		      struct singles *singles, GError **error)
{
	struct recording_header before =
		pile->arena.header ? *pile->arena.header : (struct recording_header){};
	uint64_t counts_hash = pile->counts_hash;
	const struct recording_header *sum;

	if (!store_read(stored, pile, error))
		return false;
	sum = pile->arena.header;
	if (!sum || sum->runs != before.runs + 1 || sum->starts != before.starts + 1)
		return true;
	counts_hash = pile->counts_hash - counts_hash;
	singles->differ |= singles->stored->len && counts_hash != singles->counts_hash;
	singles->counts_hash = counts_hash;
	profile_add_count(profile, &profile->run_cpu_ns, singles->stored->len,
			  sum->cpu_ns - before.cpu_ns);
	g_ptr_array_add(singles->stored, stored);
	return true;
}

static GPtrArray *list_recordings(const struct binary *program, const struct single_run *run)
{
	GPtrArray *list;

	if (!run || !run->stored)
		return run ? store_list_folder(run->folder, program) : store_list(program);
	list = g_ptr_array_new();
	g_ptr_array_add(list, (void *)run->stored);
	return list;
}

static bool refuse_no_runs(const char *path, const struct binary *program, unsigned other_runs,
			   GError **error)
{
	g_autoptr(GPtrArray) gcda_paths = binary_gcda_paths(program);

	if (binary_is_library(program))
		return fail(error,
			    "%s is a library, and has no runs of its own; name the program that "
			    "loads it",
			    path);
	if (other_runs)
		return fail(
			error,
			"%s has no runs of this build yet, only %u of another build; run it again",
			path, other_runs);
	if (program->has_runtime || gcda_paths->len)
		return fail(error,
			    "%s has no recorded runs yet; run it first, or use `linecost run %s`",
			    path, path);
	return fail(error,
		    "%s has no runs, as it is not built to record any; use `linecost run %s`, or "
		    "build it with -fprofile-arcs -ftest-coverage -llinecost",
		    path, path);
}

static void *resolve_sites(void *reading)
{
	samples_resolve_sites(reading);
	return nullptr;
}

static bool read_modules(struct reading *reading, const struct single_run *run, GError **error)
{
	GThread *resolver;
	bool done = true;

	progress_step("reading counts", 0, 0);
	samples_list_sites(reading);
	resolver = g_thread_try_new("debug", resolve_sites, reading, nullptr);
	EACH(module, module, reading->modules)
		if (module->is_user && done)
			done = own_read_counts(reading, module, error) &&
			       gcov_read_counts(reading, module, run ? run->gcda_before : nullptr,
						error);
	progress_step("reading debug information", 0, 0);
	if (resolver)
		g_thread_join(resolver);
	else
		samples_resolve_sites(reading);
	EACH(module, module, reading->modules)
		if (done)
			instructions_charge(reading, module);
	if (done)
		samples_add_stacks(reading);
	return done;
}

static bool fill(struct reading *reading, const char *path, const struct single_run *run,
		 unsigned other_runs, GError **error)
{
	const struct recording_header *header = reading->pile->arena.header;
	const struct module *main = reading->modules->pdata[0];
	struct profile *profile = reading->profile;

	profile->program = profile_string(profile, main->name);
	if (!header && main->binary->has_runtime && !run)
		return refuse_no_runs(path, main->binary, other_runs, error);
	if (!read_modules(reading, run, error))
		return false;
	if (!header && !main->has_counts)
		return run && !binary_is_library(main->binary) ?
			       fail(error,
				    "%s recorded nothing: the runtime cannot be preloaded into a "
				    "static or set-id program; link it with -llinecost",
				    path) :
			       refuse_no_runs(path, main->binary, other_runs, error);
	if (header || run)
		profile->runs = run ? 1 : MAX(header->runs, 1);
	/* With --wall, the kernel's figure includes our own watching. */
	if (header && run && !profile->waits_sampled)
		profile->totals.cpu_ns = MAX(profile->totals.cpu_ns, run->cpu_ns);
	caveats_add(reading);
	if (other_runs)
		profile_hint(
			profile,
			"Left out %u run%s of other builds; `linecost reset` forgets all runs.",
			other_runs, text_plural(other_runs));
	return true;
}

struct profile *program_read(const char *path, const struct read_options *options,
			     const struct single_run *run, GError **error)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_free);
	g_autoptr(GHashTable) module_at = g_hash_table_new(nullptr, nullptr);
	g_autoptr(Binary) program = binary_open(path, error);
	g_autoptr(Profile) profile = profile_new();
	g_auto(Pile) pile;
	struct reading reading = { profile, &options->border, &pile, { 0 }, modules, 0, module_at };
	g_autoptr(GPtrArray) list = program ? list_recordings(program, run) : nullptr,
			     single_runs = g_ptr_array_new();
	struct singles singles = { .stored = single_runs };
	unsigned other_runs = 0;
	bool filled;

	pile_init(&pile);
	if (!program)
		return nullptr;
	EACH(stored, stored, list) {
		if (!stored->this_build && !run)
			other_runs += stored->runs;
		else if (!load_file(&pile, stored, profile, &singles, error))
			return nullptr;
	}
	/* A program that starts itself spreads one run over several files. */
	if (pile.arena.header && (run || pile.arena.header->runs != pile.arena.header->starts)) {
		singles.differ = false;
		profile->run_cpu_ns = (struct counts){};
	}
	locator_init(&reading.locator, program->path, options->root);
	add_modules(&reading, g_steal_pointer(&program));
	filled = fill(&reading, path, run, other_runs, error);
	if (filled)
		profile_charge(profile, &options->border);
	if (filled && options->with_variation && !(run && run->stored))
		headers_add(&reading);
	locator_clear(&reading.locator);
	if (!filled)
		return nullptr;
	profile_finish(profile, &options->border, options->root);
	profile_check_sources(profile);
	if (options->with_variation && singles.differ)
		variation_measure(profile, path, options, single_runs);
	return g_steal_pointer(&profile);
}
