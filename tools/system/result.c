/* Turns a closed window into a profile. A stack is the place in user mode, with the functions that
 * were inlined there, and then the kernel's function if the sample fell in one. */
#include "tools/system/result.h"

#include "tools/base/files.h"
#include "tools/profile/charge.h"
#include "tools/profile/finish.h"
#include "tools/read/frames.h"
#include "tools/base/figure.h"

#include <inttypes.h>
#include <sys/stat.h>

/* Smaller shares of the time are not worth a warning. */
static const double NOTABLE = 0.02;

enum { MAX_NAMED_FILES = 5 };

struct converting {
	const struct window *window;
	const struct read_options *options;
	struct reading reading;
	struct frames frames;
	uint64_t samples, unplaced;
	const char *
		gone[MAX_NAMED_FILES + 2]; /* those that are no longer what was run; ends in null */
};

/* A file that was replaced since would give the wrong names. */
static bool is_image(const char *path, const struct image *image)
{
	struct stat status;
	int64_t modified_ns;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != image->inode)
		return false;
	modified_ns = files_modified_ns(&status);
	return modified_ns <= image->seen_ns || modified_ns > g_get_real_time() * 1000;
}

/* While its process lives, /proc leads to a file that is deleted or lies in a container. */
static char *find_file(const struct image *image)
{
	char *paths[] = {
		g_strdup(image->path),
		g_strdup_printf("/proc/%u/root%s", image->pid, image->path),
		g_strdup_printf("/proc/%u/exe", image->pid),
		g_strdup_printf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, image->pid, image->start,
				image->end),
	};
	char *found = nullptr;

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		if (!found && is_image(paths[i], image))
			found = paths[i];
		else
			g_free(paths[i]);
	return found;
}

static uint64_t address_of(const struct module *module, uint64_t offset)
{
	GElf_Phdr segment;

	for (int i = 0; module->binary && gelf_getphdr(module->binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}

static bool is_system_library(const struct image *image, const struct hit *hit)
{
	return image != hit->task->process->program && border_is_system_library(image->path);
}

static void resolve(struct converting *converting, struct module *module, const char *path,
		    const GPtrArray *hits)
{
	EACH(hit, hit, hits) {
		struct site site = { .address = address_of(module, hit->offset) };

		g_array_append_val(module->sites, site);
	}
	g_array_sort(module->sites, sites_compare);
	if (module->binary)
		module_resolve_sites(module, path, converting->reading.border,
				     converting->window->options->detail == DETAIL_LINE);
}

static void add_hit(struct converting *converting, const struct hit *hit, struct stack *stack)
{
	struct profile *profile = converting->reading.profile;
	const struct process *process = hit->task->process;
	struct thread thread = { process->name, hit->task->name, process->pid, hit->task->tid, 0 };
	struct tally tally = { .stack = stack,
			       .thread = profile_thread(profile, &thread),
			       .ns = hit->samples * converting->window->options->period_ns,
			       .samples = hit->samples };

	if (hit->kernel_function) {
		struct stack frame = { .caller = stack,
				       .function = profile_function(profile, "[kernel]", nullptr,
								    hit->kernel_function) };

		frame.function->foreign = true;
		tally.stack = profile_stack(profile, &frame);
	} else if (!stack) {
		tally.stack = frames_push(&converting->frames, nullptr, nullptr, nullptr, nullptr);
		converting->unplaced += hit->samples;
	}
	system_set_part(&tally, hit->part);
	profile_add_tally(profile, &tally);
	converting->samples += hit->samples;
}

static void note_gone(struct converting *converting, const char *name)
{
	unsigned count = g_strv_length((char **)converting->gone);

	if (count <= MAX_NAMED_FILES && !g_strv_contains(converting->gone, name))
		converting->gone[count] = count < MAX_NAMED_FILES ? name : "and more";
}

static void add_image(void *key, void *value, void *data)
{
	struct converting *converting = data;
	const struct image *image = key;
	const GPtrArray *hits = value;
	bool wanted = converting->window->options->detail >= DETAIL_FUNCTION && image->inode;
	g_autofree char *path = wanted ? find_file(image) : nullptr;
	struct module *module =
		reading_add_module(&converting->reading, files_base_name(image->path),
				   path ? binary_open(path, nullptr) : nullptr);

	if (wanted && !path)
		note_gone(converting, module->name);
	module->is_user = !is_system_library(image, hits->pdata[0]);
	resolve(converting, module, path, hits);
	locator_init(&converting->reading.locator, image->path, converting->options->root);
	EACH(hit, hit, hits) {
		const struct site *site =
			sites_from((struct site *)module->sites->data, module->sites->len,
				   address_of(module, hit->offset));

		add_hit(converting, hit,
			frames_push(&converting->frames, nullptr, module, site, nullptr));
	}
	locator_clear(&converting->reading.locator);
}

static void add_hits(struct converting *converting)
{
	g_autoptr(GHashTable) by_image =
		g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
	GHashTableIter iterator;
	struct hit *hit;

	g_hash_table_iter_init(&iterator, converting->window->hits);
	while (g_hash_table_iter_next(&iterator, (void **)&hit, nullptr)) {
		if (!hit->image) {
			add_hit(converting, hit, nullptr);
			continue;
		}
		if (!g_hash_table_contains(by_image, hit->image))
			g_hash_table_insert(by_image, hit->image, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_image, hit->image), hit);
	}
	g_hash_table_foreach(by_image, add_image, converting);
}

static void warn_of_rights(struct profile *profile, const struct window *window)
{
	if (window->events.user_only)
		profile_warn(profile,
			     "Kernel and interrupt time is missing: only user mode may be sampled. "
			     "Run as root, or set `sysctl kernel.perf_event_paranoid=1`.");
	else if (!window->kernel.symbols->len)
		profile_warn(profile,
			     "The kernel hides its symbols, so interrupts count as Kernel and its "
			     "functions have no names. Run as root, or set `sysctl "
			     "kernel.kptr_restrict=0 kernel.perf_event_paranoid=0`.");
	if (window->refused)
		profile_warn(profile,
			     "Left out %u chosen process%s that you may not watch. Run as root, or "
			     "set `sysctl kernel.perf_event_paranoid=0`.",
			     window->refused, window->refused == 1 ? "" : "es");
}

/* The kernel limits the samples between two ticks. A sleeping CPU has no ticks, so it meets that
 * limit now and then at any rate, and each time at most one tick of work goes unseen. */
static bool was_throttled(const struct window *window, const struct system *system)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return (double)window->events.throttles * (double)tick.tv_nsec >
	       (system->narrowed ? 0 : NOTABLE * system_capacity_ns(system));
}

