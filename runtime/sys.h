/* System calls and small string helpers that bypass libc.
 *
 * Going straight to the kernel leaves errno alone, is no cancellation point, binds no symbol
 * lazily and meets no sanitizer's interceptor. Everything here is signal-safe.
 */
#pragma once

#include "cpu.h"

#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>

#define SYS_CALL(name, a, b, c, d, e, f, ...) \
	cpu_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define sys(...) SYS_CALL(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ROUND_UP(value, unit) (((value) + (unit) - 1) / (unit) * (unit))

#define load(pointer) __atomic_load_n(pointer, __ATOMIC_SEQ_CST)
#define store(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_SEQ_CST)
#define add(pointer, value) __atomic_add_fetch(pointer, value, __ATOMIC_SEQ_CST)
#define exchange(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_SEQ_CST)
#define swap_if(pointer, expected, value)                                              \
	__atomic_compare_exchange_n(pointer, expected, value, false, __ATOMIC_SEQ_CST, \
				    __ATOMIC_SEQ_CST)

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number) - 1))
constexpr uint32_t KERNEL_SA_RESTORER = 0x04000000U;

enum { PAGE_BYTES = 4096, NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

/* The kernel's three CPU clocks: ticks in any mode, ticks in user mode, and exact time. */
enum cpu_clock { CLOCK_TICKS, CLOCK_USER_TICKS, CLOCK_EXACT };

/* A clock of thread `tid`, or of the caller for 0. */
static inline clockid_t sys_thread_clock(int tid, enum cpu_clock which)
{
	return (clockid_t)(~(unsigned)tid << 3 | 4 | which);
}

/* Returns 0 if the clock is gone. */
uint64_t sys_clock_ns(clockid_t clock);

static inline struct timespec sys_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

/* Lets another thread get on, for a few microseconds. */
void sys_nap(void);

/* Zeroed private memory that stays out of core dumps, or null. */
void *sys_alloc(size_t size_bytes);

/* An array that can move as it grows. Starts zeroed. */
struct vector {
	void *data;
	size_t size_bytes, capacity_bytes;
};

static inline bool vector_is_full(const struct vector *vector, size_t more_bytes)
{
	return more_bytes > vector->capacity_bytes - vector->size_bytes;
}

/* Returns the start of the added bytes, or null. */
void *vector_grow(struct vector *vector, size_t more_bytes);
void vector_clear(struct vector *vector);

/* Whether the eight bytes at `address` can be read. */
bool sys_readable(uintptr_t address);

/* Reads the start of a file as a string. Returns false, with an empty string, on failure. */
bool sys_read_file(const char *path, char *buffer, size_t size_bytes);

/* The same for a file in /proc about a thread of this process. */
bool sys_read_thread_file(int tid, const char *name, char *buffer, size_t size_bytes);

/* Returns what follows the name in the text of a /proc stat file: "S 1234 ...". */
const char *sys_stat_fields(const char *stat);

/* Blocks every signal and returns the mask to hand to sys_restore_signals. */
uint64_t sys_block_signals(void);
void sys_restore_signals(uint64_t mask);

/* A string built in the caller's buffer. It stays terminated; `overflow` says if it was cut. */
struct text {
	char *data;
	size_t size_bytes, length;
	bool overflow;
};

#define TEXT_IN(array) ((struct text){ .data = (array), .size_bytes = sizeof(array) })

void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uint64_t number);
void text_add_hex(struct text *text, const uint8_t *bytes, size_t count);

/* Reads a decimal or 0x number after any blanks, and moves *cursor past it. */
uint64_t text_scan_number(const char **cursor);

size_t bytes_length(const char *string);
bool bytes_equal(const void *left, const void *right, size_t count);
void bytes_copy(void *to, const void *from, size_t count);

/* Takes the bytes into `hash`. Recordings are named by it, so it must stay as it is. */
uint64_t bytes_hash(uint64_t hash, const void *bytes, size_t count);
