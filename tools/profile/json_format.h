/* What the reader and the writer of JSON profiles agree on (docs/json-format.md). */
#pragma once

enum {
	JSON_VERSION = 1,
	JSON_MAX_BYTES = 1 << 30,
	JSON_MAX_NESTING = 32,
	JSON_MAX_STACK_DEPTH = 16384,
};

#define JSON_TOTALS(X)     \
	X(cpu_ns)          \
	X(user_ns)         \
	X(library_ns)      \
	X(kernel_ns)       \
	X(unattributed_ns) \
	X(samples)         \
	X(instructions)    \
	X(wait_ns)

/* In the order of enum time_kind. */
static const char *const json_time_kinds[] = { "user", "kernel", "wait" };

/* In the order of the bits of enum counted_by. */
static const char *const json_counted_by[] = { "gcov", "source", "assembly" };

/* A path as valid UTF-8, and back. Free with g_free. */
char *json_path_encode(const char *path);
char *json_path_decode(const char *text);
