/* The JSON profile (docs/json-format.md). Everything is written in an order that depends only on
 * the contents, so equal profiles give equal files. */
#include "tools/base/text.h"
#include "tools/profile/finish.h"
#include "tools/profile/json_format.h"
#include "tools/profile/source.h"
#include "tools/profile/system.h"
#include "tools/view/json_text.h"
#include "tools/view/view.h"

#include <stdlib.h>
#include <string.h>

/* null gives null. */
static void append_path(GString *out, const char *path)
{
	g_autofree char *encoded = path ? json_path_encode(path) : nullptr;

	json_append_string(out, encoded);
}

static void add_path(GString *out, const char *key, const char *path)
{
	json_add_key(out, key);
	append_path(out, path);
}

static void add_counts(GString *out, const char *key, const struct counts *counts)
{
	if (counts->length == 0)
		return;
	json_add_key(out, key);
	for (uint32_t i = 0; i < counts->length; i++)
		json_append_count(g_string_append_c(out, i ? ',' : '['), counts->values[i]);
	g_string_append_c(out, ']');
}

static void add_spread(GString *out, const char *key, const uint64_t spread[2])
{
	if (spread[0] || spread[1])
		add_counts(out, key, &(struct counts){ (uint64_t *)spread, 2 });
}

static void add_figures(GString *out, const char *runs, const struct figures *figures)
{
	json_add_count(out, runs, figures->runs);
	json_add_count(out, "instructions", figures->instructions);
	json_add_count(out, "cost_ns", figures->cost_ns);
	json_add_count(out, "total_ns", figures->total_ns);
	json_add_count(out, "wait_ns", figures->wait_ns);
	if (figures->samples)
		json_add_count(out, "samples", figures->samples);
	add_spread(out, "spread", figures->spread);
}

static void add_calls(GString *out, const struct line *line)
{
	if (!line->calls)
		return;
	json_append_next(out, "\"calls\":{");
	EACH_CALL(call, line) {
		json_append_next(out, "");
		json_append_string(out, call->name);
		json_append_count(g_string_append_c(out, ':'), call->count);
	}
	g_string_append_c(out, '}');
}

static void add_hash(GString *out, const char *key, uint32_t hash)
{
	json_add_key(out, key);
	g_string_append_c(out, '"');
	for (int shift = 28; shift >= 0; shift -= 4)
		g_string_append_c(out, "0123456789abcdef"[hash >> shift & 15]);
	g_string_append_c(out, '"');
}

static void add_line(GString *out, const struct line *line)
{
	json_append_next(out, "\n{");
	json_add_count(out, "line", line->number);
	add_figures(out, "runs", &line->figures);
	if (line->hash)
		add_hash(out, "hash", line->hash);
	if (line->passes)
		json_add_count(out, "passes", line->passes);
	add_counts(out, "blocks", &line->blocks);
	add_counts(out, "branches", &line->branches);
	add_calls(out, line);
	if (line->callee) {
		json_add_string(out, "callee", line->callee);
		json_add_count(out, "callee_ns", line->callee_ns);
	}
	g_string_append_c(out, '}');
}

static void add_source(GString *out, const struct source *source)
{
	json_append_next(out, "\n\"source\":[");
	for (uint32_t number = 1; number <= source_line_count(source); number++) {
		size_t length;
		const char *bytes = source_line(source, number, &length);
		g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);

		json_append_next(out, "\n");
		json_append_string(out, text);
	}
	g_string_append_c(out, ']');
}

struct texts {
	const GPtrArray *files;
	GString **lines;
};

static void write_lines(void *data, unsigned index)
{
	enum { USUAL_LINE_BYTES = 160 };
	const struct texts *texts = data;
	const struct file *file = texts->files->pdata[index];
	GString *out = texts->lines[index] =
		g_string_sized_new((size_t)file->lines->len * USUAL_LINE_BYTES);

	g_string_append_c(out, '[');
	EACH(line, line, file->lines)
		add_line(out, line);
	g_string_append_c(out, ']');
}