static void warn_of_gaps(struct profile *profile, const struct converting *converting)
{
	const struct window *window = converting->window;
	g_autofree char *gone = g_strjoinv(", ", (char **)converting->gone);
	double capacity_ns = system_capacity_ns(&profile->system);

	for (unsigned i = 0; window->options->names && window->options->names[i]; i++)
		if (!window->tasks.names_seen[i])
			profile_warn(profile, "No process was named '%s'; `ps -e` lists the names.",
				     window->options->names[i]);
	if (window->events.lost)
		profile_warn(profile,
			     "Lost %s samples or notices of processes, as they came faster than "
			     "they were read: times are too low, and names may be wrong. Set a "
			     "lower LINECOST_HZ.",
			     figure_exact(window->events.lost).text);
	if (was_throttled(window, &profile->system))
		profile_warn(profile, "The kernel held samples back, so times are too low. Set "
				      "LINECOST_HZ below kernel.perf_event_max_sample_rate.");
	if ((double)window->stolen_ns > NOTABLE * capacity_ns && window->stolen_ns > 50000000)
		profile_warn(profile,
			     "The hypervisor took %s of the CPUs' time; it counts as idle, or as "
			     "time of the thread that was held up.",
			     figure_share((double)window->stolen_ns, capacity_ns).text);
	if ((double)converting->unplaced > NOTABLE * (double)converting->samples)
		profile_warn(profile,
			     "%s of the samples count as User but may be Shared: their processes' "
			     "memory maps could not be read. Run as root, outside any container.",
			     figure_share((double)converting->unplaced, (double)converting->samples)
				     .text);
	if (*gone)
		profile_warn(profile,
			     "Removed, changed or out of reach since it ran, so its functions have "
			     "no names: %s.",
			     gone);
}

static void add_summary(struct profile *profile, const struct window *window, uint64_t samples)
{
	struct system *system = &profile->system;
	uint64_t capacity_ns;

	profile->program = "system";
	profile->runs = 1;
	profile->sampled = true;
	profile->totals.cpu_ns = samples * window->options->period_ns;
	*system = (struct system){ .window_ns = MAX(window->end_ns - window->start_ns, 1),
				   .cpus = window->events.cpus->len,
				   .idle_ns = UNKNOWN,
				   .lost_samples = window->events.lost,
				   .detail = window->options->detail,
				   .narrowed = window_is_narrowed(window),
				   .has_kernel = !window->events.user_only };
	system->has_interrupts = system->has_kernel && window->kernel.symbols->len;
	/* A sleeping CPU may take no samples, so idle time is what is left, if nothing is missing.
	 */
	capacity_ns = (uint64_t)system_capacity_ns(system);
	if (!system->narrowed && !window->events.lost && !was_throttled(window, system))
		system->idle_ns = capacity_ns - MIN(profile->totals.cpu_ns, capacity_ns);
}

struct profile *result_read(const struct window *window, const struct read_options *options)
{
	g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(module_free);
	struct profile *profile = profile_new();
	struct converting converting = {
		.window = window,
		.options = options,
		.reading = { .profile = profile, .border = &options->border, .modules = modules },
	};

	frames_init(&converting.frames, &converting.reading);
	add_hits(&converting);
	frames_clear(&converting.frames);
	add_summary(profile, window, converting.samples);
	warn_of_rights(profile, window);
	warn_of_gaps(profile, &converting);
	profile_charge(profile, &options->border);
	if (!profile->system.has_kernel)
		profile->totals.kernel_ns = UNKNOWN;
	profile_finish(profile, &options->border, options->root);
	profile_check_sources(profile);
	return profile;
}
