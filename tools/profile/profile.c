/* The profile: everything known about a set of runs. */
#include "tools/profile/profile.h"

#include "tools/profile/names.h"
#include "tools/profile/source.h"

#include <string.h>

enum { SLAB_BYTES = 1 << 16, LINES_PER_PAGE = 32 };

static const struct figures unknown_figures = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
						UNKNOWN, 0,	  { 0 } };

/* Lines come by the hundred thousand and go all at once. Returns zeroed memory. */
static void *allocate(struct profile *profile, size_t size_bytes)
{
	if (size_bytes > profile->slab_left) {
		profile->slab_left = MAX(size_bytes, SLAB_BYTES);
		profile->slab = g_malloc0(profile->slab_left);
		g_ptr_array_add(profile->slabs, profile->slab);
	}
	profile->slab_left -= size_bytes;
	profile->slab += size_bytes;
	return profile->slab - size_bytes;
}

static unsigned mix(const void *first, const void *second, uint64_t third)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

	return (unsigned)((((uintptr_t)first * odd + (uintptr_t)second) * odd + third) * odd >> 32);
}

/* A function with a source is the same in whichever binary it stands. */
static const void *function_home(const struct function *function)
{
	return function->file ? (const void *)function->file : function->module;
}

static unsigned function_hash(const void *key)
{
	return mix(function_home(key), ((const struct function *)key)->symbol, 0);
}

static gboolean function_equal(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return function_home(a) == function_home(b) && a->symbol == b->symbol;
}

static unsigned stack_hash(const void *key)
{
	const struct stack *stack = key;

	return mix(stack->caller, stack->function, stack->line);
}

static gboolean stack_equal(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return a->caller == b->caller && a->function == b->function && a->file == b->file &&
	       a->line == b->line && a->inlined == b->inlined;
}

static unsigned thread_hash(const void *key)
{
	const struct thread *thread = key;

	return mix(thread->process, thread->name, thread->tid);
}

static gboolean thread_equal(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return a->process == b->process && a->name == b->name && a->pid == b->pid &&
	       a->tid == b->tid;
}

static unsigned tally_hash(const void *key)
{
	const struct tally *tally = key;

	return mix(tally->stack, tally->thread, tally->kind);
}

static gboolean tally_equal(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return a->stack == b->stack && a->thread == b->thread && a->kind == b->kind &&
	       a->cause == b->cause;
}

static void file_clear(void *data)
{
	struct file *file = data;

	g_ptr_array_unref(file->lines);
	g_ptr_array_unref(file->functions);
	g_hash_table_unref(file->pages);
	g_clear_pointer(&file->source, source_free);
	g_clear_pointer(&file->fingerprints, g_bytes_unref);
}

#define PLAIN_ARRAYS(profile)                                                            \
	&(profile)->warnings, &(profile)->hints, &(profile)->files, &(profile)->headers, \
		&(profile)->functions, &(profile)->all_functions, &(profile)->stacks,    \
		&(profile)->threads, &(profile)->tallies