static void add_fingerprints(GString *out, GBytes *fingerprints)
{
	size_t size_bytes, length;
	const guchar *bytes = g_bytes_get_data(fingerprints, &size_bytes);
	int state = 0, saved = 0;
	char *at;

	json_append_next(out, "\n\"fingerprints\":\"");
	at = text_extend(out, (size_bytes / 3 + 2) * 4);
	length = g_base64_encode_step(bytes, size_bytes, false, at, &state, &saved);
	length += g_base64_encode_close(false, at + length, &state, &saved);
	g_string_append_c(g_string_truncate(out, (size_t)(at - out->str) + length), '"');
}

/* Takes over `lines`. */
static void add_file(GString *out, struct file *file, GString *lines, bool with_source)
{
	json_append_next(out, "\n{");
	add_path(out, "path", file->name);
	json_add_key(out, "lines");
	text_append_and_free(out, lines);
	if (file->fingerprints && g_bytes_get_size(file->fingerprints))
		add_fingerprints(out, file->fingerprints);
	if (with_source && source_of(file))
		add_source(out, source_of(file));
	g_string_append_c(out, '}');
}

static void add_files(GString *out, const struct profile *profile,
		      const struct view_options *options)
{
	g_autofree GString **lines = g_new(GString *, profile->files->len);

	source_hash_all(profile, write_lines, &(struct texts){ profile->files, lines });
	json_append_next(out, "\n\"files\":[");
	for (unsigned i = 0; i < profile->files->len; i++)
		add_file(out, profile->files->pdata[i], lines[i], options->with_source);
	g_string_append(out, "],\n\"headers\":[");
	EACH(file, file, profile->headers)
		add_file(out, file, g_string_new("[]"), false);
	g_string_append_c(out, ']');
}

/* What the file numbers its functions, threads and stacks by. */
struct numbering {
	uint32_t *functions, *threads, *stacks;
	uint32_t next_function;
};

static void add_functions(GString *out, const char *key, GPtrArray *functions,
			  struct numbering *numbering)
{
	g_string_append_printf(out, ",\n\"%s\":[", key);
	EACH(function, function, functions) {
		numbering->functions[function->index] = numbering->next_function++;
		json_append_next(out, "\n{");
		json_add_string(out, "name", function->name);
		add_path(out, "path", function->file ? function->file->name : nullptr);
		json_add_count(out, "line", function->line ? function->line : UNKNOWN);
		if (function->is_user || function->figures.instructions != UNKNOWN)
			add_figures(out, "calls", &function->figures);
		if (function->false_calls)
			json_add_count(out, "false_calls", function->false_calls);
		if (function->line && function->end_line != UINT32_MAX)
			json_add_count(out, "end_line", function->end_line);
		if (function->hash)
			add_hash(out, "hash", function->hash);
		add_spread(out, "lines_spread", function->lines_spread);
		if (function->symbol != function->name)
			json_add_string(out, "symbol", function->symbol);
		json_add_string(out, "module", function->module);
		g_string_append_c(out, '}');
	}
	g_string_append_c(out, ']');
}

