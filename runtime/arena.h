/* Allocation and lookup in a mapped recording, shared by the runtime and the tools.
 *
 * Any number of threads and forked processes may write at once: nothing here takes a lock, and
 * all of it is signal-safe. References come from a file, so each is checked before use.
 */
#pragma once

#include "format.h"

#include <stddef.h>

struct arena {
	struct recording_header *header;
	size_t mapped_bytes;
};

/* What the header says is used. A file that is growing, or damaged, may claim more than it has. */
static inline size_t arena_claimed_bytes(const struct arena *arena)
{
	return (size_t)(uint32_t)arena->header->extent * RECORDING_REF_UNIT;
}

static inline size_t arena_used_bytes(const struct arena *arena)
{
	size_t claimed = arena_claimed_bytes(arena);

	return claimed < arena->mapped_bytes ? claimed : arena->mapped_bytes;
}

static inline uint32_t arena_ref(const struct arena *arena, const void *thing)
{
	return (uint32_t)(((const char *)thing - (const char *)arena->header) / RECORDING_REF_UNIT);
}

static inline void arena_flag(const struct arena *arena, enum recording_flag flag)
{
	__atomic_or_fetch(&arena->header->flags, flag, __ATOMIC_SEQ_CST);
}

/* Lets the arena grow to the size of its mapping, which the file must have. */
void arena_open(const struct arena *arena);

/* Stops all growth, and returns the size to which the file may be cut. */
size_t arena_seal(const struct arena *arena);

/* Returns null unless `size_bytes` at `ref` lie in the used part. */
void *arena_at(const struct arena *arena, uint32_t ref, size_t size_bytes);

/* Returns zeroed space that is backed by disk, or null: with RECORDING_FULL set, unless the
 * arena is sealed. */
void *arena_alloc(const struct arena *arena, size_t size_bytes, size_t alignment);

/* Makes a filled-in record visible. */
void arena_publish(const struct arena *arena, struct recording_record *record,
		   enum recording_record_type type, size_t size_bytes);

/* Starts as { 0 }. */
struct arena_cursor {
	const struct recording_record *last;
	size_t steps;
};

/* Returns the next record of that type, newest first, with at least `size_bytes`; or null. */
void *arena_next(const struct arena *arena, struct arena_cursor *cursor,
		 enum recording_record_type type, size_t size_bytes);

/* Finds or adds a child: a whole tally if the key is a tally's. null in gives null out. */
struct recording_node *arena_child(const struct arena *arena, struct recording_node *parent,
				   uint64_t key);

/* Adds to the tally under `node`; returns false if there is no room. */
bool arena_tally(const struct arena *arena, struct recording_node *node, uint64_t key, uint64_t ns,
		 uint64_t samples);

/* Returns the module's number, adding it if need be; 0 if there is no room. */
uint32_t arena_module(const struct arena *arena, const struct recording_id *id, const char *path);

/* Adds a thread and returns its number; 0, for "the others", once there are too many. */
uint16_t arena_thread(const struct arena *arena, uint32_t pid, uint32_t tid, const char *name);

/* The three arrays behind a gcov record's header. */
static inline struct recording_gcov_function *gcov_record_functions(struct recording_gcov *unit)
{
	return (struct recording_gcov_function *)(unit + 1);
}

static inline uint64_t *gcov_record_counters(struct recording_gcov *unit)
{
	return (uint64_t *)(gcov_record_functions(unit) + unit->functions);
}

static inline char *gcov_record_path(struct recording_gcov *unit)
{
	return (char *)(gcov_record_counters(unit) + unit->counters);
}

/* Like arena_next, and skips records whose arrays do not fit or whose path does not end. */
struct recording_gcov *arena_next_gcov(const struct arena *arena, struct arena_cursor *cursor);

/* Returns an unpublished record shaped like `shape`, for the caller to add the functions. */
struct recording_gcov *arena_new_gcov(const struct arena *arena, const struct recording_gcov *shape,
				      const char *path);

/* Adds a block of whole pages of counters. */
struct recording_block *arena_new_block(const struct arena *arena, uint32_t module,
					uint32_t counter_bytes, uint32_t owner);
