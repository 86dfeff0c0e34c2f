/* Copies gcov's counters into the recording. */
#include "gcov.h"

#include "entry.h"
#include "lock.h"
#include "module.h"
#include "process.h"
#include "recording.h"
#include "sys.h"
#include "watcher.h"

/* One function's counters. */
struct span {
	uint64_t *live;
	uint64_t *saved; /* in the recording; null until its unit is closed, or for lack of room */
	uint32_t ident, count;
};

struct gcov_module {
	struct gcov_module *next;
	const void *owner;
	uint32_t number;
	struct vector spans;
	struct vector last; /* each counter as of the last checkpoint */
	size_t closed_spans;
	bool being_written;
	struct vector earlier; /* records from earlier runs or loads, newest first */
};

static struct gcov_module *modules;
static int pauses;

static void sweep(const struct gcov_module *module, bool save)
{
	const struct span *spans = module->spans.data;
	uint64_t *last = module->last.data;

	for (size_t s = 0; s < module->closed_spans; last += spans[s++].count) {
		for (uint32_t i = 0; i < spans[s].count; i++) {
			uint64_t now = __atomic_load_n(&spans[s].live[i], __ATOMIC_RELAXED);

			if (now == last[i])
				continue;
			if (save && spans[s].saved && !module->being_written)
				add(&spans[s].saved[i], now - last[i]);
			last[i] = now;
		}
	}
}

void gcov_checkpoint(void)
{
	for (struct gcov_module *module = modules; module && !pauses; module = module->next)
		sweep(module, true);
}

void gcov_rebase(void)
{
	for (struct gcov_module *module = modules; module; module = module->next)
		sweep(module, false);
}

void gcov_detach(const void *owner)
{
	for (struct gcov_module **link = &modules, *module; (module = *link);
	     link = &module->next) {
		if (module->owner != owner)
			continue;
		if (!pauses)
			sweep(module, true);
		/* The program stays loaded, and its libraries' destructors may yet call it. */
		module->being_written = true;
		if (module_is_program((uintptr_t)owner))
			return;
		*link = module->next;
		vector_clear(&module->spans);
		vector_clear(&module->last);
		vector_clear(&module->earlier);
		sys(munmap, module, sizeof(*module));
		return;
	}
}

void linecost_gcov_written(const void *owner)
{
	if (!process_shares_memory())
		return;
	lock_take();
	for (struct gcov_module *module = modules; module; module = module->next) {
		if (module->owner != owner)
			continue;
		sweep(module, false);
		module->being_written = false;
	}
	lock_release();
}

/* These act in a vfork child too, which changes its parent's counters. */
void linecost_gcov_pause(void)
{
	if (!process_shares_memory())
		return;
	lock_take();
	gcov_checkpoint();
	pauses++;
	lock_release();
}

void linecost_gcov_resume(void)
{
	if (!process_shares_memory())
		return;
	lock_take();
	if (pauses) {
		if (--pauses == 0)
			gcov_rebase();
	}
	lock_release();
}

static struct gcov_module *add_module(const void *owner)
{
	struct gcov_module *module = sys_alloc(sizeof(*module));
	struct arena_cursor cursor = {};
	struct recording_gcov *unit, **slot;

	if (!module)
		return nullptr;
	module->owner = owner;
	module->number = module_number_at((uintptr_t)owner);
	while ((unit = arena_next_gcov(&recording, &cursor)))
		if (unit->module == module->number &&
		    (slot = vector_grow(&module->earlier, sizeof(*slot))))
			*slot = unit;
	lock_take();
	module->next = modules;
	modules = module;
	watcher_start();
	lock_release();
	return module;
}

/* Called from constructors, which the loader runs one at a time. */
static struct gcov_module *find_module(const void *owner)
{
	if (!process_shares_memory())
		return nullptr;
	for (struct gcov_module *module = modules; module; module = module->next)
		if (module->owner == owner)
			return module;
	return add_module(owner);
}

void linecost_gcov_function(const void *owner, uint32_t ident, uint64_t *counters, uint32_t count)
{
	struct gcov_module *module = find_module(owner);
	struct span *span;

	if (!module)
		return;
	/* Checkpoints read only closed spans, so the lock is needed only if the vector moves. */
	if (vector_is_full(&module->spans, sizeof(*span))) {
		lock_take();
		span = vector_grow(&module->spans, sizeof(*span));
		lock_release();
	} else {
		span = vector_grow(&module->spans, sizeof(*span));
	}
	if (span)
		*span = (struct span){ .live = counters, .ident = ident, .count = count };
	else
		arena_flag(&recording, RECORDING_FULL);
}

/* A module names its units in the same order every time. */
static struct recording_gcov *take_earlier(struct gcov_module *module,
					   const struct recording_gcov *shape, const char *path)
{
	struct recording_gcov *unit;

	if (module->earlier.size_bytes == 0)
		return nullptr;
	module->earlier.size_bytes -= sizeof(void *);
	unit = *(struct recording_gcov **)((char *)module->earlier.data +
					   module->earlier.size_bytes);
	if (unit->stamp != shape->stamp || unit->functions != shape->functions ||
	    unit->counters != shape->counters ||
	    bytes_length(path) != bytes_length(gcov_record_path(unit)) ||
	    !bytes_equal(path, gcov_record_path(unit), bytes_length(path)))
		return nullptr;
	return unit;
}

static void close_unit(struct gcov_module *module, const char *path, uint32_t stamp)
{
	struct span *spans = (struct span *)module->spans.data + module->closed_spans;
	struct recording_gcov shape = { .module = module->number, .stamp = stamp }, *unit;
	uint64_t *saved;

	shape.functions =
		(uint32_t)(module->spans.size_bytes / sizeof(*spans) - module->closed_spans);
	for (uint32_t i = 0; i < shape.functions; i++)
		shape.counters += spans[i].count;
	if (shape.counters && !vector_grow(&module->last, shape.counters * sizeof(uint64_t))) {
		module->spans.size_bytes = module->closed_spans * sizeof(*spans);
		arena_flag(&recording, RECORDING_FULL);
		return;
	}
	module->closed_spans += shape.functions;
	unit = take_earlier(module, &shape, path);
	if (!unit && (unit = arena_new_gcov(&recording, &shape, path))) {
		for (uint32_t i = 0; i < shape.functions; i++)
			gcov_record_functions(unit)[i] =
				(struct recording_gcov_function){ spans[i].ident, spans[i].count };
		arena_publish(&recording, &unit->record, RECORD_GCOV, unit->record.size_bytes);
	}
	if (!unit)
		return;
	saved = gcov_record_counters(unit);
	for (uint32_t i = 0; i < shape.functions; saved += spans[i++].count)
		spans[i].saved = saved;
}

void linecost_gcov_unit(const void *owner, const char *gcda_path, uint32_t stamp)
{
	struct gcov_module *module = find_module(owner);

	if (!module)
		return;
	lock_take();
	close_unit(module, gcda_path, stamp);
	lock_release();
	recording_check_room();
}