/* Those outside the border that a stack or an instruction count needs. */
static GPtrArray *other_functions(const struct profile *profile)
{
	g_autofree bool *on_stack = g_new0(bool, profile->all_functions->len + 1);
	GPtrArray *others = g_ptr_array_new();

	EACH(stack, stack, profile->stacks)
		on_stack[stack->function->index] = true;
	EACH(function, function, profile->all_functions)
		if (!function->is_user &&
		    (on_stack[function->index] || known_or_zero(function->figures.instructions)))
			g_ptr_array_add(others, function);
	g_ptr_array_sort(others, compare_functions);
	return others;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_threads(const void *left, const void *right)
{
	const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

	return COMPARE(a->pid, b->pid)		?:
		       COMPARE(a->tid, b->tid)	?:
		       strcmp(a->name, b->name) ?:
						  strcmp(a->process, b->process);
}

static void add_threads(GString *out, const struct profile *profile, struct numbering *numbering)
{
	g_autoptr(GPtrArray) threads = g_ptr_array_copy(profile->threads, nullptr, nullptr);
	uint32_t number = 0;

	g_ptr_array_sort(threads, compare_threads);
	g_string_append(out, ",\n\"threads\":[");
	EACH(thread, thread, threads) {
		numbering->threads[thread->index] = number++;
		json_append_next(out, "\n{");
		json_add_string(out, "process", thread->process);
		json_add_string(out, "name", thread->name);
		json_add_count(out, "pid", thread->pid);
		json_add_count(out, "tid", thread->tid);
		g_string_append_c(out, '}');
	}
	g_string_append_c(out, ']');
}

static int compare_depths(const void *left, const void *right)
{
	return COMPARE((*(struct stack *const *)left)->depth,
		       (*(struct stack *const *)right)->depth);
}

static int compare_stacks(const void *left, const void *right, void *data)
{
	const struct stack *a = *(struct stack *const *)left, *b = *(struct stack *const *)right;
	const struct numbering *numbering = data;

	if (a->caller != b->caller)
		return COMPARE(numbering->stacks[a->caller->index],
			       numbering->stacks[b->caller->index]);
	return COMPARE(numbering->functions[a->function->index], numbering->functions[b->function->index]) ?:
		       COMPARE(a->line, b->line)       ?:
		       COMPARE(a->inlined, b->inlined) ?:
		       g_strcmp0(a->file ? a->file->name : nullptr,
				 b->file ? b->file->name : nullptr);
}

static void add_stack(GString *out, const struct stack *stack, const struct numbering *numbering)
{
	json_append_next(out, "\n[");
	json_append_count(out, stack->caller ? numbering->stacks[stack->caller->index] : UNKNOWN);
	json_append_count(g_string_append_c(out, ','),
			  numbering->functions[stack->function->index]);
	json_append_count(g_string_append_c(out, ','), stack->line);
	json_append_count(g_string_append_c(out, ','), stack->inlined);
	if (stack->file && stack->file != stack->function->file)
		append_path(g_string_append_c(out, ','), stack->file->name);
	g_string_append_c(out, ']');
}

/* Level by level, so that each stack's caller has its number already. */
static void add_stacks(GString *out, const struct profile *profile, struct numbering *numbering)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_copy(profile->stacks, nullptr, nullptr);
	struct stack **stacks = (struct stack **)sorted->pdata;

	g_ptr_array_sort(sorted, compare_depths);
	g_string_append(out, ",\n\"stacks\":[");
	for (uint32_t first = 0, end = 0; first < sorted->len;) {
		while (end < sorted->len && stacks[end]->depth == stacks[first]->depth)
			end++;
		qsort_r(stacks + first, end - first, sizeof(void *), compare_stacks, numbering);
		for (; first < end; first++) {
			numbering->stacks[stacks[first]->index] = first;
			add_stack(out, stacks[first], numbering);
		}
	}
	g_string_append_c(out, ']');
}

static int compare_tallies(const void *left, const void *right, void *data)
{
	const struct tally *a = *(struct tally *const *)left, *b = *(struct tally *const *)right;
	const struct numbering *numbering = data;

	return COMPARE(numbering->stacks[a->stack->index], numbering->stacks[b->stack->index]) ?:
		       COMPARE(numbering->threads[a->thread->index], numbering->threads[b->thread->index]) ?:
		       COMPARE(a->kind, b->kind) ?:
						   g_strcmp0(a->cause, b->cause);
}

