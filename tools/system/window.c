/* Chooses what to watch, and sums samples as they come, so memory does not grow with time.
 *
 * With the right to, we sample every CPU and drop what was not chosen. Without it, each chosen
 * thread gets clocks of its own, which its new threads and children inherit.
 */
#include "tools/system/window.h"

#include "tools/base/fail.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's fixed number for the PID namespace that holds all others. */
constexpr uint32_t FIRST_PID_NAMESPACE = 0xEFFFFFFCU;

enum { PARANOID_FOR_MACHINE = 0, PARANOID_FOR_OWN = 2, STEAL_FIELD = 8 };

static guint hit_hash(const void *key)
{
	const struct hit *hit = key;

	return (guint)(hit->offset * 31 + (uintptr_t)hit->task * 17 + (uintptr_t)hit->image +
		       (uintptr_t)hit->kernel_function);
}

static gboolean hit_equal(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return a->task == b->task && a->image == b->image && a->offset == b->offset &&
	       a->kernel_function == b->kernel_function && a->part == b->part;
}

static void hit_free(void *hit)
{
	task_unref(((struct hit *)hit)->task);
	g_free(hit);
}

/* Number 0 is a CPU's idle thread, and also any thread outside our PID namespace. */
static struct task *task_of(struct window *window, const struct event *event)
{
	if (event->pid)
		return tasks_find(&window->tasks, event->pid, event->tid);
	for (size_t i = 0; !window->sees_all_pids && i < event->kernel_depth; i++)
		if (kernel_work(&window->kernel, event->kernel_chain + i, 1) == KERNEL_IDLE)
			return window->idle;
	return window->sees_all_pids || (event->kernel_chain && !window->kernel.symbols->len) ?
		       window->idle :
		       window->outside;
}

static void place_hit(const struct window *window, const struct event *event, struct hit *hit)
{
	const struct process *process = hit->task->process;
	const struct mapping *mapping = process_mapping(process, event->user_address);
	bool in_detail = window->options->detail >= DETAIL_FUNCTION;

	if (event->kernel_chain) {
		enum kernel_work work =
			kernel_work(&window->kernel, event->kernel_chain, event->kernel_depth);

		hit->part = work == KERNEL_INTERRUPT ? PART_OTHER : PART_KERNEL;
		if (in_detail)
			hit->kernel_function =
				kernel_function(&window->kernel, *event->kernel_chain);
		if (!hit->kernel_function)
			hit->kernel_function = "[kernel]";
	} else if (mapping && mapping->image != process->program &&
		   (mapping->image->inode || g_str_equal(mapping->image->path, "[vdso]"))) {
		/* A program may have several mappings, and only events tell an inode's generation.
		 */
		hit->part = process->program && g_str_equal(mapping->image->path,
							    process->program->path) ?
				    PART_USER :
				    PART_SHARED;
	} else {
		hit->part = PART_USER;
	}
	/* The code that an interrupt happened to stop did not cause it. */
	if (mapping && hit->part != PART_OTHER) {
		hit->image = mapping->image;
		hit->offset =
			in_detail ? event->user_address - mapping->start + mapping->offset : 0;
	}
}

static void add_sample(struct window *window, const struct event *event)
{
	struct hit like = { .task = task_of(window, event) }, *hit;

	if (window_is_narrowed(window) && !like.task->process->chosen)
		return;
	place_hit(window, event, &like);
	if (like.task == window->idle && like.part != PART_OTHER)
		return;
	hit = g_hash_table_lookup(window->hits, &like);
	if (!hit) {
		hit = g_memdup2(&like, sizeof(like));
		task_ref(hit->task);
		g_hash_table_add(window->hits, hit);
	}
	hit->samples++;
}

static void handle(void *data, const struct event *event)
{
	struct window *window = data;

	if (event->kind != EVENT_SAMPLE)
		tasks_follow(&window->tasks, event);
	else if (event->time_ns >= window->start_ns && event->time_ns < window->end_ns)
		add_sample(window, event);
}

static bool choose_pids(struct window *window, GError **error)
{
	for (unsigned i = 0; i < window->options->pids->len; i++) {
		uint32_t pid = g_array_index(window->options->pids, uint32_t, i);
		struct task *task =
			g_hash_table_lookup(window->tasks.task_at, GUINT_TO_POINTER(pid));

		if (!task)
			return fail(error, "there is no process %u; `ps -e` lists them", pid);
		task->process->chosen = true;
	}
	return true;
}

