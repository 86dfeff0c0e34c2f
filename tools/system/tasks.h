/* The machine's processes and threads, and the code that each has mapped, as events unfold. */
#pragma once

#include "tools/system/events.h"

/* The kernel keeps this much of a name. */
enum { TASK_NAME_LENGTH = 15 };

/* A file of code, or memory that stands for one, such as "[vdso]". */
struct image {
	char *path;
	uint64_t inode;
	int64_t seen_ns; /* by the calendar: the file was mapped by then */
	uint32_t pid;	 /* a process that had it, and where */
	uint64_t start, end;
};

struct mapping {
	uint64_t start, end, offset;
	struct image *image;
};

/* One program in one process: exec makes a new one. */
struct process {
	uint32_t pid;
	const char *name;
	const struct image *program;
	GArray *mappings; /* sorted, and apart */
	unsigned live_threads;
	bool chosen; /* passes on to its children */
};

struct task {
	struct process *process;
	uint32_t tid;
	const char *name;
	bool ended;
};

struct tasks {
	GHashTable *task_at, *process_at, *images;
	GStringChunk *names;
	char **chosen_names; /* borrowed; may be null */
	bool *names_seen;
};

/* Processes are chosen as soon as they bear one of the names. */
void tasks_init(struct tasks *tasks, char **chosen_names);
void tasks_clear(struct tasks *tasks);

/* Adds all that /proc lists now. */
void tasks_read_running(struct tasks *tasks);

/* Takes any event but a sample. */
void tasks_follow(struct tasks *tasks, const struct event *event);

/* Makes up a thread that was never announced. It is borrowed until the next event. */
struct task *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);

struct task *task_ref(struct task *task);
void task_unref(void *task);

/* Returns null if nothing is known to be there. */
const struct mapping *process_mapping(const struct process *process, uint64_t address);
