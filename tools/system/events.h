/* The kernel's perf events: a clock on each CPU, and news of processes, in the order of time. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum event_kind { EVENT_SAMPLE, EVENT_MAP, EVENT_EXEC, EVENT_RENAME, EVENT_FORK, EVENT_EXIT };

/* Executable memory, as the kernel describes it. */
struct mapped {
	uint64_t start, end, offset, inode, generation;
	const char *path;
	int64_t time_ns; /* by the calendar: it was mapped by then */
};

/* Its pointers last only while it is being handled. */
struct event {
	enum event_kind kind;
	uint32_t pid, tid;
	uint64_t time_ns;
	union {
		struct {
			const uint64_t *kernel_chain; /* innermost first; null in user mode */
			size_t kernel_depth;
			uint64_t user_address; /* 0 for a kernel thread */
		};
		struct {
			uint32_t parent_pid, parent_tid;
		};
		struct mapped mapped;
		const char *name;
	};
};

typedef void event_handler(void *data, const struct event *event);

struct events {
	uint64_t period_ns;
	GArray *cpus;	    /* their numbers */
	bool user_only;	    /* the kernel refused samples of itself */
	uint64_t throttles; /* times that the kernel stopped a clock until its next tick */
	uint64_t lost;	    /* records; whole after events_stop */

	GArray *rings, *clocks;
	GPtrArray *pending;
	GThread *reader;
	int stop_fd;
	event_handler *handler;
	void *data;
};

enum { EVERY_THREAD = -1 };

/* Call events_clear even if it fails. */
bool events_init(struct events *events, uint64_t period_ns, GError **error);
void events_clear(struct events *events);

/* Samples a thread and all that it starts from now on, or EVERY_THREAD. Returns 0 or an errno. */
int events_watch(struct events *events, int tid);

/* Explains what events_watch returned, and which setting would help. Returns false. */
bool events_refuse(int number, const char *what, int level_needed, GError **error);

/* Another thread calls the handler, until events_stop has handed on the last event. */
void events_start(struct events *events, event_handler *handler, void *data);
void events_stop(struct events *events);

/* On the clock that events are stamped by. */
static inline uint64_t events_now_ns(void)
{
	return (uint64_t)g_get_monotonic_time() * 1000;
}
