/* A thread that checkpoints twice a second. It has no thread-local storage: no errno, no libc. */
#include "watcher.h"

#include "process.h"
#include "sys.h"
#include "waits.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>

enum { CHECKPOINT_NS = 500 * NS_PER_MS, STACK_BYTES = 32768 };

static int tid, stopping;
static int *main_tid; /* the word that the kernel clears when the main thread ends, if known */

/* The folder has a link for each thread, an ended main thread included, and two of its own. */
static bool is_last_thread(void)
{
	struct stat tasks = {};
	char byte;

	return !(main_tid && load(main_tid)) &&
	       sys(readlinkat, AT_FDCWD, "/proc/self/exe", &byte, 1) == -ENOENT &&
	       sys(newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 && tasks.st_nlink == 4;
}

/* A program may end its last thread by a bare system call, and must not live on in this one. */
static void end_like_main_thread(void)
{
	enum { STATE_FIELD = 3, EXIT_CODE_FIELD = 52 };
	char stat[2048];
	const char *at;

	sys_read_file("/proc/self/stat", stat, sizeof(stat));
	at = sys_stat_fields(stat);
	for (int field = STATE_FIELD; *at && field < EXIT_CODE_FIELD; at++)
		field += *at == ' ';
	sys(exit_group, text_scan_number(&at) >> 8);
}

static void watch(void)
{
	uint64_t last_ns = sys_clock_ns(CLOCK_MONOTONIC), checkpoint_ns = last_ns + CHECKPOINT_NS;

	sys(prctl, PR_SET_NAME, "linecost");
	/* It then opens files all the time, which must not take the program's descriptors. */
	if (waits_interval_ns())
		sys(close_range, 0, UINT32_MAX, CLOSE_RANGE_UNSHARE);
	for (;;) {
		uint64_t interval_ns = waits_interval_ns(), now_ns;
		struct timespec pause = sys_timespec(interval_ns ? interval_ns : CHECKPOINT_NS);

		sys(futex, &stopping, FUTEX_WAIT_PRIVATE, 0, &pause);
		if (load(&stopping))
			return;
		now_ns = sys_clock_ns(CLOCK_MONOTONIC);
		if (interval_ns)
			waits_sample(now_ns - last_ns);
		last_ns = now_ns;
		if (now_ns < checkpoint_ns)
			continue;
		checkpoint_ns = now_ns + CHECKPOINT_NS;
		process_checkpoint();
		if (is_last_thread())
			end_like_main_thread();
	}
}

/* The thread inherits the mask of the lock's holder, and so never takes a signal. */
void watcher_start(void)
{
	const unsigned long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
				    CLONE_THREAD | CLONE_SYSVSEM | CLONE_PARENT_SETTID |
				    CLONE_CHILD_CLEARTID;
	static char *stack;

	if (load(&tid))
		return;
	if (!stack)
		stack = sys_alloc(STACK_BYTES);
	store(&stopping, 0);
	if (sys(gettid) == sys(getpid))
		sys(prctl, PR_GET_TID_ADDRESS, &main_tid);
	if (stack)
		cpu_clone(flags, stack + STACK_BYTES, &tid, watch);
}

bool watcher_stop(void)
{
	int running = load(&tid);

	if (!running)
		return false;
	store(&stopping, 1);
	sys(futex, &stopping, FUTEX_WAKE_PRIVATE, 1);
	while (load(&tid) == running)
		sys(futex, &tid, FUTEX_WAIT, running, 0);
	/* The kernel clears the word a moment before it stops counting the thread. */
	for (int tries = 0; tries < 1000 && sys(tgkill, sys(getpid), running, 0) == 0; tries++)
		sys_nap();
	return true;
}

void watcher_after_fork(void)
{
	if (exchange(&tid, 0))
		watcher_start();
}

uint64_t watcher_cpu_ns(void)
{
	int running = load(&tid);

	return running ? sys_clock_ns(sys_thread_clock(running, CLOCK_EXACT)) : 0;
}
