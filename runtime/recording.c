/* This process's recording: choosing its file, and mapping it. */
#include "recording.h"

#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { STACK_ROOM_BYTES = 32 << 20, COUNTER_COPIES = 1024, MAX_FILES = 1 << 16 };
constexpr size_t MAX_ROOM_BYTES = (size_t)16 << 30;
#define OPEN_FLAGS (O_RDWR | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

struct arena recording;

static char file_path[PATH_MAX];
static struct stat file_stat;

struct request {
	const char *program_path;
	const struct recording_id *id;
	size_t room_bytes;
};

static void complain(const char *what, const char *where, const char *why)
{
	static bool said;
	static char buffer[PATH_MAX + 256];
	struct text line = TEXT_IN(buffer);

	if (exchange(&said, true))
		return;
	text_add(&line, "linecost: recording ");
	text_add(&line, what);
	text_add(&line, where);
	for (size_t i = 0; i < line.length; i++)
		if ((unsigned char)buffer[i] < ' ')
			buffer[i] = '?';
	text_add(&line, why);
	sys(write, 2, buffer, line.length);
}

static size_t within_limit(size_t size_bytes, int resource, size_t divisor)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	sys(prlimit64, 0, resource, 0, &limit);
	if (size_bytes > limit.rlim_cur / divisor)
		size_bytes = limit.rlim_cur / divisor;
	return size_bytes / PAGE_BYTES * PAGE_BYTES;
}

