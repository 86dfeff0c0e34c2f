/* Counts from gcov's counters. */
#include "tools/read/gcov_counts.h"

#include "tools/base/fail.h"
#include "tools/base/files.h"
#include "tools/base/progress.h"
#include "tools/profile/flow.h"
#include "tools/read/code.h"
#include "tools/read/gcov_files.h"

#include <string.h>
#include <sys/stat.h>

/* One object file, and where its counts are to come from. */
struct unit {
	const char *gcda_path;		 /* as the build has it */
	struct recording_gcov *recorded; /* or else: */
	char *found_gcda;		 /* null if it never ran */
	GBytes *before;			 /* to subtract, or null */
};

struct module_counts {
	struct reading *reading;
	struct module *module;
	size_t counters;
	uint64_t gcda_runs;
	unsigned missing;
	const char *first_missing;
};

/* -fprofile-dir puts the data elsewhere, under its own path with # for each slash. */
static char *find_notes(const struct locator *locator, const char *gcda_path)
{
	g_autofree char *path = g_strdup(gcda_path);
	char *name = (char *)files_base_name(path), *found;

	if (!g_str_has_suffix(path, ".gcda"))
		return nullptr;
	g_strlcpy(path + strlen(path) - strlen("da"), "no", sizeof("no"));
	found = locator_find(locator, nullptr, path, nullptr);
	return found || !strchr(name, '#') ?
		       found :
		       locator_find(locator, nullptr, g_strdelimit(name, "#", '/'), nullptr);
}

static bool add_recorded(struct gcov_counts *counts, const struct gcno *notes,
			 struct recording_gcov *unit, const char *path, GError **error)
{
	const uint64_t *from = gcov_record_counters(unit);

	if (unit->stamp != notes->stamp)
		return fail(error,
			    "%s is from another build than the program; rebuild it and run again",
			    path);
	for (uint32_t i = 0; i < unit->functions; i++) {
		struct recording_gcov_function function = gcov_record_functions(unit)[i];
		uint64_t *to = gcov_counts_of(counts, function.ident, function.counters);

		if (!to)
			return fail(error, "%s is cut short or damaged; rebuild the program", path);
		memcpy(to, from, function.counters * sizeof(*to));
		from += function.counters;
	}
	return true;
}

static bool add_gcda(struct gcov_counts *counts, const struct gcno *notes, const struct unit *unit,
		     GError **error)
{
	g_autoptr(GBytes) bytes = files_read(unit->found_gcda, error);

	if (!bytes || !gcda_add(counts, notes, bytes, 1, unit->found_gcda, error))
		return false;
	/* An older file of another build was overwritten, and then there is nothing to subtract. */
	if (unit->before)
		gcda_add(counts, notes, unit->before, -1, unit->found_gcda, nullptr);
	return true;
}

static int64_t built_ns(const char *gcda_path, const char *notes_path, const struct binary *binary)
{
	g_autofree char *folder = g_path_get_dirname(gcda_path);
	struct stat status = {};

	/* clang's notes name no folder, so this alone shows that the tree has moved. */
	if (!strchr(gcda_path, '#') && !g_file_test(folder, G_FILE_TEST_IS_DIR))
		return BUILT_ELSEWHERE;
	stat(notes_path, &status);
	return MIN(files_modified_ns(&status), binary->modified_ns);
}

static bool read_unit(struct module_counts *all, const struct unit *unit, GError **error)
{
	g_autofree char *path = find_notes(&all->reading->locator, unit->gcda_path),
			*near = nullptr;
	g_autoptr(GBytes) bytes = path ? files_read(path, error) : nullptr;
	g_auto(Gcno) notes = {};
	g_auto(GcovCounts) counts = {};
	struct flow flow;

	if (!path) {
		if (all->missing++ == 0)
			all->first_missing = unit->gcda_path;
		return true;
	}
	if (!bytes || !gcno_read(&notes, bytes, path, error))
		return false;
	g_clear_pointer(&bytes, g_bytes_unref);
	gcov_counts_init(&counts, notes.graph);
	if (unit->recorded ? !add_recorded(&counts, &notes, unit->recorded, path, error) :
			     unit->found_gcda && !add_gcda(&counts, &notes, unit, error))
		return false;
	all->counters += notes.graph->counters;
	all->gcda_runs = MAX(all->gcda_runs, counts.runs);
	near = g_path_get_dirname(path);
	flow_solve(&flow, notes.graph, counts.counters);
	reading_add_flow(all->reading, all->module, &flow, near,
			 built_ns(unit->gcda_path, path, all->module->binary));
	flow_clear(&flow);
	return true;
}

static void unit_clear(void *data)
{
	g_free(((struct unit *)data)->found_gcda);
}

/* Returns how many of the files exist. */
static unsigned list_gcda_units(const struct module_counts *all, GHashTable *snapshot,
				GArray *units)
{
	g_autoptr(GPtrArray) paths = binary_gcda_paths(all->module->binary);
	unsigned found = 0;

	for (unsigned i = 0; i < paths->len; i++) {
		struct unit unit = { .gcda_path = paths->pdata[i] };

		unit.found_gcda =
			locator_find(&all->reading->locator, nullptr, unit.gcda_path, nullptr);
		unit.before = snapshot ? g_hash_table_lookup(snapshot, unit.gcda_path) : nullptr;
		found += unit.found_gcda != nullptr;
		g_array_append_val(units, unit);
	}
	return found;
}