static void add_times(GString *out, const struct profile *profile, struct numbering *numbering)
{
	g_autoptr(GPtrArray) tallies = g_ptr_array_copy(profile->tallies, nullptr, nullptr);

	g_ptr_array_sort_with_data(tallies, compare_tallies, numbering);
	g_string_append(out, ",\n\"times\":[");
	EACH(tally, tally, tallies) {
		json_append_next(out, "\n[");
		json_append_count(out, numbering->stacks[tally->stack->index]);
		json_append_count(g_string_append_c(out, ','),
				  numbering->threads[tally->thread->index]);
		json_append_string(g_string_append_c(out, ','), json_time_kinds[tally->kind]);
		json_append_count(g_string_append_c(out, ','), tally->ns);
		json_append_count(g_string_append_c(out, ','), tally->samples);
		if (tally->cause)
			json_append_string(g_string_append_c(out, ','), tally->cause);
		g_string_append_c(out, ']');
	}
	g_string_append_c(out, ']');
}

static void add_system(GString *out, const struct system *system)
{
	json_append_next(out, "\n\"system\":{");
	json_add_count(out, "window_ns", system->window_ns);
	json_add_count(out, "cpus", system->cpus);
	json_add_count(out, "idle_ns", system->idle_ns);
	json_add_count(out, "lost_samples", system->lost_samples);
	json_add_string(out, "by", system_detail_name(system->detail));
	json_add_flag(out, "narrowed", system->narrowed);
	json_add_flag(out, "has_kernel", system->has_kernel);
	json_add_flag(out, "has_interrupts", system->has_interrupts);
	g_string_append_c(out, '}');
}

static void add_summary(GString *out, const struct profile *profile)
{
	json_add_string(out, "format", "linecost");
	json_add_count(out, "version", JSON_VERSION);
	add_path(out, "root", profile->root);
	json_add_string(out, "program", profile->program);
	json_add_count(out, "runs", profile->runs);
	json_append_next(out,
			 profile->approximate ? "\"approximate\":true" : "\"approximate\":false");
	add_counts(out, "run_cpu_ns", &profile->run_cpu_ns);
	add_spread(out, "spread", profile->spread);
	json_append_next(out, "\"counted_by\":[");
	for (size_t i = 0; i < G_N_ELEMENTS(json_counted_by); i++)
		if (profile->counted_by >> i & 1)
			json_append_next(out, ""), json_append_string(out, json_counted_by[i]);
	g_string_append_c(out, ']');
	if (profile->time_is_plain)
		json_add_flag(out, "time_is_plain", true);
	if (profile->counts_apart)
		json_append_next(out, "\"counts_apart\":true");
	json_append_next(out, "\n\"warnings\":[");
	for (unsigned i = 0; i < profile->warnings->len; i++) {
		json_append_next(out, "");
		json_append_string(out, profile->warnings->pdata[i]);
	}
	g_string_append(out, "],\n\"totals\":{");
#define X(field) json_add_count(out, #field, profile->totals.field);
	JSON_TOTALS(X)
#undef X
	g_string_append_c(out, '}');
}

void view_json(GString *out, struct profile *profile, const struct view_options *options)
{
	g_autofree uint32_t *functions = g_new0(uint32_t, profile->all_functions->len + 1);
	g_autofree uint32_t *threads = g_new0(uint32_t, profile->threads->len + 1);
	g_autofree uint32_t *stacks = g_new0(uint32_t, profile->stacks->len + 1);
	g_autoptr(GPtrArray) others = other_functions(profile);
	struct numbering numbering = { functions, threads, stacks, 0 };

	g_string_append_c(out, '{');
	add_summary(out, profile);
	if (profile->system.window_ns)
		add_system(out, &profile->system);
	add_files(out, profile, options);
	add_functions(out, "functions", profile->functions, &numbering);
	add_functions(out, "other_functions", others, &numbering);
	add_threads(out, profile, &numbering);
	add_stacks(out, profile, &numbering);
	add_times(out, profile, &numbering);
	g_string_append(out, "}\n");
}
