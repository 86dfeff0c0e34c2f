/* Runs the user's command as a shell would, and outlives it to report. */
#include "tools/command/child.h"

#include "tools/base/fail.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int watched[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2 };
static struct sigaction before[G_N_ELEMENTS(watched)];
static volatile sig_atomic_t running_child;

char *child_find(const char *name, int *status, GError **error)
{
	char *path = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);

	if (!path || access(path, F_OK) != 0) {
		*status = EXIT_NOT_FOUND;
		fail(error,
		     g_file_test(name, G_FILE_TEST_EXISTS) ? "%1$s is not in PATH; write ./%1$s" :
							     "%s: no such program; check the path",
		     name);
	} else if (access(path, X_OK) != 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		*status = EXIT_CANNOT_RUN;
		fail(error, "%s is not executable; name a program, or use chmod +x", name);
	} else {
		return path;
	}
	g_free(path);
	return nullptr;
}

/* The terminal has already sent its signals to the child too. */
static void pass_on(int number, siginfo_t *info, void *)
{
	int saved_errno = errno;

	if (running_child && info->si_code <= 0 && info->si_pid != running_child)
		kill(running_child, number);
	errno = saved_errno;
}

GPid child_start(const char *path, char **argv, char **environment, GError **error)
{
	struct sigaction action = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };
	GPid child = 0;
	int number;

	for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
		if (sigaction(watched[i], nullptr, &before[i]) == 0 &&
		    before[i].sa_handler != SIG_IGN)
			sigaction(watched[i], &action, nullptr);
	signal(SIGCHLD, SIG_DFL);
	number = posix_spawn(&child, path, nullptr, nullptr, argv, environment);
	if (number != 0) {
		fail(error, "cannot start %s: %s; check that it runs by itself", path,
		     g_strerror(number));
		return 0;
	}
	running_child = child;
	return child;
}

static uint64_t to_ns(struct timeval time)
{
	return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + (uint64_t)time.tv_usec) * 1000;
}

int child_wait(GPid child, uint64_t *cpu_ns)
{
	struct rusage usage = {};
	int status = 0;

	while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR)
		continue;
	running_child = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
		sigaction(watched[i], &before[i], nullptr);
	*cpu_ns = to_ns(usage.ru_utime) + to_ns(usage.ru_stime);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
