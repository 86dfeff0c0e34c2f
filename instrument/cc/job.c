/* One run of the compiler. */
#include "instrument/cc/job.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127 };

static int memory_file(GBytes *contents)
{
	int fd = memfd_create("linecost", MFD_CLOEXEC);
	size_t size_bytes = 0, done = 0;
	const char *data = contents ? g_bytes_get_data(contents, &size_bytes) : nullptr;

	for (ssize_t written = 0; done < size_bytes; done += (size_t)written) {
		written = pwrite(fd, data + done, size_bytes - done, (off_t)done);
		if (written <= 0)
			break;
	}
	if (fd < 0 || done < size_bytes)
		g_error("no memory for the compiler's input or output: %s", g_strerror(errno));
	return fd;
}

void job_start(struct job *job, GPtrArray *command, GBytes *input, enum job_capture capture)
{
	/* make's job server is a pair of descriptors, which -flto needs. */
	const GSpawnFlags flags =
		G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
	g_autoptr(GError) error = nullptr;

	*job = (struct job){ .fds = { input ? memory_file(input) : -1,
				      capture & CAPTURE_OUTPUT ? memory_file(nullptr) : -1,
				      capture & CAPTURE_ERRORS ? memory_file(nullptr) : -1 } };
	g_ptr_array_add(command, nullptr);
	if (!g_spawn_async_with_fds(nullptr, (char **)command->pdata, nullptr,
				    flags | (input ? 0 : G_SPAWN_CHILD_INHERITS_STDIN), nullptr,
				    nullptr, &job->pid, job->fds[0], job->fds[1], job->fds[2],
				    &error)) {
		g_printerr("linecost: %s\n", error->message);
		job->status = NOT_STARTED;
	}
	g_ptr_array_set_size(command, (int)command->len - 1);
}

static GBytes *take_contents(int fd)
{
	g_autoptr(GMappedFile) mapped =
		fd > 0 ? g_mapped_file_new_from_fd(fd, false, nullptr) : nullptr;

	if (fd > 0)
		close(fd);
	return mapped ? g_mapped_file_get_bytes(mapped) : g_bytes_new_static("", 0);
}

bool job_wait(struct job *job)
{
	int status = 0;

	if (job->output)
		return job->status == 0;
	while (job->pid && waitpid(job->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	if (job->pid)
		job->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	if (job->fds[0] > 0)
		close(job->fds[0]);
	job->output = take_contents(job->fds[1]);
	job->errors = take_contents(job->fds[2]);
	return job->status == 0;
}

bool job_run(struct job *job, GPtrArray *command, GBytes *input, enum job_capture capture)
{
	job_start(job, command, input, capture);
	return job_wait(job);
}

void job_clear(struct job *job)
{
	job_wait(job);
	g_bytes_unref(job->output);
	g_bytes_unref(job->errors);
	*job = (struct job){};
}

void job_show_errors(const struct job *job)
{
	if (g_bytes_get_size(job->errors))
		fwrite(g_bytes_get_data(job->errors, nullptr), 1, g_bytes_get_size(job->errors),
		       stderr);
}

char *job_text(GBytes *bytes)
{
	return g_bytes_get_size(bytes) ?
		       g_strndup(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)) :
		       g_strdup("");
}

char *job_answer(GPtrArray *command)
{
	g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
	g_auto(Job) job = {};

	job_run(&job, command, nothing, CAPTURE_OUTPUT | CAPTURE_ERRORS);
	return job_text(job.output);
}