static bool is_ours_alone(const struct stat *status)
{
	return status->st_uid == (uid_t)sys(geteuid) && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Whether an earlier run left a sound file, with room for this run too. */
static bool can_continue(long fd, const struct request *request)
{
	struct recording_header header = {};
	size_t used_bytes;

	if (sys(pread64, fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	used_bytes = (size_t)(uint32_t)header.extent * RECORDING_REF_UNIT;
	return bytes_equal(header.magic, RECORDING_MAGIC, sizeof(header.magic)) &&
	       header.version == RECORDING_VERSION &&
	       bytes_equal(&header.program, request->id, sizeof(header.program)) &&
	       used_bytes >= sizeof(header) && used_bytes <= (size_t)file_stat.st_size &&
	       used_bytes < request->room_bytes / 2;
}

static void start_header(struct recording_header *header, const struct request *request)
{
	header->version = RECORDING_VERSION;
	header->program = *request->id;
	header->extent = sizeof(*header) / RECORDING_REF_UNIT;
	text_add(&TEXT_IN(header->program_path), request->program_path);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	bytes_copy(header->magic, RECORDING_MAGIC, sizeof(header->magic));
}

/* The lock shows that every process of the earlier runs is gone. */
static void continue_header(struct recording_header *header)
{
	struct arena_cursor cursor = {};
	struct recording_block *block;

	if (header->open_processes)
		header->flags |= RECORDING_KILLED;
	header->open_processes = header->pending_forks = 0;
	while ((block = arena_next(&recording, &cursor, RECORD_BLOCK, sizeof(*block))))
		block->owner = 0;
}

/* Returns 0, -EEXIST if another name should be tried, or another negative errno. */
static long map_file(long fd, bool fresh, const struct request *request)
{
	static const char first_page[RECORDING_PAGE];
	long result;

	if (fresh) {
		sys(fstat, fd, &file_stat);
		sys(flock, fd, LOCK_EX);
		result = sys(pwrite64, fd, first_page, sizeof(first_page), 0);
		if (result != sizeof(first_page))
			return result < 0 ? result : -ENOSPC;
	} else if (sys(flock, fd, LOCK_EX | LOCK_NB) < 0 || sys(fstat, fd, &file_stat) < 0 ||
		   !S_ISREG(file_stat.st_mode) || file_stat.st_nlink != 1 ||
		   !is_ours_alone(&file_stat) || !can_continue(fd, request)) {
		return -EEXIST;
	}
	result = sys(ftruncate, fd, request->room_bytes);
	if (result == 0)
		result = sys(mmap, 0, request->room_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			     0);
	if (result < 0)
		return result;
	/* Without MADV_RANDOM each fault would read ahead through the hole. */
	sys(madvise, result, request->room_bytes, MADV_RANDOM);
	sys(madvise, result, request->room_bytes, MADV_DONTDUMP);
	recording = (struct arena){ (struct recording_header *)result, request->room_bytes };
	if (fresh)
		start_header(recording.header, request);
	else
		continue_header(recording.header);
	recording.header->committed_bytes = ROUND_UP(arena_used_bytes(&recording), RECORDING_PAGE);
	arena_open(&recording);
	return 0;
}

/* Puts "ID.NUMBER.rec" after the folder in `path`, and returns where that name starts. */
static const char *name_file(struct text path, const struct recording_id *id, unsigned number)
{
	size_t start = path.length + 1;

	text_add(&path, "/");
	text_add_hex(&path, id->bytes, sizeof(id->bytes));
	text_add(&path, ".");
	text_add_number(&path, number);
	text_add(&path, RECORDING_SUFFIX);
	return path.overflow ? "" : path.data + start;
}

static long take_file(long folder, struct text path, const struct request *request)
{
	const char *last_separate = name_file(path, request->id, RECORDING_SEPARATE_RUNS - 1);
	unsigned number = sys(faccessat, folder, last_separate, F_OK) ? 0 : RECORDING_SEPARATE_RUNS;
	long result = -EEXIST;

	for (; result == -EEXIST && number < MAX_FILES; number++) {
		const char *name = name_file(path, request->id, number);
		long fd = sys(openat, folder, name, OPEN_FLAGS | O_CREAT | O_EXCL, 0644);
		bool fresh = fd >= 0;

		if (!fresh && fd != -EEXIST)
			return fd;
		if (!fresh && number >= RECORDING_SEPARATE_RUNS)
			fd = sys(openat, folder, name, OPEN_FLAGS);
		if (fd < 0)
			continue;
		result = map_file(fd, fresh, request);
		if (result < 0 && fresh)
			sys(unlinkat, folder, name, 0);
		sys(close, fd);
	}
	return result;
}

static void make_parents(char *path, mode_t mode)
{
	for (char *at = path + 1; *at; at++) {
		if (*at != '/')
			continue;
		*at = '\0';
		sys(mkdirat, AT_FDCWD, path, mode);
		*at = '/';
	}
}

enum folder_kind {
	FOLDER_CHOSEN, /* by the user, who may share it or reach it through a link */
	FOLDER_BESIDE, /* readable by whoever can read the program */
	FOLDER_PRIVATE,
};

/* Records in the folder that the two strings name together. Returns 0 or a negative errno. */
static long record_in(const char *head, const char *tail, enum folder_kind kind,
		      const struct request *request)
{
	int flags = O_PATH | O_DIRECTORY | O_CLOEXEC | (kind == FOLDER_CHOSEN ? 0 : O_NOFOLLOW);
	mode_t mode = kind == FOLDER_PRIVATE ? 0700 : 0755;
	struct text path = TEXT_IN(file_path);
	struct stat status = {};
	long folder, result;

	if (head[0] != '/' && sys(getcwd, file_path, sizeof(file_path)) > 0) {
		path.length = bytes_length(file_path);
		text_add(&path, "/");
	}
	text_add(&path, head);
	text_add(&path, tail);
	if (path.overflow)
		return -ENAMETOOLONG;
	folder = sys(openat, AT_FDCWD, file_path, flags);
	if (folder == -ENOENT) {
		if (kind != FOLDER_BESIDE)
			make_parents(file_path, mode);
		result = sys(mkdirat, AT_FDCWD, file_path, mode);
		if (result < 0 && result != -EEXIST)
			return result;
		folder = sys(openat, AT_FDCWD, file_path, flags);
	}
	if (folder < 0)
		return folder;
	sys(fstat, folder, &status);
	result = kind == FOLDER_CHOSEN || is_ours_alone(&status) ?
			 take_file(folder, path, request) :
			 -EACCES;
	sys(close, folder);
	return result;
}

/* A full disk is reported rather than escaped from, which would fill another one. */
static bool worth_retrying(long result)
{
	return result < 0 && result != -ENOSPC && result != -EDQUOT;
}

static long record_somewhere(const struct request *request)
{
	const char *chosen = secure_getenv("LINECOST_DIR"), *home = secure_getenv("HOME");
	const char *state = secure_getenv("XDG_STATE_HOME");
	char uid[24];
	long result;

	if (chosen && *chosen)
		result = record_in(chosen, "", FOLDER_CHOSEN, request);
	else
		result = record_in(request->program_path, RECORDING_FOLDER_SUFFIX, FOLDER_BESIDE,
				   request);
	if (worth_retrying(result) && state && *state == '/')
		result = record_in(state, "/linecost", FOLDER_PRIVATE, request);
	else if (worth_retrying(result) && home && *home == '/')
		result = record_in(home, "/.local/state/linecost", FOLDER_PRIVATE, request);
	if (!worth_retrying(result))
		return result;
	text_add_number(&TEXT_IN(uid), (uint64_t)sys(geteuid));
	return record_in(RECORDING_LAST_RESORT, uid, FOLDER_PRIVATE, request);
}

static const char out_of_room[] = ": no room is left; free some space or set LINECOST_DIR\n";

bool recording_open(const char *path, const struct recording_id *id, size_t counter_bytes)
{
	struct request request = { path, id, STACK_ROOM_BYTES + COUNTER_COPIES * counter_bytes };
	long result;

	if (request.room_bytes > MAX_ROOM_BYTES)
		request.room_bytes = MAX_ROOM_BYTES;
	/* Passing the limit on file size would raise SIGXFSZ. */
	request.room_bytes = within_limit(request.room_bytes, RLIMIT_FSIZE, 1);
	request.room_bytes = within_limit(request.room_bytes, RLIMIT_AS, 16);
	result = request.room_bytes ? record_somewhere(&request) : -ENOSPC;
	if (result < 0)
		complain("stopped for ", path,
			 worth_retrying(result) ?
				 ": no folder can be written; set LINECOST_DIR to one\n" :
				 out_of_room);
	return result == 0;
}

/* After a chroot or a reset, the path may lead to another file, so check the one that was opened.
 */
static bool resize(size_t size_bytes)
{
	long fd = sys(openat, AT_FDCWD, file_path, OPEN_FLAGS);
	struct stat now = {};
	bool resized;

	if (fd < 0)
		return false;
	resized = sys(fstat, fd, &now) == 0 && now.st_dev == file_stat.st_dev &&
		  now.st_ino == file_stat.st_ino &&
		  within_limit(size_bytes, RLIMIT_FSIZE, 1) == size_bytes &&
		  sys(ftruncate, fd, size_bytes) == 0;
	sys(close, fd);
	return resized;
}

static bool shrunk;

void recording_shrink(void)
{
	shrunk = resize(arena_seal(&recording));
	if (!shrunk)
		arena_open(&recording);
}

void recording_regrow(void)
{
	if (shrunk && resize(recording.mapped_bytes))
		arena_open(&recording);
	else if (shrunk)
		arena_flag(&recording, RECORDING_FULL);
	shrunk = false;
}

void recording_check_room(void)
{
	if (load(&recording.header->flags) & RECORDING_FULL)
		complain("stopped in ", file_path, out_of_room);
}

bool recording_nearly_full(void)
{
	return arena_used_bytes(&recording) > recording.mapped_bytes / 4 * 3;
}
