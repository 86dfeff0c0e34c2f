/* The folders that hold a program's recordings. */
#include "tools/read/store.h"

#include "tools/base/fail.h"
#include "tools/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *chosen_folder(void)
{
	const char *folder = g_getenv("LINECOST_DIR");

	return folder && *folder ? folder : nullptr;
}

static bool is_ours_alone(const char *folder)
{
	struct stat status;

	return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* In the order in which the runtime tries them. */
static GPtrArray *folders_of(const struct binary *program)
{
	GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(folders, chosen_folder() ? files_canonical(chosen_folder()) :
						   g_strconcat(program->path,
							       RECORDING_FOLDER_SUFFIX, nullptr));
	g_ptr_array_add(folders, g_build_filename(g_get_user_state_dir(), "linecost", nullptr));
	g_ptr_array_add(folders, g_strdup_printf(RECORDING_LAST_RESORT "%u", geteuid()));
	return folders;
}

static char *file_prefix(const struct recording_id *id)
{
	GString *prefix = g_string_new(nullptr);

	for (size_t i = 0; i < sizeof(id->bytes); i++)
		g_string_append_printf(prefix, "%02x", id->bytes[i]);
	return g_string_free(g_string_append_c(prefix, '.'), false);
}

static bool read_header(const char *path, struct recording_header *header)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool whole = fd >= 0 && read(fd, header, sizeof(*header)) == sizeof(*header);

	if (fd >= 0)
		close(fd);
	header->program_path[sizeof(header->program_path) - 1] = '\0';
	return whole;
}

static void stored_free(void *data)
{
	g_free(((struct stored *)data)->path);
	g_free(data);
}

static int compare_stored(const void *left, const void *right)
{
	const char *a = (*(struct stored *const *)left)->path;
	const char *b = (*(struct stored *const *)right)->path;

	return strlen(a) != strlen(b) ? (int)strlen(a) - (int)strlen(b) : strcmp(a, b);
}

/* A shared folder holds other programs' recordings too, which are none of our business. */
static void list_folder(GPtrArray *list, const char *folder, const struct binary *program,
			bool shared)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, nullptr);
	g_autofree char *prefix = program ? file_prefix(&program->id) : nullptr;

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		struct stored stored = { g_build_filename(folder, name, nullptr),
					 prefix && g_str_has_prefix(name, prefix), 0 };
		struct recording_header header = {};

		if (g_str_has_suffix(name, RECORDING_SUFFIX) && read_header(stored.path, &header))
			stored.runs = header.runs;
		if (g_str_has_suffix(name, RECORDING_SUFFIX) &&
		    (stored.this_build || !shared ||
		     strcmp(header.program_path, program->path) == 0))
			g_ptr_array_add(list, g_memdup2(&stored, sizeof(stored)));
		else
			g_free(stored.path);
	}
	g_ptr_array_sort(list, compare_stored);
}

GPtrArray *store_list_folder(const char *folder, const struct binary *program)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(stored_free);

	list_folder(list, folder, program, false);
	return list;
}

GPtrArray *store_list(const struct binary *program)
{
	g_autoptr(GPtrArray) folders = folders_of(program);
	GPtrArray *list = g_ptr_array_new_with_free_func(stored_free);

	list_folder(list, folders->pdata[0], program, chosen_folder() != nullptr);
	for (unsigned i = 1; i < folders->len; i++)
		if (is_ours_alone(folders->pdata[i]) &&
		    strcmp(folders->pdata[i], folders->pdata[0]) != 0)
			list_folder(list, folders->pdata[i], program, true);
	return list;
}

static bool read_open_file(int fd, bool running, const char *path, struct pile *pile,
			   GError **error)
{
	static const char blank[sizeof(RECORDING_MAGIC) - 1];
	g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, false, error);
	g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : nullptr;
	size_t size_bytes = bytes ? g_bytes_get_size(bytes) : 0;

	if (!bytes)
		return false;
	/* Its process is just making it, or was killed at that moment. */
	if (size_bytes == 0 ||
	    (size_bytes >= sizeof(blank) &&
	     memcmp(g_bytes_get_data(bytes, nullptr), blank, sizeof(blank)) == 0))
		return true;
	return pile_add(pile, bytes, running, path, error);
}