struct profile *profile_new(void)
{
	struct profile *profile = g_new0(struct profile, 1);
	GPtrArray **arrays[] = { PLAIN_ARRAYS(profile) };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		*arrays[i] = g_ptr_array_new();
	profile->program = profile->root = "";
	profile->totals = (struct totals){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
					   UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
	profile->all_files = g_ptr_array_new_with_free_func(file_clear);
	profile->slabs = g_ptr_array_new_with_free_func(g_free);
	profile->trees = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
	profile->strings = g_string_chunk_new(SLAB_BYTES);
	profile->file_at = g_hash_table_new(g_str_hash, g_str_equal);
	profile->function_at = g_hash_table_new(function_hash, function_equal);
	profile->stack_at = g_hash_table_new(stack_hash, stack_equal);
	profile->thread_at = g_hash_table_new(thread_hash, thread_equal);
	profile->tally_at = g_hash_table_new(tally_hash, tally_equal);
	return profile;
}

void profile_free(struct profile *profile)
{
	GPtrArray **arrays[] = { PLAIN_ARRAYS(profile), &profile->all_files, &profile->trees,
				 &profile->slabs };
	GHashTable *tables[] = { profile->file_at, profile->function_at, profile->stack_at,
				 profile->thread_at, profile->tally_at };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_ptr_array_unref(*arrays[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	g_string_chunk_free(profile->strings);
	g_free(profile);
}

const char *profile_string(struct profile *profile, const char *string)
{
	return string ? g_string_chunk_insert_const(profile->strings, string) : nullptr;
}

struct file *profile_file(struct profile *profile, const char *path)
{
	struct file *file = g_hash_table_lookup(profile->file_at, path);

	if (file)
		return file;
	file = allocate(profile, sizeof(*file));
	file->name = file->path = profile_string(profile, path);
	file->lines = g_ptr_array_new();
	file->functions = g_ptr_array_new();
	file->pages = g_hash_table_new(nullptr, nullptr);
	g_hash_table_insert(profile->file_at, (char *)file->path, file);
	g_ptr_array_add(profile->all_files, file);
	return file;
}

static struct line **find_page(const struct file *file, uint32_t number)
{
	return g_hash_table_lookup(file->pages, GUINT_TO_POINTER(number / LINES_PER_PAGE));
}

struct line *file_find_line(const struct file *file, uint32_t number)
{
	struct line **page = find_page(file, number);

	return page ? page[number % LINES_PER_PAGE] : nullptr;
}

void file_forget_line(struct file *file, const struct line *line)
{
	find_page(file, line->number)[line->number % LINES_PER_PAGE] = nullptr;
}

struct line *profile_line(struct profile *profile, struct file *file, uint32_t number)
{
	struct line **page = find_page(file, number),
		    *line = page ? page[number % LINES_PER_PAGE] : nullptr;

	if (line)
		return line;
	if (!page) {
		page = allocate(profile, LINES_PER_PAGE * sizeof(void *));
		g_hash_table_insert(file->pages, GUINT_TO_POINTER(number / LINES_PER_PAGE), page);
	}
	line = allocate(profile, sizeof(*line));
	line->file = file;
	line->number = number;
	line->figures = unknown_figures;
	page[number % LINES_PER_PAGE] = line;
	g_ptr_array_add(file->lines, line);
	return line;
}

/* Returns the entry equal to `like`, adding a copy if there is none. */
static void *intern(struct profile *profile, GHashTable *table, GPtrArray *list, const void *like,
		    size_t size_bytes)
{
	void *entry = g_hash_table_lookup(table, like);

	if (entry)
		return entry;
	entry = memcpy(allocate(profile, size_bytes), like, size_bytes);
	g_hash_table_add(table, entry);
	g_ptr_array_add(list, entry);
	return entry;
}

struct function *profile_find_function(struct profile *profile, struct file *file,
				       const char *symbol)
{
	struct function like = { .file = file, .symbol = profile_string(profile, symbol) };

	return g_hash_table_lookup(profile->function_at, &like);
}

struct function *profile_function(struct profile *profile, const char *module, struct file *file,
				  const char *symbol)
{
	struct function like = { .module = profile_string(profile, module),
				 .file = file,
				 .symbol = profile_string(profile, symbol),
				 .index = profile->all_functions->len,
				 .figures = unknown_figures };
	struct function *function =
		intern(profile, profile->function_at, profile->all_functions, &like, sizeof(like));

	if (!function->name) {
		g_autofree char *name = names_demangle(symbol);

		function->name = name ? profile_string(profile, name) : function->symbol;
		if (file)
			g_ptr_array_add(file->functions, function);
	}
	return function;
}

struct stack *profile_stack(struct profile *profile, const struct stack *like)
{
	struct stack copy = *like;

	copy.index = profile->stacks->len;
	copy.depth = like->caller ? like->caller->depth + 1 : 0;
	return intern(profile, profile->stack_at, profile->stacks, &copy, sizeof(copy));
}

struct thread *profile_thread(struct profile *profile, const struct thread *like)
{
	struct thread copy = { profile_string(profile, like->process),
			       profile_string(profile, like->name), like->pid, like->tid,
			       profile->threads->len };

	return intern(profile, profile->thread_at, profile->threads, &copy, sizeof(copy));
}

void profile_add_tally(struct profile *profile, const struct tally *tally)
{
	struct tally like = { tally->stack,
			      tally->thread,
			      tally->kind,
			      profile_string(profile, tally->cause),
			      0,
			      0 };
	struct tally *sum =
		intern(profile, profile->tally_at, profile->tallies, &like, sizeof(like));

	sum->ns = known_sum(sum->ns, tally->ns);
	sum->samples = known_sum(sum->samples, tally->samples);
}

void profile_add_count(struct profile *profile, struct counts *counts, uint32_t position,
		       uint64_t count)
{
	while (position >= counts->length) {
		uint32_t length = counts->length++;

		/* The room is always two, or the next power of two. */
		if (length != 1 && (length & (length - 1)) == 0) {
			uint64_t *values =
				allocate(profile, MAX(2, 2 * (size_t)length) * sizeof(*values));

			counts->values =
				length ? memcpy(values, counts->values, length * sizeof(*values)) :
					 values;
		}
	}
	counts->values[position] = known_sum(counts->values[position], count);
}

void profile_add_call(struct profile *profile, struct line *line, const char *name, uint64_t count)
{
	struct line_call *call;

	if (!line->calls) {
		line->calls = g_tree_new((GCompareFunc)strcmp);
		g_ptr_array_add(profile->trees, line->calls);
	}
	call = g_tree_lookup(line->calls, name);
	if (!call) {
		call = allocate(profile, sizeof(*call));
		*call = (struct line_call){ profile_string(profile, name), UNKNOWN };
		g_tree_insert(line->calls, (char *)call->name, call);
	}
	call->count = known_sum(call->count, count);
}

G_GNUC_PRINTF(3, 0)
static void add_message(struct profile *profile, GPtrArray *list, const char *format,
			va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	const char *message = profile_string(profile, text);

	if (!g_ptr_array_find(list, message, nullptr))
		g_ptr_array_add(list, (char *)message);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_message(profile, profile->warnings, format, arguments);
	va_end(arguments);
}

void profile_hint(struct profile *profile, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_message(profile, profile->hints, format, arguments);
	va_end(arguments);
}

void profile_doubt(struct profile *profile, const char *why)
{
	profile->approximate = true;
	profile_warn(profile, "Counts are approximate: %s", why);
}
