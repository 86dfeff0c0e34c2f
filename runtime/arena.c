/* Allocation and lookup in a mapped recording. Everything here is signal-safe. */
#include "arena.h"

#include "sys.h"

#include <errno.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { MAX_THREAD_RECORDS = 1024 };

static size_t set_capacity(const struct arena *arena, bool sealed)
{
	uint64_t extent = load(&arena->header->extent), capacity;

	do
		capacity = sealed ? (uint32_t)extent : arena->mapped_bytes / RECORDING_REF_UNIT;
	while (!swap_if(&arena->header->extent, &extent, capacity << 32 | (uint32_t)extent));
	return capacity * RECORDING_REF_UNIT;
}

void arena_open(const struct arena *arena)
{
	set_capacity(arena, false);
}

size_t arena_seal(const struct arena *arena)
{
	size_t size_bytes = ROUND_UP(set_capacity(arena, true), RECORDING_PAGE);

	store(&arena->header->committed_bytes, size_bytes);
	return size_bytes;
}

void *arena_at(const struct arena *arena, uint32_t ref, size_t size_bytes)
{
	size_t offset = (size_t)ref * RECORDING_REF_UNIT, used = arena_used_bytes(arena);

	if (offset < sizeof(*arena->header) || offset > used || size_bytes > used - offset)
		return nullptr;
	return (char *)arena->header + offset;
}

/* The file is sparse. Touching a hole on a full disk raises SIGBUS; this returns an error. */
static bool commit(const struct arena *arena, size_t end)
{
	uint64_t from = load(&arena->header->committed_bytes), to = ROUND_UP(end, RECORDING_PAGE);
	long result;

	if (to <= from)
		return true;
	result = sys(madvise, (char *)arena->header + from, to - from, MADV_POPULATE_WRITE);
	if (result < 0 && result != -EINVAL) /* EINVAL: a kernel before 5.14 */
		return false;
	while (from < to && !swap_if(&arena->header->committed_bytes, &from, to))
		continue;
	return true;
}

static bool is_sealed(const struct arena *arena)
{
	return load(&arena->header->extent) >> 32 < arena->mapped_bytes / RECORDING_REF_UNIT;
}

void *arena_alloc(const struct arena *arena, size_t size_bytes, size_t alignment)
{
	uint64_t extent = load(&arena->header->extent), start, end;

	do {
		start = ROUND_UP((uint64_t)(uint32_t)extent * RECORDING_REF_UNIT, alignment);
		end = ROUND_UP(start + size_bytes, RECORDING_REF_UNIT);
		if (end > (extent >> 32) * RECORDING_REF_UNIT || end > arena->mapped_bytes ||
		    !commit(arena, end)) {
			/* A sample that races with the end of the process is late, and no loss. */
			if (!is_sealed(arena))
				arena_flag(arena, RECORDING_FULL);
			return nullptr;
		}
	} while (!swap_if(&arena->header->extent, &extent,
			  (extent >> 32) << 32 | end / RECORDING_REF_UNIT));
	return (char *)arena->header + start;
}

void arena_publish(const struct arena *arena, struct recording_record *record,
		   enum recording_record_type type, size_t size_bytes)
{
	record->type = type;
	record->size_bytes = size_bytes;
	record->next = load(&arena->header->records);
	while (!swap_if(&arena->header->records, &record->next, arena_ref(arena, record)))
		continue;
}

/* More steps than this along any list mean that a damaged file has a cycle. */
static size_t step_limit(const struct arena *arena)
{
	return arena_used_bytes(arena) / sizeof(struct recording_node);
}

void *arena_next(const struct arena *arena, struct arena_cursor *cursor,
		 enum recording_record_type type, size_t size_bytes)
{
	while (cursor->steps++ < step_limit(arena)) {
		uint32_t ref = cursor->last ? cursor->last->next : load(&arena->header->records);
		struct recording_record *record = arena_at(arena, ref, sizeof(*record));

		if (!record)
			break;
		cursor->last = record;
		if (record->type == type && record->size_bytes >= size_bytes &&
		    arena_at(arena, ref, record->size_bytes))
			return record;
	}
	return nullptr;
}

static size_t node_bytes(uint64_t key)
{
	return frame_module(key) == FRAME_MODULE_TALLY ? sizeof(struct recording_tally) :
							 sizeof(struct recording_node);
}

static struct recording_node *find_sibling(const struct arena *arena, uint32_t ref, uint64_t key)
{
	for (size_t steps = step_limit(arena); steps; steps--) {
		struct recording_node *node = arena_at(arena, ref, sizeof(*node));

		if (!node)
			break;
		if (node->key == key)
			return arena_at(arena, ref, node_bytes(key));
		ref = node->sibling;
	}
	return nullptr;
}

