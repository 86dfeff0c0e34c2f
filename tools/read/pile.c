/* The sum of any number of recordings. */
#include "tools/read/pile.h"

#include "tools/base/fail.h"

#include <string.h>
#include <sys/mman.h>

static const size_t record_bytes[] = {
	[RECORD_MODULE] = sizeof(struct recording_module) + 1,
	[RECORD_THREAD] = sizeof(struct recording_thread),
	[RECORD_GCOV] = sizeof(struct recording_gcov),
	[RECORD_BLOCK] = sizeof(struct recording_block),
};

struct far_child {
	const struct recording_node *parent;
	uint64_t key;
};

static unsigned hash_child(const void *data)
{
	const struct far_child *child = data;

	return (unsigned)((child->key ^ (uintptr_t)child->parent << 16) *
				  UINT64_C(0x9e3779b97f4a7c15) >>
			  32);
}

static gboolean is_same_child(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct far_child)) == 0;
}

void pile_init(struct pile *pile)
{
	*pile = (struct pile){
		.units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
		.blocks = g_hash_table_new(nullptr, nullptr),
		.far_children = g_hash_table_new_full(hash_child, is_same_child, g_free, nullptr)
	};
}

void pile_clear(struct pile *pile)
{
	if (pile->arena.header)
		munmap(pile->arena.header, pile->arena.mapped_bytes);
	g_clear_pointer(&pile->units, g_hash_table_unref);
	g_clear_pointer(&pile->blocks, g_hash_table_unref);
	g_clear_pointer(&pile->far_children, g_hash_table_unref);
}

uint64_t *pile_block_counters(const struct arena *arena, const struct recording_block *block)
{
	return arena_at(arena, block->counters, block->counter_bytes);
}

static bool is_well_formed(const struct arena *arena, struct recording_record *record)
{
	uint64_t counters = 0;

	switch (record->type) {
	case RECORD_MODULE:
		return ((const char *)record)[record->size_bytes - 1] == '\0';
	case RECORD_THREAD:
		return memchr(((struct recording_thread *)record)->name, '\0',
			      sizeof(((struct recording_thread *)record)->name));
	case RECORD_BLOCK:
		return pile_block_counters(arena, (struct recording_block *)record);
	default:
		for (uint32_t i = 0; i < ((struct recording_gcov *)record)->functions; i++)
			counters +=
				gcov_record_functions((struct recording_gcov *)record)[i].counters;
		return counters == ((struct recording_gcov *)record)->counters;
	}
}

GPtrArray *pile_records(const struct arena *arena, enum recording_record_type type)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
	GPtrArray *records = g_ptr_array_new();
	struct arena_cursor cursor = {};
	void *record;

	while (arena->header &&
	       (record = type == RECORD_GCOV ?
				 arena_next_gcov(arena, &cursor) :
				 arena_next(arena, &cursor, type, record_bytes[type])) &&
	       g_hash_table_add(seen, record))
		if (is_well_formed(arena, record))
			g_ptr_array_add(records, record);
	for (unsigned i = 0; i < records->len / 2; i++) {
		record = records->pdata[i];
		records->pdata[i] = records->pdata[records->len - 1 - i];
		records->pdata[records->len - 1 - i] = record;
	}
	return records;
}

bool pile_walk(const struct arena *arena, void *root,
	       void *(*visit)(void *data, void *caller, const struct recording_node *node),
	       void *data)
{
	enum { MAX_DEPTH = 1024 };
	struct level {
		uint32_t next;
		void *caller;
	} levels[MAX_DEPTH] = { { arena->header ? arena->header->root.child : 0, root } };
	size_t steps = 0;

	for (int depth = 0; depth >= 0;) {
		const struct recording_node *node;
		void *visited;

		if (!levels[depth].next) {
			depth--;
			continue;
		}
		node = arena_at(arena, levels[depth].next, sizeof(*node));
		if (!node || ++steps > arena_used_bytes(arena) / sizeof(*node) ||
		    depth + 1 == MAX_DEPTH ||
		    (frame_module(node->key) == FRAME_MODULE_TALLY &&
		     !arena_at(arena, levels[depth].next, sizeof(struct recording_tally))))
			return false;
		levels[depth].next = node->sibling;
		visited = visit(data, levels[depth].caller, node);
		if (frame_module(node->key) != FRAME_MODULE_TALLY)
			levels[++depth] = (struct level){ node->child, visited };
	}
	return true;
}

