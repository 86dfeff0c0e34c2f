/* Follows processes through fork, exec and exit. A thread stays known after it has ended, as it is
 * sampled to its last instruction, until its number is given to another. */
#include "tools/system/tasks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void process_clear(void *process)
{
	g_array_unref(((struct process *)process)->mappings);
}

static void process_unref(void *process)
{
	g_rc_box_release_full(process, process_clear);
}

static void task_clear(void *task)
{
	process_unref(((struct task *)task)->process);
}

struct task *task_ref(struct task *task)
{
	return g_rc_box_acquire(task);
}

void task_unref(void *task)
{
	g_rc_box_release_full(task, task_clear);
}

static void image_free(void *image)
{
	g_free(((struct image *)image)->path);
	g_free(image);
}

void tasks_init(struct tasks *tasks, char **chosen_names)
{
	*tasks = (struct tasks){
		.task_at = g_hash_table_new_full(nullptr, nullptr, nullptr, task_unref),
		.process_at = g_hash_table_new_full(nullptr, nullptr, nullptr, process_unref),
		.images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, image_free),
		.names = g_string_chunk_new(BUFSIZ),
		.chosen_names = chosen_names,
		.names_seen = g_new0(bool, chosen_names ? g_strv_length(chosen_names) : 0),
	};
}

void tasks_clear(struct tasks *tasks)
{
	g_hash_table_unref(tasks->task_at);
	g_hash_table_unref(tasks->process_at);
	g_hash_table_unref(tasks->images);
	g_string_chunk_free(tasks->names);
	g_free(tasks->names_seen);
}

static void rename_task(struct tasks *tasks, struct task *task, const char *name)
{
	task->name = g_string_chunk_insert_const(tasks->names, name);
	if (task->tid != task->process->pid)
		return;
	task->process->name = task->name;
	for (unsigned i = 0; tasks->chosen_names && tasks->chosen_names[i]; i++)
		if (strncmp(name, tasks->chosen_names[i], TASK_NAME_LENGTH) == 0)
			task->process->chosen = tasks->names_seen[i] = true;
}

static struct process *add_process(struct tasks *tasks, uint32_t pid)
{
	struct process *process = g_rc_box_new0(struct process);

	process->pid = pid;
	/* The kernel gives -1 for one that its parent has already waited for. */
	process->name = pid == UINT32_MAX ? "[exiting]" : "[unknown]";
	process->mappings = g_array_new(false, false, sizeof(struct mapping));
	g_hash_table_insert(tasks->process_at, GUINT_TO_POINTER(pid), process);
	return process;
}

static struct process *find_process(struct tasks *tasks, uint32_t pid)
{
	return g_hash_table_lookup(tasks->process_at, GUINT_TO_POINTER(pid)) ?:
		       add_process(tasks, pid);
}

static struct task *add_task(struct tasks *tasks, struct process *process, uint32_t tid)
{
	struct task *task = g_rc_box_new0(struct task);

	*task = (struct task){ g_rc_box_acquire(process), tid, process->name, false };
	process->live_threads++;
	g_hash_table_insert(tasks->task_at, GUINT_TO_POINTER(tid), task);
	return task;
}

struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct task *task = g_hash_table_lookup(tasks->task_at, GUINT_TO_POINTER(tid));

	return task && (task->process->pid == pid || pid == UINT32_MAX) ?
		       task :
		       add_task(tasks, find_process(tasks, pid), tid);
}

static struct mapping *mapping_at(const struct process *process, unsigned index)
{
	return &g_array_index(process->mappings, struct mapping, index);
}

static unsigned first_ending_after(const struct process *process, uint64_t address)
{
	unsigned first = 0;

	for (unsigned step = 1U << g_bit_storage(process->mappings->len); step; step /= 2)
		if (first + step <= process->mappings->len &&
		    mapping_at(process, first + step - 1)->end <= address)
			first += step;
	return first;
}

const struct mapping *process_mapping(const struct process *process, uint64_t address)
{
	unsigned index = first_ending_after(process, address);

	return index < process->mappings->len && mapping_at(process, index)->start <= address ?
		       mapping_at(process, index) :
		       nullptr;
}

static struct image *find_image(struct tasks *tasks, uint32_t pid, const struct mapped *mapped)
{
	const char *path =
		*mapped->path && strcmp(mapped->path, "//anon") != 0 ? mapped->path : "[generated]";
	char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", mapped->inode, mapped->generation,
				    path);
	struct image *image = g_hash_table_lookup(tasks->images, key);

	if (image) {
		g_free(key);
		return image;
	}
	image = g_new(struct image, 1);
	*image = (struct image){ .path = g_strdup(path),
				 .inode = mapped->inode,
				 .seen_ns = mapped->time_ns,
				 .pid = pid,
				 .start = mapped->start,
				 .end = mapped->end };
	g_hash_table_insert(tasks->images, key, image);
	return image;
}