struct recording_node *arena_child(const struct arena *arena, struct recording_node *parent,
				   uint64_t key)
{
	struct recording_node *fresh = nullptr;
	uint32_t first;

	if (!parent)
		return nullptr;
	first = load(&parent->child);
	do {
		struct recording_node *found = find_sibling(arena, first, key);

		if (found)
			return found;
		if (!fresh)
			fresh = arena_alloc(arena, node_bytes(key), RECORDING_REF_UNIT);
		if (!fresh)
			return nullptr;
		fresh->key = key;
		fresh->sibling = first;
	} while (!swap_if(&parent->child, &first, arena_ref(arena, fresh)));
	return fresh;
}

bool arena_tally(const struct arena *arena, struct recording_node *node, uint64_t key, uint64_t ns,
		 uint64_t samples)
{
	struct recording_tally *tally = (struct recording_tally *)arena_child(arena, node, key);

	if (!tally)
		return false;
	add(&tally->ns, ns);
	add(&tally->samples, samples);
	return true;
}

uint32_t arena_module(const struct arena *arena, const struct recording_id *id, const char *path)
{
	struct arena_cursor cursor = {};
	struct recording_module *module;
	size_t path_bytes = bytes_length(path) + 1;

	while ((module = arena_next(arena, &cursor, RECORD_MODULE, sizeof(*module))))
		if (bytes_equal(&module->id, id, sizeof(*id)))
			return module->number;
	if (load(&arena->header->modules) >= FRAME_MODULE_TALLY / 2)
		return 0;
	module = arena_alloc(arena, sizeof(*module) + path_bytes, RECORDING_REF_UNIT);
	if (!module)
		return 0;
	module->id = *id;
	module->number = add(&arena->header->modules, 1);
	bytes_copy(module->path, path, path_bytes);
	arena_publish(arena, &module->record, RECORD_MODULE, sizeof(*module) + path_bytes);
	return module->number;
}

uint16_t arena_thread(const struct arena *arena, uint32_t pid, uint32_t tid, const char *name)
{
	struct recording_thread *thread;

	if (load(&arena->header->threads) >= MAX_THREAD_RECORDS)
		return 0;
	thread = arena_alloc(arena, sizeof(*thread), RECORDING_REF_UNIT);
	if (!thread)
		return 0;
	thread->number = add(&arena->header->threads, 1);
	thread->pid = pid;
	thread->tid = tid;
	text_add(&TEXT_IN(thread->name), name);
	arena_publish(arena, &thread->record, RECORD_THREAD, sizeof(*thread));
	return (uint16_t)thread->number;
}

static size_t gcov_path_offset(const struct recording_gcov *unit)
{
	return sizeof(*unit) + (size_t)unit->functions * sizeof(struct recording_gcov_function) +
	       (size_t)unit->counters * sizeof(uint64_t);
}

struct recording_gcov *arena_next_gcov(const struct arena *arena, struct arena_cursor *cursor)
{
	struct recording_gcov *unit;

	while ((unit = arena_next(arena, cursor, RECORD_GCOV, sizeof(*unit))))
		if (gcov_path_offset(unit) < unit->record.size_bytes &&
		    ((const char *)unit)[unit->record.size_bytes - 1] == '\0')
			break;
	return unit;
}

struct recording_gcov *arena_new_gcov(const struct arena *arena, const struct recording_gcov *shape,
				      const char *path)
{
	size_t path_bytes = bytes_length(path) + 1;
	size_t size_bytes = gcov_path_offset(shape) + path_bytes;
	struct recording_gcov *unit = arena_alloc(arena, size_bytes, RECORDING_REF_UNIT);

	if (!unit)
		return nullptr;
	*unit = *shape;
	unit->record.size_bytes = size_bytes;
	bytes_copy(gcov_record_path(unit), path, path_bytes);
	return unit;
}

struct recording_block *arena_new_block(const struct arena *arena, uint32_t module,
					uint32_t counter_bytes, uint32_t owner)
{
	struct recording_block *block = arena_alloc(arena, sizeof(*block), RECORDING_REF_UNIT);
	void *counters = block ? arena_alloc(arena, counter_bytes, RECORDING_PAGE) : nullptr;

	if (!counters)
		return nullptr;
	block->module = module;
	block->owner = owner;
	block->counters = arena_ref(arena, counters);
	block->counter_bytes = counter_bytes;
	arena_publish(arena, &block->record, RECORD_BLOCK, sizeof(*block));
	return block;
}