/* One recording on its way into the pile, whose numbers for modules and threads differ. */
struct adding {
	struct pile *pile;
	const struct arena *from;
	GHashTable *modules, *threads;
};

static uint32_t renumber(GHashTable *numbers, uint32_t number)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(number)));
}

static void add_names(struct adding *adding)
{
	g_autoptr(GPtrArray) modules = pile_records(adding->from, RECORD_MODULE);
	g_autoptr(GPtrArray) threads = pile_records(adding->from, RECORD_THREAD);
	const struct arena *to = &adding->pile->arena;

	for (unsigned i = 0; i < modules->len; i++) {
		const struct recording_module *module = modules->pdata[i];

		g_hash_table_insert(adding->modules, GUINT_TO_POINTER(module->number),
				    GUINT_TO_POINTER(arena_module(to, &module->id, module->path)));
	}
	for (unsigned i = 0; i < threads->len; i++) {
		const struct recording_thread *thread = threads->pdata[i];

		g_hash_table_insert(
			adding->threads, GUINT_TO_POINTER(thread->number),
			GUINT_TO_POINTER(arena_thread(to, thread->pid, thread->tid, thread->name)));
	}
}

static void add_counters(struct pile *pile, uint64_t *to, const uint64_t *from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!from[i])
			continue;
		to[i] += from[i];
		pile->counts_hash += from[i] * (uintptr_t)&to[i] * ((uintptr_t)&to[i] >> 3 | 1);
	}
}

static void add_unit(struct adding *adding, struct recording_gcov *unit)
{
	const struct arena *arena = &adding->pile->arena;
	struct recording_gcov shape = *unit, *sum;
	g_autofree char *key = nullptr;

	shape.module = renumber(adding->modules, unit->module);
	key = g_strdup_printf("%u %u %u %u %s", shape.module, unit->stamp, unit->functions,
			      unit->counters, gcov_record_path(unit));
	sum = g_hash_table_lookup(adding->pile->units, key);
	if (!sum && (sum = arena_new_gcov(arena, &shape, gcov_record_path(unit)))) {
		memcpy(gcov_record_functions(sum), gcov_record_functions(unit),
		       unit->functions * sizeof(struct recording_gcov_function));
		arena_publish(arena, &sum->record, RECORD_GCOV, sum->record.size_bytes);
		g_hash_table_insert(adding->pile->units, g_steal_pointer(&key), sum);
	}
	if (sum)
		add_counters(adding->pile, gcov_record_counters(sum), gcov_record_counters(unit),
			     unit->counters);
}

static void add_block(struct adding *adding, const struct recording_block *block)
{
	const struct arena *arena = &adding->pile->arena;
	uint32_t module = renumber(adding->modules, block->module);
	struct recording_block *sum =
		g_hash_table_lookup(adding->pile->blocks, GUINT_TO_POINTER(module));

	if (!sum && (sum = arena_new_block(arena, module, block->counter_bytes, 0)))
		g_hash_table_insert(adding->pile->blocks, GUINT_TO_POINTER(module), sum);
	if (sum)
		add_counters(adding->pile, pile_block_counters(arena, sum),
			     pile_block_counters(adding->from, block),
			     MIN(sum->counter_bytes, block->counter_bytes) / sizeof(uint64_t));
}

/* Like arena_child, but searches only the newest children in turn, and looks the others up. */
static void *child_of(struct pile *pile, struct recording_node *parent, uint64_t key)
{
	enum { NEAR_CHILDREN = 32 };
	struct recording_node *last = nullptr, *child, childless = {};
	uint32_t ref = parent->child;

	for (int i = 0; i < NEAR_CHILDREN && (last = arena_at(&pile->arena, ref, sizeof(*last)));
	     i++) {
		if (last->key == key)
			return last;
		ref = last->sibling;
	}
	child = last ? g_hash_table_lookup(pile->far_children, &(struct far_child){ parent, key }) :
		       nullptr;
	if (child || !(child = arena_child(&pile->arena, &childless, key)))
		return child;
	child->sibling = parent->child;
	parent->child = childless.child;
	if (last)
		g_hash_table_insert(pile->far_children,
				    g_memdup2(&(struct far_child){ parent, last->key },
					      sizeof(struct far_child)),
				    last);
	return child;
}

