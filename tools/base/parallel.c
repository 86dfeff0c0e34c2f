/* Spreads independent jobs over the machine's cores. The caller works too, so one job, or a limit
 * on threads, needs no thread at all. */
#include "tools/base/parallel.h"

#include <glib.h>

/* The jobs are short and hold much memory, so more threads gain little. */
enum { MAX_THREADS = 8 };

struct work {
	void (*job)(void *data, unsigned index);
	void *data;
	unsigned count;
	_Atomic unsigned next;
};

static void *work_on(void *shared)
{
	struct work *work = shared;

	for (unsigned index; (index = work->next++) < work->count;)
		work->job(work->data, index);
	return nullptr;
}

unsigned parallel_width(void)
{
	return MIN(g_get_num_processors(), MAX_THREADS);
}

void parallel_for(unsigned count, void (*job)(void *data, unsigned index), void *data)
{
	struct work work = { job, data, count, 0 };
	unsigned width = MIN(parallel_width(), count);
	GThread *helpers[MAX_THREADS] = { nullptr };

	for (unsigned i = 1; i < width; i++)
		helpers[i] = g_thread_try_new("helper", work_on, &work, nullptr);
	work_on(&work);
	for (unsigned i = 1; i < width; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
}
