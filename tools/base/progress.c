/* Shows on a terminal what is being done. A thread draws it, so that a long step still ticks. */
#include "tools/base/progress.h"

#include <stdio.h>
#include <unistd.h>

enum { PATIENCE_US = G_USEC_PER_SEC, REDRAW_US = G_USEC_PER_SEC / 5 };

static GMutex lock;
static GCond ended;
static GThread *painter;
static struct {
	const char *what; /* null once the work has ended */
	unsigned done, all;
} step;

static void *paint(void *unused)
{
	gint64 start_us = g_get_monotonic_time(), due_us = start_us + PATIENCE_US;
	bool painted = false;

	g_mutex_lock(&lock);
	while (step.what) {
		if (g_cond_wait_until(&ended, &lock, due_us) || !step.what)
			continue;
		fprintf(stderr, "\rlinecost: %s", step.what);
		if (step.all)
			fprintf(stderr, ", %u of %u", step.done + 1, step.all);
		fprintf(stderr, " (%d s)\033[K", (int)((due_us - start_us) / G_USEC_PER_SEC));
		painted = true;
		due_us += REDRAW_US;
	}
	g_mutex_unlock(&lock);
	if (painted)
		fputs("\r\033[K", stderr);
	return unused;
}

void progress_step(const char *what, unsigned done, unsigned all)
{
	g_mutex_lock(&lock);
	if (!step.what && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
		painter = g_thread_try_new("progress", paint, nullptr, nullptr);
	step.what = what;
	step.done = done;
	step.all = all;
	g_mutex_unlock(&lock);
}

void progress_end(void)
{
	GThread *running;

	g_mutex_lock(&lock);
	running = g_steal_pointer(&painter);
	step.what = nullptr;
	g_cond_signal(&ended);
	g_mutex_unlock(&lock);
	if (running)
		g_thread_join(running);
}
