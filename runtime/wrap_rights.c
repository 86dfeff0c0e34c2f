/* Calls that the watcher thread must not be present for.
 *
 * libc changes the identity only of the threads that it knows, and the kernel lets only a
 * single-threaded process enter some namespaces. So the watcher ends before each such call, and
 * starts again after it with the caller's new rights.
 */
#include "lock.h"
#include "process.h"
#include "real.h"
#include "sys.h"
#include "watcher.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

static bool pause_watcher(void)
{
	return process_is_recorded() && watcher_stop();
}

static int resume_watcher(bool paused, int result)
{
	if (paused) {
		lock_take();
		watcher_start();
		lock_release();
	}
	return result;
}

#define UNWATCHED(name, parameters, call)            \
	WRAPPER int name parameters                  \
	{                                            \
		bool paused = pause_watcher();       \
                                                     \
		return resume_watcher(paused, call); \
	}

UNWATCHED(setuid, (uid_t id), REAL(setuid)(id))
UNWATCHED(setgid, (gid_t id), REAL(setgid)(id))
UNWATCHED(setreuid, (uid_t real, uid_t effective), REAL(setreuid)(real, effective))
UNWATCHED(setregid, (gid_t real, gid_t effective), REAL(setregid)(real, effective))
UNWATCHED(setresuid, (uid_t real, uid_t effective, uid_t saved),
	  REAL(setresuid)(real, effective, saved))
UNWATCHED(setresgid, (gid_t real, gid_t effective, gid_t saved),
	  REAL(setresgid)(real, effective, saved))
UNWATCHED(seteuid, (uid_t id), id == -1U ? real_result(-EINVAL) : REAL(setresuid)(-1U, id, -1U))
UNWATCHED(setegid, (gid_t id), id == -1U ? real_result(-EINVAL) : REAL(setresgid)(-1U, id, -1U))
UNWATCHED(unshare, (int flags), real_result(sys(unshare, flags)))
UNWATCHED(setns, (int fd, int type), real_result(sys(setns, fd, type)))