bool store_read(const struct stored *stored, struct pile *pile, GError **error)
{
	int fd = open(stored->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool done;

	if (fd < 0)
		return errno == ENOENT ||
		       fail(error, "%s: %s; report as the user who ran the program", stored->path,
			    g_strerror(errno));
	done = read_open_file(fd, flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK,
			      stored->path, pile, error);
	close(fd);
	return done;
}

bool store_reset(const struct binary *program, unsigned *runs, GError **error)
{
	g_autoptr(GPtrArray) list = store_list(program);
	g_autofree char *beside = g_strconcat(program->path, RECORDING_FOLDER_SUFFIX, nullptr);

	*runs = 0;
	for (unsigned i = 0; i < list->len; i++) {
		const struct stored *stored = list->pdata[i];

		if (unlink(stored->path) != 0 && errno != ENOENT)
			return fail(error,
				    "cannot delete %s: %s; reset as the user who ran the program",
				    stored->path, g_strerror(errno));
		*runs += stored->runs;
	}
	rmdir(beside);
	return true;
}

/* System programs that are only preloaded get no folder beside them. */
static char *writable_folder(const struct binary *program)
{
	g_autoptr(GPtrArray) folders = folders_of(program);
	unsigned first =
		!chosen_folder() && !program->has_runtime && files_below("/usr", program->path);

	for (unsigned i = first; i < folders->len; i++) {
		const char *folder = folders->pdata[i];

		if (g_mkdir_with_parents(folder, i == 0 ? 0755 : 0700) == 0 &&
		    access(folder, W_OK) == 0 &&
		    ((i == 0 && chosen_folder()) || is_ours_alone(folder)))
			return g_strdup(folder);
	}
	return nullptr;
}

char *store_new_scratch(const struct binary *program, GError **error)
{
	g_autofree char *folder = writable_folder(program);
	g_autofree char *scratch =
		folder ? g_build_filename(folder, "run.XXXXXX", nullptr) : nullptr;

	if (!scratch || !g_mkdtemp(scratch)) {
		fail(error,
		     "cannot make a folder for the recording of %s; set LINECOST_DIR to one with "
		     "room",
		     program->name);
		return nullptr;
	}
	return g_steal_pointer(&scratch);
}

static int open_if_finished(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;

	if (fd >= 0 && (flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, &status) != 0 ||
			status.st_nlink != 1 || status.st_uid != geteuid())) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Replaces `into` by the sum of the two, if both are finished. */
static bool fold(const char *from, const char *into)
{
	int fds[] = { open_if_finished(into), open_if_finished(from) };
	g_auto(Pile) pile;
	bool folded;

	pile_init(&pile);
	folded = fds[0] >= 0 && fds[1] >= 0 &&
		 read_open_file(fds[0], false, into, &pile, nullptr) &&
		 read_open_file(fds[1], false, from, &pile, nullptr) && pile.files == 2 &&
		 files_write(into, (const char *)pile.arena.header, arena_seal(&pile.arena),
			     nullptr);
	for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	return folded;
}

/* The lock keeps a starting program from adding to the file before it is whole. */
static bool copy(const char *path, const char *target)
{
	int fd = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	g_autoptr(GBytes) bytes = nullptr;

	if (fd < 0)
		return false;
	flock(fd, LOCK_EX);
	bytes = files_read(path, nullptr);
	if (!bytes || !files_write_to(fd, target, g_bytes_get_data(bytes, nullptr),
				      g_bytes_get_size(bytes), nullptr))
		unlink(target);
	close(fd);
	return true;
}

/* Never replaces or follows what is at `target`: fails with EEXIST. */
static bool move(const char *path, const char *target)
{
	return renameat2(AT_FDCWD, path, AT_FDCWD, target, RENAME_NOREPLACE) == 0 ||
	       (errno == EINVAL && link(path, target) == 0) ||
	       (errno == EXDEV && copy(path, target));
}

static void keep(const char *path, const struct binary *program)
{
	g_autofree char *folder = writable_folder(program), *prefix = file_prefix(&program->id);

	for (unsigned number = 0; folder; number++) {
		g_autofree char *target =
			g_strdup_printf("%s/%s%u" RECORDING_SUFFIX, folder, prefix, number);

		if (move(path, target) || errno != EEXIST ||
		    (number >= RECORDING_SEPARATE_RUNS && fold(path, target)))
			return;
	}
}

void store_keep_scratch(const char *scratch, const struct binary *program)
{
	g_autoptr(GPtrArray) list = store_list_folder(scratch, program);

	for (unsigned i = 0; i < list->len; i++) {
		const struct stored *stored = list->pdata[i];
		struct recording_header header = {};
		g_autoptr(Binary) child = nullptr;

		if (!stored->this_build && read_header(stored->path, &header))
			child = binary_open(header.program_path, nullptr);
		if (stored->this_build)
			keep(stored->path, program);
		else if (child && child->has_runtime &&
			 memcmp(&child->id, &header.program, sizeof(child->id)) == 0)
			keep(stored->path, child);
		unlink(stored->path);
	}
	rmdir(scratch);
}
