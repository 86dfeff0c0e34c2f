/* The life of a recorded process: start, checkpoints, forks and the end. */
#include "process.h"

#include "counters.h"
#include "entry.h"
#include "gcov.h"
#include "lock.h"
#include "real.h"
#include "recording.h"
#include "relay.h"
#include "sys.h"
#include "thread.h"
#include "watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MAX_ANCESTORS = 3 };

/* In a page that any fork wipes, so it stays set only where our fork handler has run. */
static int *owner_pid;
static bool ended, began_run;
static uint64_t cpu_seen_ns, cpu_at_start_ns, covered_at_start_ns;

bool process_shares_memory(void)
{
	return owner_pid && *owner_pid && !process_has_ended();
}

bool process_is_recorded(void)
{
	return owner_pid && *owner_pid == sys(getpid);
}

bool process_has_ended(void)
{
	return load(&ended);
}

static void checkpoint(void)
{
	uint64_t own_ns = watcher_cpu_ns(),
		 now_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;

	gcov_checkpoint();
	if (now_ns > cpu_seen_ns) {
		add(&recording.header->cpu_ns, now_ns - cpu_seen_ns);
		cpu_seen_ns = now_ns;
	}
}

void process_checkpoint(void)
{
	lock_take();
	if (!ended)
		checkpoint();
	lock_release();
}

/* CPU time that no known thread used, beyond what starting and ending threads takes. */
static bool had_unseen_threads(void)
{
	uint64_t all_ns = cpu_seen_ns - cpu_at_start_ns;
	uint64_t known_ns = sampler_covered_ns() - covered_at_start_ns;

	return all_ns >
	       known_ns + all_ns / 50 + (4 + (uint64_t)thread_count_started() / 4) * NS_PER_MS;
}

static void survey_threads(void)
{
	for (struct thread *thread = load(&threads); thread; thread = thread->next) {
		if (thread == thread_self() || !load(&thread->running))
			continue;
		if (!(load(&recording.header->flags) & RECORDING_BUSY_AT_EXIT) &&
		    sampler_finds_busy(thread))
			arena_flag(&recording, RECORDING_BUSY_AT_EXIT);
		sampler_cover(&thread->sampler, thread->tid);
		thread_note_overlap(thread);
	}
}

bool process_end(void)
{
	struct recording_header *header = recording.header;
	bool first;

	if (owner_pid && !*owner_pid && !process_has_ended())
		arena_flag(&recording, RECORDING_UNSEEN_CHILD);
	if (!process_is_recorded())
		return false;
	if (!process_has_ended())
		survey_threads();
	if (thread_self())
		sampler_stop(&thread_self()->sampler);
	/* A second thread waits here, or it would end the process while the first is saving. */
	lock_take();
	first = !exchange(&ended, true);
	if (first) {
		checkpoint();
		if (relay_handler_is_open())
			arena_flag(&recording, RECORDING_HANDLER_LEFT);
		if (had_unseen_threads())
			arena_flag(&recording, RECORDING_UNSEEN_THREADS);
		if (add(&header->open_processes, -1U) == 0 && !load(&header->pending_forks) &&
		    !load(&header->open_processes))
			recording_shrink();
	}
	lock_release();
	return first;
}

void process_resume(void)
{
	lock_take();
	add(&recording.header->open_processes, 1);
	recording_regrow();
	store(&ended, false);
	lock_release();
	if (thread_self())
		sampler_start(&thread_self()->sampler);
}

static bool is_this_program(const char *path)
{
	struct stat ours = {}, other = {};

	return sys(newfstatat, AT_FDCWD, path, &other, 0) == 0 &&
	       sys(newfstatat, AT_FDCWD, "/proc/self/exe", &ours, 0) == 0 &&
	       ours.st_dev == other.st_dev && ours.st_ino == other.st_ino;
}

void process_note_exec(const char *path, bool undo)
{
	/* Only a process that counted as a run has one to hand on. */
	static bool handed_on;

	if (undo ? handed_on : began_run && is_this_program(path)) {
		handed_on = !undo;
		add(&recording.header->runs, undo ? 1 : -1U);
	}
}

