/* Reading and writing whole files, with errors that are fit to show. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>

/* Reads a regular file, by mapping it if it is large; or a pipe to its end. */
GBytes *files_read(const char *path, GError **error);

/* Replaces a regular file whole or not at all; writes straight to a device or a pipe. */
bool files_write(const char *path, const char *data, size_t size_bytes, GError **error);

/* Writes everything to a descriptor; `name` is for the error. */
bool files_write_to(int fd, const char *name, const char *data, size_t size_bytes, GError **error);

/* The path with links resolved if it exists, else tidied. Free with g_free. */
char *files_canonical(const char *path);

/* If `path` lies in `folder`, the rest of it after the slash; else null. */
const char *files_below(const char *folder, const char *path);

static inline int64_t files_modified_ns(const struct stat *status)
{
	return status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

const char *files_base_name(const char *path);

/* A path under the prefix where this program is installed. Free with g_free. */
char *files_installed(const char *relative);

/* Fails now if files_write is bound to fail later. */
bool files_can_write(const char *path, GError **error);
