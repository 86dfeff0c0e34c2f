/* The ways out of a process that run no destructor: _exit, exec and daemon.
 * All but daemon are signal-safe, as libc's are. */
#include "process.h"
#include "real.h"
#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

WRAPPER void _exit(int status)
{
	process_end();
	for (;;)
		sys(exit_group, status);
}

WRAPPER void _Exit(int status)
{
	_exit(status);
}

static bool before_exec(const char *path)
{
	bool ended = process_end();

	if (ended)
		process_note_exec(path, false);
	return ended;
}

static int after_failed_exec(bool ended)
{
	if (ended) {
		process_note_exec(nullptr, true);
		process_resume();
	}
	return -1;
}

WRAPPER int execve(const char *path, char *const argv[], char *const envp[])
{
	bool ended = before_exec(path);

	REAL(execve)(path, argv, envp);
	return after_failed_exec(ended);
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const envp[])
{
	bool ended = before_exec(file);

	REAL(execvpe)(file, argv, envp);
	return after_failed_exec(ended);
}

WRAPPER int execveat(int folder, const char *path, char *const argv[], char *const envp[],
		     int flags)
{
	bool ended = before_exec(path);

	real_result(sys(execveat, folder, path, argv, envp, flags));
	return after_failed_exec(ended);
}

WRAPPER int fexecve(int fd, char *const argv[], char *const envp[])
{
	return fd < 0 ? real_result(-EINVAL) : execveat(fd, "", argv, envp, AT_EMPTY_PATH);
}

WRAPPER int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

WRAPPER int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static size_t count_arguments(const char *first, va_list rest)
{
	size_t count = 1;
	va_list copy;

	/* NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not know C23's va_start */
	va_copy(copy, rest);
	for (const char *at = first; at; at = va_arg(copy, const char *))
		count++;
	va_end(copy);
	return count;
}

static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *path,
		     const char *first, va_list rest, bool has_environment)
{
	size_t count = count_arguments(first, rest);
	char *argv[count];

	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                                \
	WRAPPER int name(const char *path, const char *first, ...)            \
	{                                                                     \
		va_list rest;                                                 \
		int result;                                                   \
                                                                              \
		va_start(rest, first);                                        \
		result = exec_list(exec, path, first, rest, has_environment); \
		va_end(rest);                                                 \
		return result;                                                \
	}

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

/* libc's daemon ends the parent through an _exit of its own, and a static libc gives no other
 * name to call it by. */
WRAPPER int daemon(int keep_folder, int keep_files)
{
	pid_t child = fork();
	int null;

	if (child > 0)
		_exit(0);
	if (child < 0 || setsid() < 0)
		return -1;
	if (!keep_folder)
		sys(chdir, "/");
	if (keep_files)
		return 0;
	null = open("/dev/null", O_RDWR);
	if (null < 0)
		return -1;
	for (int fd = 0; fd <= 2; fd++)
		dup2(null, fd);
	if (null > 2)
		close(null);
	return 0;
}
