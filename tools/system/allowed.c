/* Asks the kernel for a perf event, which is the only sure way to know. */
#include "tools/system/allowed.h"

#include "tools/base/fail.h"
#include "tools/system/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. A child asks, because a seccomp filter may answer by killing it. */
static int try_event(int tid, int cpu)
{
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = PERF_ATTR_SIZE_VER0,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .disabled = 1,
					 .exclude_kernel = tid != EVERY_THREAD,
					 .exclude_hv = 1 };
	pid_t child;
	int status;

	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		_exit(syscall(SYS_perf_event_open, &event, tid, cpu, -1, 0) < 0 ? errno : 0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

bool allowed_own_threads(GError **error)
{
	int number;

	if (prctl(PR_GET_SECCOMP) > 0)
		return fail(error,
			    "under a seccomp filter, as in most containers, the runtime does "
			    "not risk perf events");
	number = try_event(0, -1);
	return !number || events_refuse(number, "more finely", 2, error);
}

bool allowed_whole_machine(GError **error)
{
	int number = try_event(EVERY_THREAD, sched_getcpu());

	return !number || events_refuse(number, "the whole machine", 0, error);
}
