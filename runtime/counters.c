/* Gives each thread its own copy of the counters that `linecost cc` adds. */
#include "counters.h"

#include "lock.h"
#include "recording.h"
#include "sys.h"
#include "thread.h"

#include <errno.h>
#include <sys/mman.h>

enum { TRIES_PER_REGION = 4 };

struct counted {
	const void *headers; /* tells the loaded file */
	uintptr_t start, size_bytes, mark;
	uint32_t number;
	bool retired, seen;
};

static struct vector modules;

#define EACH_COUNTED(module)                        \
	for (struct counted *module = modules.data; \
	     (char *)module < (char *)modules.data + modules.size_bytes; module++)

static struct recording_block *next_block(struct arena_cursor *cursor, const struct counted *module)
{
	struct recording_block *block;

	while ((block = arena_next(&recording, cursor, RECORD_BLOCK, sizeof(*block))))
		if (block->module == module->number && block->counter_bytes == module->size_bytes)
			break;
	return block;
}

/* Returns the counters of a block that no live process uses, or null if there is no room. */
static uint64_t *take_block(const struct counted *module)
{
	uint32_t pid = (uint32_t)sys(getpid), alive = pid;
	struct arena_cursor cursor = {};
	struct recording_block *block;

	while ((block = next_block(&cursor, module))) {
		uint32_t owner = load(&block->owner);

		if (owner == pid || owner == alive)
			continue;
		if (owner && sys(kill, owner, 0) != -ESRCH)
			alive = owner;
		else if (swap_if(&block->owner, &owner, pid))
			break;
	}
	if (!block)
		block = arena_new_block(&recording, module->number, (uint32_t)module->size_bytes,
					pid);
	return block ? arena_at(&recording, block->counters, module->size_bytes) : nullptr;
}

/* Replaces what is at the module's counters plus `offset`. Without a block, counts go nowhere. */
static void map_block(const struct counted *module, intptr_t offset, const uint64_t *block)
{
	uintptr_t address = module->start + (uintptr_t)offset;

	/* An old size of 0 asks for a second mapping of the same pages, with no descriptor. */
	if (block && sys(mremap, block, 0, module->size_bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
			 address) == (long)address)
		return;
	arena_flag(&recording, RECORDING_FULL);
	sys(mmap, address, module->size_bytes, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

static bool reserve(const struct counted *module, intptr_t offset)
{
	uintptr_t address = module->start + (uintptr_t)offset;
	long got = sys(mmap, address, module->size_bytes, PROT_NONE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (got >= 0 && got != (long)address)
		sys(munmap, got, module->size_bytes);
	return got >= 0 && got == (long)address;
}

static void unmap(const struct counted *module, intptr_t offset)
{
	if (offset)
		sys(munmap, module->start + (uintptr_t)offset, module->size_bytes);
}

static bool reserve_all(intptr_t offset)
{
	EACH_COUNTED(module) {
		if (reserve(module, offset))
			continue;
		while (module-- != modules.data)
			unmap(module, offset);
		return false;
	}
	return true;
}

void counters_place(struct thread *thread)
{
	static unsigned placed;

	if (thread->counter_offset)
		return;
	for (unsigned region = 0; region < CPU_COUNTER_REGIONS; region++) {
		for (int tries = 0; tries < TRIES_PER_REGION; tries++) {
			intptr_t offset = cpu_counter_offset(region, placed);

			if (!offset)
				break;
			placed++;
			if (!reserve_all(offset))
				continue;
			EACH_COUNTED(module)
				map_block(module, offset, take_block(module));
			thread->counter_offset = offset;
			return;
		}
	}
	arena_flag(&recording, RECORDING_SHARED_BLOCK);
}

/* A later module's place is taken, so the thread falls back on the first thread's counters. Its
 * old blocks stay mapped, as it may be using them until it gets the signal. */
static void share_first_block(struct thread *thread)
{
	arena_flag(&recording, RECORDING_SHARED_BLOCK);
	store(&thread->counter_offset, 0);
	if (thread == thread_self())
		cpu_set_counter_offset(0);
	else if (load(&thread->running))
		sampler_ask(thread);
}

static void attach(const struct counted *module)
{
	const uint64_t *early = (const uint64_t *)module->start;
	uint64_t *block = take_block(module);

	/* Its code may have run already, from an ifunc or another module's constructor. */
	for (size_t i = 0; block && i < module->size_bytes / sizeof(*block); i++)
		if (early[i])
			block[i] += early[i];
	map_block(module, 0, block);
	for (struct thread *thread = threads; thread; thread = thread->next) {
		if (thread->counter_offset && reserve(module, thread->counter_offset))
			map_block(module, thread->counter_offset, take_block(module));
		else if (thread->counter_offset)
			share_first_block(thread);
	}
}

static void release(const struct counted *module)
{
	struct arena_cursor cursor = {};
	struct recording_block *block;

	for (struct thread *thread = threads; thread; thread = thread->next)
		unmap(module, thread->counter_offset);
	while ((block = next_block(&cursor, module))) {
		uint32_t pid = (uint32_t)sys(getpid);

		swap_if(&block->owner, &pid, 0);
	}
}

/* A module's mark is in its own memory, so it is clear again after a reload at the same place. */
static int find_known(struct dl_phdr_info *info, size_t, void *)
{
	struct image image = image_from_loader(info);
	struct image_counters counters;

	if (image_counters(&image, &counters) && *counters.mark)
		EACH_COUNTED(module)
			module->seen |= module->headers == image.headers;
	return 0;
}

static int attach_new(struct dl_phdr_info *info, size_t, void *)
{
	static char path[4096];
	struct image image = image_from_loader(info);
	struct image_counters counters;
	struct recording_id id;
	struct counted *module;

	if (!image_counters(&image, &counters) || *counters.mark || counters.start == counters.end)
		return 0;
	*counters.mark = true;
	id = image_identify(&image, path);
	lock_take();
	module = vector_grow(&modules, sizeof(*module));
	if (module) {
		*module = (struct counted){ .headers = image.headers,
					    .start = counters.start,
					    .size_bytes = ROUND_UP(counters.end - counters.start,
								   PAGE_BYTES),
					    .mark = (uintptr_t)counters.mark,
					    .number = arena_module(&recording, &id, path) };
		attach(module);
	}
	lock_release();
	recording_check_room();
	return 0;
}

/* Called from constructors, which the loader runs one at a time. */
void counters_scan(void)
{
	struct counted *kept = modules.data;

	if (modules.size_bytes) {
		dl_iterate_phdr(find_known, nullptr);
		lock_take();
		EACH_COUNTED(module) {
			if (exchange(&module->seen, false))
				*kept++ = *module;
			else
				release(module);
		}
		modules.size_bytes = (size_t)((char *)kept - (char *)modules.data);
		lock_release();
	}
	dl_iterate_phdr(attach_new, nullptr);
}

bool counters_are_used(void)
{
	return modules.size_bytes > 0;
}

void counters_retire(const void *owner)
{
	EACH_COUNTED(module)
		module->retired |= module->mark == (uintptr_t)owner;
}

void counters_after_fork(void)
{
	for (struct thread *thread = threads; thread; thread = thread->next) {
		EACH_COUNTED(module)
			unmap(module, thread->counter_offset);
		if (exchange(&thread->counter_offset, 0) && thread == thread_self())
			cpu_set_counter_offset(0);
	}
	EACH_COUNTED(module)
		if (!module->retired)
			map_block(module, 0, take_block(module));
}
