/* Reading and writing whole files. */
#include "tools/base/files.h"

#include "tools/base/fail.h"
#include "tools/base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAPPED_BYTES = 1 << 16 };

GBytes *files_read(const char *path, GError **error)
{
	g_autoptr(GMappedFile) mapped = nullptr;
	struct stat status;
	char *contents;
	size_t size_bytes;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
		fail(error, "%s: %s; check the path", path, g_strerror(errno));
		return nullptr;
	}
	/* A process may have only so many mappings, and a program can have more sources. */
	if (S_ISFIFO(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size < MAPPED_BYTES))
		return g_file_get_contents(path, &contents, &size_bytes, error) ?
			       g_bytes_new_take(contents, size_bytes) :
			       nullptr;
	if (!S_ISREG(status.st_mode)) {
		fail(error, "%s is a %s; name a file", path,
		     S_ISDIR(status.st_mode) ? "folder" : "device");
		return nullptr;
	}
	mapped = g_mapped_file_new(path, false, error);
	return mapped ? g_mapped_file_get_bytes(mapped) : nullptr;
}

static bool cannot_write(GError **error, const char *name, int number)
{
	return fail(error, "cannot write %s: %s; %s", name, g_strerror(number),
		    number == ENOSPC || number == EDQUOT ? "free some space" :
							   "choose another place with -o");
}

bool files_can_write(const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return cannot_write(error, path, EISDIR);
	return access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0) ||
	       cannot_write(error, path, errno);
}

bool files_write_to(int fd, const char *name, const char *data, size_t size_bytes, GError **error)
{
	if (isatty(fd) || fd <= STDERR_FILENO)
		progress_end();
	while (size_bytes) {
		ssize_t written = write(fd, data, size_bytes);

		if (written < 0 && errno != EINTR)
			return cannot_write(error, name, errno);
		data += MAX(written, 0);
		size_bytes -= (size_t)MAX(written, 0);
	}
	return true;
}

bool files_write(const char *path, const char *data, size_t size_bytes, GError **error)
{
	g_autofree char *target = files_canonical(path);
	g_autofree char *folder = g_path_get_dirname(target);
	/* Not named after the target, whose name may be as long as a name can be. */
	g_autofree char *draft = g_build_filename(folder, ".linecost.XXXXXX", nullptr);
	struct stat status;
	bool exists = stat(path, &status) == 0, written;
	bool in_place = exists && (!S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/fd/") ||
				   g_str_has_prefix(path, "/dev/std"));
	/* g_file_set_contents would sync each file that it replaces: too slow for a listing. */
	int fd = in_place ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) :
			    g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC,
					   exists ? (int)status.st_mode & 0777 : 0666);

	if (fd < 0)
		return cannot_write(error, path, errno);
	if (exists && !in_place) /* the umask has narrowed it */
		fchmod(fd, status.st_mode & 0777);
	/* Past `ulimit -f`, the signal would end us with the draft left behind. */
	signal(SIGXFSZ, SIG_IGN);
	written = files_write_to(fd, path, data, size_bytes, error);
	if (close(fd) != 0 && written)
		written = cannot_write(error, path, errno);
	if (written && !in_place && rename(draft, target) != 0)
		written = cannot_write(error, path, errno);
	if (!written && !in_place)
		unlink(draft);
	return written;
}

char *files_canonical(const char *path)
{
	char *real = realpath(path, nullptr);

	return real ? real : g_canonicalize_filename(path, nullptr);
}

const char *files_below(const char *folder, const char *path)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

	return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 :
									   nullptr;
}

const char *files_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *files_installed(const char *relative)
{
	g_autofree char *self = files_canonical("/proc/self/exe");
	g_autofree char *path = g_build_filename(self, "..", "..", relative, nullptr);

	return g_canonicalize_filename(path, nullptr);
}