/* Looks past the shell that system() and popen() put in between. */
static bool was_started_by_itself(void)
{
	uint64_t pid = (uint64_t)sys(getppid);

	for (int level = 0; level < MAX_ANCESTORS && pid > 0; level++) {
		char path[64], stat[128];
		struct text folder = TEXT_IN(path), file;
		const char *fields;

		text_add(&folder, "/proc/");
		text_add_number(&folder, pid);
		file = folder;
		text_add(&file, "/exe");
		if (is_this_program(path))
			return true;
		text_add(&folder, "/stat");
		sys_read_file(path, stat, sizeof(stat));
		fields = sys_stat_fields(stat);
		fields += *fields != '\0';
		pid = text_scan_number(&fields);
	}
	return false;
}

static void begin_process(void)
{
	*owner_pid = (int)sys(getpid);
	cpu_at_start_ns = cpu_seen_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	covered_at_start_ns = sampler_covered_ns();
	add(&recording.header->open_processes, 1);
}

/* Set while the forking thread holds the lock. */
static bool forking;

static void before_fork(void)
{
	if (!process_is_recorded())
		return;
	lock_take();
	forking = true;
	add(&recording.header->pending_forks, !ended);
}

static void after_fork_in_parent(void)
{
	if (exchange(&forking, false))
		lock_release();
}

/* What the counters gained before the fork is the parent's to save. */
static void after_fork_in_child(void)
{
	if (!exchange(&forking, false))
		return;
	if (!ended) {
		begin_process();
		began_run = false;
		add(&recording.header->pending_forks, -1U);
		gcov_rebase();
		counters_after_fork();
		thread_after_fork();
		watcher_after_fork();
	}
	lock_release();
}

struct survey {
	struct image program, first_linked;
	size_t counter_bytes;
};

static int survey_image(struct dl_phdr_info *info, size_t, void *data)
{
	struct image image = image_from_loader(info);
	struct survey *survey = data;
	struct image_counters counters;

	if (!survey->program.headers)
		survey->program = image;
	if (image_counters(&image, &counters)) {
		survey->counter_bytes += counters.end - counters.start;
		if (!survey->first_linked.headers)
			survey->first_linked = image;
	}
	return 0;
}

/* Runs are filed under the program; but under the library when a system program, such as an
 * interpreter, has merely loaded one. */
static bool open_recording(const struct survey *survey)
{
	static char path[4096];
	struct recording_id id = image_identify(&survey->program, path);

	if (survey->first_linked.headers && bytes_equal(path, "/usr/", 5))
		id = image_identify(&survey->first_linked, path);
	return recording_open(path, &id, survey->counter_bytes);
}

static void end_quietly(void)
{
	process_end();
}

/* A sanitizer that finds an error ends the process by a system call of its own. */
[[gnu::weak]] extern void __sanitizer_set_death_callback(void (*callback)(void));

static void end_by_sanitizer(void)
{
	if (process_is_recorded() && !process_has_ended())
		arena_flag(&recording, RECORDING_INTERRUPTED);
	process_end();
}

static void start(void)
{
	struct survey survey = {};
	int *page = sys_alloc(PAGE_BYTES);

	dl_iterate_phdr(survey_image, &survey);
	if (!page || !open_recording(&survey))
		return;
	sys(madvise, page, PAGE_BYTES, MADV_WIPEONFORK);
	module_start(&survey.program);
	began_run = !was_started_by_itself();
	add(&recording.header->starts, 1);
	add(&recording.header->runs, began_run);
	sampler_setup();
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
	at_quick_exit(end_quietly);
	if (__sanitizer_set_death_callback && real_is_wrapped())
		__sanitizer_set_death_callback(end_by_sanitizer);
	owner_pid = page;
	begin_process();
	thread_adopt_first();
	relay_start();
	waits_setup();
}

void linecost_start(void)
{
	static bool started;
	int saved_errno = errno;

	if (!exchange(&started, true))
		start();
	if (process_is_recorded())
		counters_scan();
	errno = saved_errno;
}

void linecost_detach(const void *owner)
{
	if (!process_shares_memory())
		return;
	lock_take();
	gcov_detach(owner);
	counters_retire(owner);
	lock_release();
}

/* For a preloaded runtime, which no stub calls. */
[[gnu::constructor]] static void start_when_loaded(void)
{
	linecost_start();
}

/* As a library, the runtime is finalised after every module that needs it. Linked statically, the
 * section's number makes it the last. */
[[gnu::section(".fini_array.00000"), gnu::used]] static void (*const at_end)(void) = end_quietly;
