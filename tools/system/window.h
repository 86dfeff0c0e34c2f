/* Samples the machine, or some of its processes, for a stretch of time. */
#pragma once

#include "tools/profile/system.h"
#include "tools/system/kernel.h"
#include "tools/system/tasks.h"

/* With neither names nor pids, the whole machine. */
struct window_options {
	char **names; /* may be null */
	GArray *pids; /* of uint32_t */
	uint64_t period_ns;
	enum system_detail detail;
};

/* The samples of one thread at one place. */
struct hit {
	struct task *task;
	struct image *image;	     /* where it was in user mode; null if nowhere, or not known */
	uint64_t offset;	     /* in that file */
	const char *kernel_function; /* null in user mode */
	enum system_part part;
	uint64_t samples;
};

struct window {
	const struct window_options *options;
	struct events events;
	struct kernel kernel;
	struct tasks tasks;
	GHashTable *hits;
	struct task *idle, *outside;
	bool sees_all_pids;
	uint64_t start_ns;
	_Atomic uint64_t end_ns;
	uint64_t stolen_ns;
	unsigned refused; /* chosen processes that we may not watch */
};

/* Gets all ready, or says which right is missing. It borrows the options. */
struct window *window_new(const struct window_options *options, GError **error);
void window_free(struct window *window);
typedef struct window Window;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Window, window_free)

void window_open(struct window *window);
void window_close(struct window *window);

static inline bool window_is_narrowed(const struct window *window)
{
	return window->options->names || window->options->pids->len;
}