/* Unmapping is not announced, so a new mapping takes the place of whatever it covers. */
static struct image *add_mapping(struct tasks *tasks, struct process *process,
				 const struct mapped *mapped)
{
	struct mapping new = { mapped->start, mapped->end, mapped->offset,
			       find_image(tasks, process->pid, mapped) };
	unsigned index = first_ending_after(process, new.start);

	while (index < process->mappings->len && mapping_at(process, index)->start < new.end) {
		struct mapping before = *mapping_at(process, index), after = before;

		g_array_remove_index(process->mappings, index);
		before.end = new.start;
		after.offset += new.end - after.start;
		after.start = new.end;
		if (after.start < after.end)
			g_array_insert_val(process->mappings, index, after);
		if (before.start < before.end)
			g_array_insert_val(process->mappings, index++, before);
	}
	g_array_insert_val(process->mappings, index, new);
	return new.image;
}

static void follow_fork(struct tasks *tasks, const struct event *event)
{
	const struct task *parent = tasks_find(tasks, event->parent_pid, event->parent_tid);
	struct process *process = parent->process;
	const char *name = parent->name;

	if (event->pid != event->parent_pid) {
		process = add_process(tasks, event->pid);
		process->program = parent->process->program;
		process->chosen = parent->process->chosen;
		g_array_append_vals(process->mappings, parent->process->mappings->data,
				    parent->process->mappings->len);
	}
	rename_task(tasks, add_task(tasks, process, event->tid), name);
}

static void follow_exit(struct task *task)
{
	if (!task->ended && --task->process->live_threads == 0)
		g_free(g_array_steal(task->process->mappings, nullptr));
	task->ended = true;
}

void tasks_follow(struct tasks *tasks, const struct event *event)
{
	struct process *process;
	struct image *image;
	bool chosen;

	/* Those of other PID namespaces all have this number. */
	if (event->pid == 0)
		return;
	switch (event->kind) {
	case EVENT_FORK:
		follow_fork(tasks, event);
		break;
	case EVENT_EXEC:
		chosen = find_process(tasks, event->pid)->chosen;
		process = add_process(tasks, event->pid);
		process->chosen = chosen;
		rename_task(tasks, add_task(tasks, process, event->tid), event->name);
		break;
	case EVENT_RENAME:
		rename_task(tasks, tasks_find(tasks, event->pid, event->tid), event->name);
		break;
	case EVENT_MAP:
		process = find_process(tasks, event->pid);
		image = add_mapping(tasks, process, &event->mapped);
		/* exec maps the program before its loader. */
		if (!process->program && image->inode)
			process->program = image;
		break;
	case EVENT_EXIT:
		follow_exit(tasks_find(tasks, event->pid, event->tid));
		break;
	case EVENT_SAMPLE:
		break;
	}
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static void read_mappings(struct tasks *tasks, struct process *process, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "maps", nullptr), *text = nullptr;
	g_autofree char *link = g_build_filename(folder, "exe", nullptr);
	g_autofree char *program = g_file_read_link(link, nullptr);
	char *rest;

	g_file_get_contents(path, &text, nullptr, nullptr);
	rest = text;
	for (char *line; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) fields = g_strsplit(line, " ", 6);
		struct mapped mapped = { .time_ns = g_get_real_time() * 1000 };
		struct image *image;

		if (g_strv_length(fields) < 6 || !strchr(fields[1], 'x'))
			continue;
		mapped.start = g_ascii_strtoull(fields[0], &line, 16);
		mapped.end = g_ascii_strtoull(line + 1, nullptr, 16);
		mapped.offset = g_ascii_strtoull(fields[2], nullptr, 16);
		mapped.inode = g_ascii_strtoull(fields[4], nullptr, 10);
		mapped.path = g_strchug(fields[5]);
		image = add_mapping(tasks, process, &mapped);
		if (g_strcmp0(mapped.path, program) == 0)
			process->program = image;
	}
}

static void read_process(struct tasks *tasks, uint32_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%u/task", pid);
	g_autoptr(GDir) threads = g_dir_open(folder, 0, nullptr);
	struct process *process = add_process(tasks, pid);

	for (const char *tid; threads && (tid = g_dir_read_name(threads));) {
		g_autofree char *thread = g_build_filename(folder, tid, nullptr), *name = nullptr;
		g_autofree char *path = g_build_filename(thread, "comm", nullptr);
		size_t length;

		if (!g_file_get_contents(path, &name, &length, nullptr) || !length)
			continue;
		name[length - 1] = '\0';
		rename_task(tasks,
			    add_task(tasks, process, (uint32_t)g_ascii_strtoull(tid, nullptr, 10)),
			    name);
		/* The first thread has no memory once it has ended. */
		if (!process->mappings->len)
			read_mappings(tasks, process, thread);
	}
}

void tasks_read_running(struct tasks *tasks)
{
	g_autoptr(GDir) processes = g_dir_open("/proc", 0, nullptr);

	for (const char *pid; processes && (pid = g_dir_read_name(processes));)
		if (g_ascii_isdigit(*pid))
			read_process(tasks, (uint32_t)g_ascii_strtoull(pid, nullptr, 10));
}