static bool refuse_process(const struct process *process, int number, GError **error)
{
	g_autofree char *what = g_strdup_printf("%s (pid %u)", process->name, process->pid);

	return events_refuse(number, what, PARANOID_FOR_MACHINE, error);
}

/* Our own thread is watched too, as the command may start a program of a chosen name. */
static bool watch_chosen(struct window *window, GError **error)
{
	g_autoptr(GHashTable) refused = g_hash_table_new(nullptr, nullptr);
	int number = events_watch(&window->events, getpid());
	const struct process *last_refused = nullptr;
	bool any_watched = false;
	GHashTableIter iterator;
	struct task *task;

	if (number)
		return events_refuse(number, "your own processes", PARANOID_FOR_OWN, error);
	g_hash_table_iter_init(&iterator, window->tasks.task_at);
	while (g_hash_table_iter_next(&iterator, nullptr, (void **)&task)) {
		if (!task->process->chosen || task->tid == (uint32_t)getpid())
			continue;
		number = events_watch(&window->events, (int)task->tid);
		any_watched |= !number;
		if (number == EACCES || number == EPERM) {
			last_refused = task->process;
			g_hash_table_add(refused, task->process);
		} else if (number && number != ESRCH) {
			return refuse_process(task->process, number, error);
		}
	}
	window->refused = g_hash_table_size(refused);
	return any_watched || !last_refused || refuse_process(last_refused, EACCES, error);
}

static struct task *stand_in(struct window *window, const char *name)
{
	struct task *task = task_ref(tasks_find(&window->tasks, 0, 0));

	task->name = task->process->name = name;
	g_hash_table_remove(window->tasks.task_at, nullptr);
	g_hash_table_remove(window->tasks.process_at, nullptr);
	return task;
}

struct window *window_new(const struct window_options *options, GError **error)
{
	g_autoptr(Window) window = g_new0(struct window, 1);
	struct stat status;
	int number;

	window->options = options;
	window->hits = g_hash_table_new_full(hit_hash, hit_equal, hit_free, nullptr);
	window->sees_all_pids =
		stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE;
	kernel_init(&window->kernel);
	tasks_init(&window->tasks, options->names);
	window->idle = stand_in(window, IDLE_PROCESS);
	window->outside = stand_in(window, "[outside this container]");
	if (!events_init(&window->events, options->period_ns, error))
		return nullptr;
	/* Events first, so that nothing can start unseen between /proc and them. */
	number = events_watch(&window->events, EVERY_THREAD);
	if (number && (!window_is_narrowed(window) || window->events.clocks->len)) {
		events_refuse(number, "the whole machine", PARANOID_FOR_MACHINE, error);
		return nullptr;
	}
	tasks_read_running(&window->tasks);
	if (!choose_pids(window, error) || (number && !watch_chosen(window, error)))
		return nullptr;
	return g_steal_pointer(&window);
}

void window_free(struct window *window)
{
	g_hash_table_unref(window->hits);
	task_unref(window->idle);
	task_unref(window->outside);
	events_clear(&window->events);
	tasks_clear(&window->tasks);
	kernel_clear(&window->kernel);
	g_free(window);
}

/* How long a hypervisor has kept the CPUs from running, since the machine started. */
static uint64_t stolen_ns(void)
{
	g_autofree char *text = nullptr;
	uint64_t ticks = 0;
	char *at;

	if (!g_file_get_contents("/proc/stat", &text, nullptr, nullptr))
		return 0;
	at = text + strlen("cpu");
	for (int i = 0; i < STEAL_FIELD; i++)
		ticks = g_ascii_strtoull(at, &at, 10);
	return ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

void window_open(struct window *window)
{
	window->stolen_ns = stolen_ns();
	window->end_ns = UINT64_MAX;
	window->start_ns = events_now_ns();
	events_start(&window->events, handle, window);
}

void window_close(struct window *window)
{
	uint64_t stolen_before_ns = window->stolen_ns;

	window->end_ns = events_now_ns();
	events_stop(&window->events);
	window->stolen_ns = MAX(stolen_ns(), stolen_before_ns) - stolen_before_ns;
}