static void *add_node(void *data, void *caller, const struct recording_node *node)
{
	const struct recording_tally *tally = (const struct recording_tally *)node;
	const struct adding *adding = data;
	uint64_t module = frame_module(node->key), rest = node->key ^ module << FRAME_MODULE_SHIFT;
	struct recording_tally *sum;

	if (!caller) /* the pile is full */
		return nullptr;
	if (module != FRAME_MODULE_TALLY)
		return child_of(adding->pile, caller,
				frame_key(renumber(adding->modules, (uint32_t)module), 0) | rest);
	sum = child_of(adding->pile, caller,
		       node->key >> 16 << 16 | renumber(adding->threads, (uint16_t)node->key));
	if (sum) {
		sum->ns += tally->ns;
		sum->samples += tally->samples;
	}
	return nullptr;
}

static void add_header(struct pile *pile, const struct recording_header *from, bool running)
{
	struct recording_header *to = pile->arena.header;

	if (pile->files++ == 0) {
		memcpy(to->magic, from->magic, sizeof(to->magic));
		memcpy(to->program_path, from->program_path, sizeof(to->program_path) - 1);
		to->version = from->version;
		to->program = from->program;
	}
	to->flags |= from->flags | (from->open_processes && !running ? RECORDING_KILLED : 0);
	to->runs += from->runs;
	to->starts += from->starts;
	to->cpu_ns += MAX(from->cpu_ns, from->covered_ns);
	to->covered_ns += from->covered_ns;
	pile->running += running && from->open_processes;
}

/* Address space costs nothing until it is used, but a limit on it may be set. */
static bool reserve(struct arena *arena)
{
	for (size_t size_bytes = (size_t)16 << 30; !arena->header && size_bytes > 1 << 20;
	     size_bytes /= 4) {
		void *memory = mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (memory == MAP_FAILED)
			continue;
		*arena = (struct arena){ memory, size_bytes };
		arena->header->extent = sizeof(*arena->header) / RECORDING_REF_UNIT;
		arena->header->committed_bytes = size_bytes;
		arena_open(arena);
	}
	return arena->header != nullptr;
}

/* Records that overlap, or form a cycle, would have the same bytes read and copied many times. */
static bool records_fit(const struct arena *arena)
{
	uint64_t total_bytes = 0;

	for (enum recording_record_type type = RECORD_MODULE; type <= RECORD_BLOCK; type++) {
		struct arena_cursor cursor = {};

		for (void *record;
		     (record = arena_next(arena, &cursor, type, record_bytes[type]));) {
			total_bytes += ((struct recording_record *)record)->size_bytes;
			if (type == RECORD_BLOCK && pile_block_counters(arena, record))
				total_bytes += ((struct recording_block *)record)->counter_bytes;
			if (total_bytes > arena_used_bytes(arena))
				return false;
		}
	}
	return true;
}

static bool damaged(GError **error, const char *path)
{
	return fail(error, "%s is cut short or damaged; delete it, or use `linecost reset`", path);
}

bool pile_add(struct pile *pile, GBytes *recording, bool running, const char *path, GError **error)
{
	struct arena from = { (void *)g_bytes_get_data(recording, nullptr),
			      g_bytes_get_size(recording) };
	g_autoptr(GHashTable) modules = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GHashTable) threads = g_hash_table_new(nullptr, nullptr);
	struct adding adding = { pile, &from, modules, threads };
	g_autoptr(GPtrArray) units = nullptr, blocks = nullptr;

	if (from.mapped_bytes < sizeof(*from.header) ||
	    memcmp(from.header->magic, RECORDING_MAGIC, sizeof(from.header->magic)) != 0)
		return damaged(error, path);
	if (from.header->version != RECORDING_VERSION)
		return fail(error,
			    "%s has recording format %u, and this linecost reads up to %d; upgrade "
			    "linecost",
			    path, from.header->version, RECORDING_VERSION);
	if ((arena_claimed_bytes(&from) > from.mapped_bytes && !running) || !records_fit(&from))
		return damaged(error, path);
	if (!reserve(&pile->arena))
		return fail(error, "no memory to read %s; raise the limit (ulimit -v)", path);
	add_header(pile, from.header, running);
	add_names(&adding);
	units = pile_records(&from, RECORD_GCOV);
	for (unsigned i = 0; i < units->len; i++)
		add_unit(&adding, units->pdata[i]);
	blocks = pile_records(&from, RECORD_BLOCK);
	for (unsigned i = 0; i < blocks->len; i++)
		add_block(&adding, blocks->pdata[i]);
	return pile_walk(&from, &pile->arena.header->root, add_node, &adding) || running ||
	       damaged(error, path);
}
