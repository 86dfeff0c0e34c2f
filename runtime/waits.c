/* Samples blocked threads. All but the set-up runs in the watcher: no errno, no libc. */
#include "waits.h"

#include "lock.h"
#include "process.h"
#include "recording.h"
#include "sys.h"
#include "thread.h"
#include "watcher.h"

#include <stdlib.h>

enum { MEAN_INTERVAL_NS = 2 * NS_PER_MS, CALL_ARGUMENTS = 6 };

static struct unwinder *unwinder;

void waits_setup(void)
{
	const char *setting = secure_getenv("LINECOST_WALL");

	if (!setting || *setting != '1' || !(unwinder = sys_alloc(sizeof(*unwinder))))
		return;
	arena_flag(&recording, RECORDING_WALL);
	lock_take();
	watcher_start();
	lock_release();
}

/* Uneven, so as not to fall into step with a program that waits at regular times. */
uint64_t waits_interval_ns(void)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + 1;
	return unwinder ? MEAN_INTERVAL_NS / 2 + (state >> 33) % MEAN_INTERVAL_NS : 0;
}

/* The file says "running", or "NUMBER ARGUMENTS SP PC", or "-1 SP PC" outside a system call. */
static bool find_wait(struct thread *thread)
{
	struct cpu_registers registers = {};
	char text[256];
	const char *at = text;

	if (!sys_read_thread_file(thread->tid, "syscall", text, sizeof(text)) || *text == 'r')
		return false;
	at += *text == '-';
	thread->last_wait.call = (uint16_t)text_scan_number(&at);
	if (*text == '-')
		thread->last_wait.call = TALLY_NO_CALL;
	for (int i = 0; i < CALL_ARGUMENTS && *text != '-'; i++)
		text_scan_number(&at);
	registers.value[CPU_SP] = text_scan_number(&at);
	registers.value[CPU_PC] = text_scan_number(&at);
	/* It has ended, or is blocked in our own handler. */
	if (!registers.value[CPU_PC] ||
	    registers.value[CPU_SP] - (uintptr_t)thread->work_stack < sizeof(thread->work_stack))
		return false;
	if (sys_read_thread_file(thread->tid, "comm", text, sizeof(text))) {
		text[bytes_length(text) - 1] = '\0';
		sampler_name_thread(&thread->sampler, thread->tid, text);
	}
	thread->last_wait.node = unwind_to_node(unwinder, &registers);
	return true;
}

static void sample_thread(struct thread *thread, uint64_t elapsed_ns)
{
	struct last_wait *last = &thread->last_wait;
	uint64_t cpu_ns = sys_clock_ns(sys_thread_clock(thread->tid, CLOCK_EXACT));

	if ((!last->node || cpu_ns != last->cpu_ns) && !find_wait(thread))
		last->node = nullptr;
	last->cpu_ns = cpu_ns;
	if (last->node)
		arena_tally(&recording, last->node,
			    tally_key(TALLY_WAIT, thread->sampler.thread_number, last->call),
			    elapsed_ns, 1);
}

/* A thread takes the lock as it ends, so its stack stays in place while we hold that. */
void waits_sample(uint64_t elapsed_ns)
{
	lock_take();
	for (struct thread *thread = threads; thread && !process_has_ended(); thread = thread->next)
		if (load(&thread->running))
			sample_thread(thread, elapsed_ns);
	lock_release();
}
