/* System calls and small string helpers that bypass libc. */
#include "sys.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

uint64_t sys_clock_ns(clockid_t clock)
{
	struct timespec now = {};

	sys(clock_gettime, clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

void sys_nap(void)
{
	struct timespec nap = sys_timespec(20000);

	sys(nanosleep, &nap, 0);
}

void *sys_alloc(size_t size_bytes)
{
	long memory = sys(mmap, 0, size_bytes, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory < 0)
		return nullptr;
	sys(madvise, memory, size_bytes, MADV_DONTDUMP);
	return (void *)memory;
}

void *vector_grow(struct vector *vector, size_t more_bytes)
{
	if (vector_is_full(vector, more_bytes)) {
		size_t capacity_bytes = ROUND_UP(2 * (vector->size_bytes + more_bytes), PAGE_BYTES);
		long moved = vector->data ? sys(mremap, vector->data, vector->capacity_bytes,
						capacity_bytes, MREMAP_MAYMOVE) :
					    (long)sys_alloc(capacity_bytes);

		if (moved <= 0)
			return nullptr;
		vector->data = (void *)moved;
		vector->capacity_bytes = capacity_bytes;
	}
	vector->size_bytes += more_bytes;
	return (char *)vector->data + vector->size_bytes - more_bytes;
}

void vector_clear(struct vector *vector)
{
	if (vector->data)
		sys(munmap, vector->data, vector->capacity_bytes);
	*vector = (struct vector){};
}

bool sys_readable(uintptr_t address)
{
	/* The kernel fetches the mask before it finds that the request is invalid. */
	return address && sys(rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) == -EINVAL;
}

bool sys_read_file(const char *path, char *buffer, size_t size_bytes)
{
	long fd = sys(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long got = fd < 0 ? 0 : sys(read, fd, buffer, size_bytes - 1);

	if (fd >= 0)
		sys(close, fd);
	buffer[got > 0 ? got : 0] = '\0';
	return got > 0;
}

bool sys_read_thread_file(int tid, const char *name, char *buffer, size_t size_bytes)
{
	char path[64];
	struct text text = TEXT_IN(path);

	text_add(&text, "/proc/self/task/");
	text_add_number(&text, (uint64_t)tid);
	text_add(&text, "/");
	text_add(&text, name);
	return sys_read_file(path, buffer, size_bytes);
}

const char *sys_stat_fields(const char *stat)
{
	const char *fields = "";

	/* The name may itself hold brackets, so it ends at the last one. */
	for (; *stat; stat++)
		if (stat[0] == ')' && stat[1] == ' ')
			fields = stat + 2;
	return fields;
}

uint64_t sys_block_signals(void)
{
	uint64_t all = UINT64_MAX, before = 0;

	sys(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof(all));
	return before;
}

void sys_restore_signals(uint64_t mask)
{
	sys(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof(mask));
}

void text_add(struct text *text, const char *string)
{
	while (*string && text->length + 1 < text->size_bytes)
		text->data[text->length++] = *string++;
	text->data[text->length] = '\0';
	text->overflow |= *string != '\0';
}

void text_add_number(struct text *text, uint64_t number)
{
	char digits[24];
	char *first = digits + sizeof(digits) - 1;

	*first = '\0';
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	text_add(text, first);
}

void text_add_hex(struct text *text, const uint8_t *bytes, size_t count)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < count; i++)
		text_add(text, (char[]){ digits[bytes[i] >> 4], digits[bytes[i] & 15], '\0' });
}

uint64_t text_scan_number(const char **cursor)
{
	const char *at = *cursor;
	uint64_t number = 0, base = 10;

	while (*at == ' ')
		at++;
	if (at[0] == '0' && at[1] == 'x') {
		base = 16;
		at += 2;
	}
	for (;; at++) {
		if (*at >= '0' && *at <= '9')
			number = number * base + (uint64_t)(*at - '0');
		else if (base == 16 && *at >= 'a' && *at <= 'f')
			number = number * base + (uint64_t)(*at - 'a' + 10);
		else
			break;
	}
	*cursor = at;
	return number;
}

size_t bytes_length(const char *string)
{
	size_t length = 0;

	while (string[length])
		length++;
	return length;
}

bool bytes_equal(const void *left, const void *right, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (((const char *)left)[i] != ((const char *)right)[i])
			return false;
	return true;
}

void bytes_copy(void *to, const void *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		((char *)to)[i] = ((const char *)from)[i];
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

uint64_t bytes_hash(uint64_t hash, const void *bytes, size_t count)
{
	const uint8_t *at = bytes;
	uint64_t word;

	hash = mix(hash, count);
	for (; count >= sizeof(word); count -= sizeof(word), at += sizeof(word)) {
		__builtin_memcpy(&word, at, sizeof(word));
		hash = mix(hash, word);
	}
	word = 0;
	bytes_copy(&word, at, count);
	return mix(hash, word);
}