static void list_recorded_units(const struct module_counts *all, GArray *units)
{
	g_autoptr(GPtrArray) records = pile_records(&all->reading->pile->arena, RECORD_GCOV);

	EACH(recording_gcov, record, records) {
		struct unit unit = { .gcda_path = gcov_record_path(record), .recorded = record };

		if (record->module == all->module->number)
			g_array_append_val(units, unit);
	}
}

/* libgcov turns away the objects of another release of GCC, and clang's need --wrap. */
static void judge_unrecorded(const struct module_counts *all, GArray *units)
{
	g_autoptr(GPtrArray) paths = binary_gcda_paths(all->module->binary);
	g_autoptr(GHashTable) recorded = g_hash_table_new(g_str_hash, g_str_equal);

	if (paths->len <= units->len)
		return;
	EACH_VALUE(unit, unit, units)
		g_hash_table_add(recorded, (char *)unit->gcda_path);
	for (unsigned i = 0; i < paths->len; i++) {
		g_autofree char *notes =
			g_hash_table_contains(recorded, paths->pdata[i]) ?
				nullptr :
				find_notes(&all->reading->locator, paths->pdata[i]);

		if (!notes)
			continue;
		profile_warn(all->reading->profile,
			     "No counts for %u of %u object files, whose counters did not reach "
			     "the runtime (that of %s is one). Build all with one release of one "
			     "compiler, or with `linecost cc`.",
			     paths->len - units->len, paths->len, notes);
		return;
	}
}

static void judge_gcda(const struct module_counts *all)
{
	const struct recording_header *header = all->reading->pile->arena.header;
	struct profile *profile = all->reading->profile;

	if (!header) {
		profile->runs = MAX(profile->runs, all->gcda_runs);
	} else if (all->gcda_runs != header->starts) {
		profile->counts_apart = true;
		profile_warn(profile,
			     "The counts of %s come from .gcda files that hold other runs than the "
			     "time does, so time per run is not shown. %s",
			     all->module->name,
			     all->module->counted_by_clang ?
				     "Link with $(pkg-config --libs linecost) to record both." :
				     "Link with -llinecost to record both.");
	}
}

static void judge_threads(const struct module_counts *all)
{
	const struct recording_header *header = all->reading->pile->arena.header;

	/* The optimiser drops and merges counters, so an atomic build shows fewer than it has. */
	if (header && header->flags & (RECORDING_THREADS_MET | RECORDING_UNSEEN_THREADS) &&
	    code_atomic_increments(all->module->binary) * 3 < all->counters)
		profile_doubt(all->reading->profile,
			      "threads ran at the same time, and gcov's counters lose updates "
			      "then. Compile with -fprofile-update=atomic.");
}

bool gcov_read_counts(struct reading *reading, struct module *module, GHashTable *snapshot,
		      GError **error)
{
	g_autoptr(GArray) units = g_array_new(false, false, sizeof(struct unit));
	struct module_counts all = { .reading = reading, .module = module };
	bool recorded;

	g_array_set_clear_func(units, unit_clear);
	list_recorded_units(&all, units);
	recorded = units->len > 0;
	if (!recorded && list_gcda_units(&all, snapshot, units) == 0) {
		if (units->len)
			profile_warn(reading->profile,
				     "No counts for %s: it has written no .gcda file. Let it exit "
				     "normally.",
				     module->name);
		return true;
	}
	for (unsigned i = 0; i < units->len; i++) {
		progress_step("reading counts", i, units->len);
		if (!read_unit(&all, &g_array_index(units, struct unit, i), error))
			return false;
	}
	if (all.missing == units->len && !reading->pile->files)
		return fail(error, "the .gcno file for %s is missing; rebuild with -ftest-coverage",
			    all.first_missing);
	if (all.missing)
		profile_warn(reading->profile,
			     "No counts for %u of %u object files, whose .gcno is missing (that of "
			     "%s is one). Rebuild with -ftest-coverage, or say where the build is "
			     "with --root.",
			     all.missing, units->len, all.first_missing);
	if (recorded)
		judge_unrecorded(&all, units);
	else
		judge_gcda(&all);
	judge_threads(&all);
	return true;
}

GHashTable *gcov_snapshot(const struct binary *program)
{
	g_autoptr(GPtrArray) paths = binary_gcda_paths(program);
	GHashTable *snapshot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						     (GDestroyNotify)g_bytes_unref);

	for (unsigned i = 0; i < paths->len; i++) {
		size_t size_bytes;
		char *contents;

		if (g_file_get_contents(paths->pdata[i], &contents, &size_bytes, nullptr))
			g_hash_table_insert(snapshot, g_strdup(paths->pdata[i]),
					    g_bytes_new_take(contents, size_bytes));
	}
	return snapshot;
}
