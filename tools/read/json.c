/* Reads a saved JSON profile. Getters remember the first fault, so the rest reads like the format.
 */
#include "tools/read/json.h"

#include "tools/base/fail.h"
#include "tools/profile/charge.h"
#include "tools/profile/finish.h"
#include "tools/profile/json_format.h"
#include "tools/profile/source.h"
#include "tools/profile/system.h"

#include <json.h>
#include <string.h>

struct parse {
	struct profile *profile;
	const char *root;
	const char *bad_field;
	const struct json_document *document;
	struct file *file;			 /* whose lines are being read */
	GPtrArray *functions, *threads, *stacks; /* as the file numbers them */
};

static void refuse(struct parse *parse, const char *field)
{
	if (!parse->bad_field)
		parse->bad_field = field;
}

/* Returns null for null, for a missing value and, noting the fault, for one of another type. */
static json_object *typed(struct parse *parse, json_object *value, json_type type,
			  const char *field)
{
	if (!value || json_object_is_type(value, type))
		return value;
	refuse(parse, field);
	return nullptr;
}

static json_object *member(struct parse *parse, json_object *object, const char *field,
			   json_type type)
{
	return typed(parse, json_object_object_get(object, field), type, field);
}

static const char *string_member(struct parse *parse, json_object *object, const char *field,
				 const char *otherwise)
{
	json_object *value = member(parse, object, field, json_type_string);

	return value ? json_object_get_string(value) : otherwise;
}

static bool flag_member(struct parse *parse, json_object *object, const char *field)
{
	return json_object_get_boolean(member(parse, object, field, json_type_boolean));
}

/* Some formatters write 1000 as 1000.0 or 1e3. */
static uint64_t to_count(struct parse *parse, json_object *value, const char *field)
{
	double real = json_object_get_double(value);

	if (!value)
		return UNKNOWN;
	if (json_object_is_type(value, json_type_int) && real >= 0 &&
	    json_object_get_uint64(value) <= INT64_MAX)
		return json_object_get_uint64(value);
	if (json_object_is_type(value, json_type_double) && real >= 0 && real < 0x1p63 &&
	    real == (double)(uint64_t)real)
		return (uint64_t)real;
	refuse(parse, field);
	return UNKNOWN;
}

static uint64_t count_member(struct parse *parse, json_object *object, const char *field)
{
	return to_count(parse, json_object_object_get(object, field), field);
}

/* For line numbers and the like: unknown is 0. */
static uint32_t to_small(struct parse *parse, json_object *value, const char *field)
{
	uint64_t number = known_or_zero(to_count(parse, value, field));

	if (number > UINT32_MAX)
		refuse(parse, field);
	return (uint32_t)number;
}

static uint32_t small_member(struct parse *parse, json_object *object, const char *field)
{
	return to_small(parse, json_object_object_get(object, field), field);
}

static void *indexed(struct parse *parse, GPtrArray *list, json_object *value, const char *field)
{
	uint64_t index = to_count(parse, value, field);

	if (index < list->len)
		return list->pdata[index];
	if (index != UNKNOWN)
		refuse(parse, field);
	return nullptr;
}

/* Loops over an array member, whose items must be of `type`. */
#define EACH_ITEM(item, parse, object, field, type)                                               \
	for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)              \
		for (json_object *item##_array = member(parse, object, field, json_type_array),   \
				 *item;                                                           \
		     item##_array && item##_index < json_object_array_length(item##_array) &&     \
		     ((item = typed(parse, json_object_array_get_idx(item##_array, item##_index), \
				    type, field)) ||                                              \
		      (refuse(parse, field), false));                                             \
		     item##_index++)

/* `folder` is where a relative one starts, or null for the working directory. */
static char *path_in(const char *folder, const char *name)
{
	g_autofree char *decoded = json_path_decode(name);

	return g_canonicalize_filename(decoded, folder);
}

static struct file *file_named(struct parse *parse, const char *name)
{
	g_autofree char *path = name ? path_in(parse->root, name) : nullptr;

	return path ? profile_file(parse->profile, path) : nullptr;
}

static void read_spread(struct parse *parse, json_object *object, const char *field,
			uint64_t spread[2])
{
	json_object *array = member(parse, object, field, json_type_array);

	for (size_t i = 0; array && i < 2; i++)
		spread[i] =
			known_or_zero(to_count(parse, json_object_array_get_idx(array, i), field));
}

static uint32_t hash_member(struct parse *parse, json_object *object)
{
	return (uint32_t)g_ascii_strtoull(string_member(parse, object, "hash", "0"), nullptr, 16);
}

static void read_figures(struct parse *parse, json_object *object, const char *runs,
			 struct figures *figures)
{
#define ADD(field, name) \
	figures->field = known_sum(figures->field, count_member(parse, object, name))
	ADD(runs, runs);
	ADD(instructions, "instructions");
	ADD(cost_ns, "cost_ns");
	ADD(total_ns, "total_ns");
	ADD(wait_ns, "wait_ns");
	ADD(samples, "samples");
#undef ADD
	read_spread(parse, object, "spread", figures->spread);
	parse->profile->sampled |= figures->cost_ns != UNKNOWN;
	parse->profile->waits_sampled |= figures->wait_ns != UNKNOWN;
}

static void read_counts(struct parse *parse, json_object *object, const char *field,
			struct counts *counts)
{
	json_object *array = member(parse, object, field, json_type_array);

	for (uint32_t i = 0; array && i < json_object_array_length(array); i++)
		profile_add_count(
			parse->profile, counts, i,
			known_or_zero(to_count(parse, json_object_array_get_idx(array, i), field)));
}

static void read_calls(struct parse *parse, json_object *object, struct line *line)
{
	json_object *calls = member(parse, object, "calls", json_type_object);

	if (!calls)
		return;
	json_object_object_foreach(calls, name, value) {
		uint64_t count = to_count(parse, value, "calls");

		if (count != UNKNOWN)
			profile_add_call(parse->profile, line, name, count);
	}
}

static void read_line(void *data, json_object *object)
{
	struct parse *parse = data;
	struct file *file = parse->file;
	struct line *line = profile_line(parse->profile, file, small_member(parse, object, "line"));

	if (line->number == 0)
		refuse(parse, "line");
	read_figures(parse, object, "runs", &line->figures);
	read_counts(parse, object, "blocks", &line->blocks);
	read_counts(parse, object, "branches", &line->branches);
	read_calls(parse, object, line);
	line->hash = hash_member(parse, object);
	line->passes = known_or_zero(count_member(parse, object, "passes"));
	line->callee =
		profile_string(parse->profile, string_member(parse, object, "callee", nullptr));
	line->callee_ns = known_or_zero(count_member(parse, object, "callee_ns"));
	file->counted |= line->figures.runs != UNKNOWN;
	file->timed |= line->figures.cost_ns != UNKNOWN;
}

static void read_file(struct parse *parse, json_object *object)
{
	struct file *file = file_named(parse, string_member(parse, object, "path", nullptr));
	const char *fingerprints = string_member(parse, object, "fingerprints", nullptr);
	g_autoptr(GString) text = g_string_new(nullptr);

	if (!file) {
		refuse(parse, "path");
		return;
	}
	parse->file = file;
	if (!json_document_visit(parse->document, member(parse, object, "lines", json_type_array),
				 read_line, parse))
		refuse(parse, "lines");
	EACH_ITEM(line, parse, object, "source", json_type_string)
		g_string_append_c(g_string_append(text, json_object_get_string(line)), '\n');
	if (fingerprints && !file->fingerprints) {
		size_t size_bytes;
		guchar *bytes = g_base64_decode(fingerprints, &size_bytes);

		file->fingerprints = g_bytes_new_take(bytes, size_bytes);
	}
	if (text->len && !file->source) {
		file->source = source_new(g_string_free_to_bytes(g_steal_pointer(&text)));
		file->state = SOURCE_FINE;
	}
}

static void read_function(struct parse *parse, json_object *object, bool is_user)
{
	const char *name = string_member(parse, object, "name", "[unknown]");
	const char *path = string_member(parse, object, "path", nullptr);
	unsigned files_before = parse->profile->all_files->len;
	struct file *file = file_named(parse, path);
	struct function *function = profile_function(
		parse->profile, string_member(parse, object, "module", parse->profile->program),
		file, string_member(parse, object, "symbol", name));

	function->name = profile_string(parse->profile, name);
	function->line = small_member(parse, object, "line");
	function->end_line = small_member(parse, object, "end_line");
	if (!function->end_line) /* then it reaches to the next function */
		function->end_line = UINT32_MAX;
	function->hash = hash_member(parse, object);
	read_spread(parse, object, "lines_spread", function->lines_spread);
	function->false_calls =
		known_sum(function->false_calls, count_member(parse, object, "false_calls"));
	function->foreign = !is_user;
	if (file && !is_user && parse->profile->all_files->len > files_before)
		file->foreign = true;
	function->excluded = !is_user && file && !file->foreign;
	read_figures(parse, object, "calls", &function->figures);
	g_ptr_array_add(parse->functions, function);
}

static void read_stack(struct parse *parse, json_object *row)
{
#define ITEM(index) json_object_array_get_idx(row, index)
	struct stack stack = {
		.caller = indexed(parse, parse->stacks, ITEM(0), "stacks"),
		.function = indexed(parse, parse->functions, ITEM(1), "stacks"),
		.line = to_small(parse, ITEM(2), "stacks"),
		.inlined = to_small(parse, ITEM(3), "stacks"),
		.file = file_named(parse, json_object_get_string(typed(
						  parse, ITEM(4), json_type_string, "stacks"))),
	};

	if (!stack.function) {
		refuse(parse, "stacks");
		return;
	}
	if (!stack.file && stack.line)
		stack.file = stack.function->file;
	if (!stack.file)
		stack.line = 0;
	if (stack.caller && stack.caller->depth >= JSON_MAX_STACK_DEPTH)
		refuse(parse, "stacks");
	g_ptr_array_add(parse->stacks, profile_stack(parse->profile, &stack));
}

static void read_tally(struct parse *parse, json_object *row)
{
	const char *kind = json_object_get_string(typed(parse, ITEM(2), json_type_string, "times"));
	struct tally tally = {
		.stack = indexed(parse, parse->stacks, ITEM(0), "times"),
		.thread = indexed(parse, parse->threads, ITEM(1), "times"),
		.ns = to_count(parse, ITEM(3), "times"),
		.samples = known_or_zero(to_count(parse, ITEM(4), "times")),
		.cause = json_object_get_string(typed(parse, ITEM(5), json_type_string, "times")),
	};
#undef ITEM

	while (tally.kind < G_N_ELEMENTS(json_time_kinds) &&
	       g_strcmp0(kind, json_time_kinds[tally.kind]) != 0)
		tally.kind++;
	if (!tally.stack || !tally.thread || tally.ns == UNKNOWN ||
	    tally.kind == G_N_ELEMENTS(json_time_kinds))
		refuse(parse, "times");
	else
		profile_add_tally(parse->profile, &tally);
}

static void read_summary(struct parse *parse, json_object *top)
{
	struct profile *profile = parse->profile;
	json_object *totals = member(parse, top, "totals", json_type_object);
	uint64_t runs = count_member(parse, top, "runs");

	profile->program = profile_string(profile, string_member(parse, top, "program", "profile"));
	profile->runs = runs == UNKNOWN ? 1 : runs;
	profile->approximate = flag_member(parse, top, "approximate");
	profile->time_is_plain = flag_member(parse, top, "time_is_plain");
	profile->counts_apart = flag_member(parse, top, "counts_apart");
	read_counts(parse, top, "run_cpu_ns", &profile->run_cpu_ns);
	read_spread(parse, top, "spread", profile->spread);
	EACH_ITEM(way, parse, top, "counted_by", json_type_string)
		for (size_t i = 0; i < G_N_ELEMENTS(json_counted_by); i++)
			profile->counted_by |= (unsigned)(strcmp(json_object_get_string(way),
								 json_counted_by[i]) == 0)
					       << i;
	EACH_ITEM(warning, parse, top, "warnings", json_type_string)
		profile_warn(profile, "%s", json_object_get_string(warning));
#define X(field) profile->totals.field = count_member(parse, totals, #field);
	JSON_TOTALS(X)
#undef X
}

static void read_system(struct parse *parse, json_object *object)
{
	struct system *system = &parse->profile->system;

	if (!object)
		return;
	system->window_ns = known_or_zero(count_member(parse, object, "window_ns"));
	system->cpus = small_member(parse, object, "cpus");
	system->idle_ns = count_member(parse, object, "idle_ns");
	system->lost_samples = known_or_zero(count_member(parse, object, "lost_samples"));
	system->narrowed = flag_member(parse, object, "narrowed");
	system->has_kernel = flag_member(parse, object, "has_kernel");
	system->has_interrupts = flag_member(parse, object, "has_interrupts");
	if (!system->window_ns || !system->cpus ||
	    !system_find_detail(string_member(parse, object, "by", "process"), &system->detail))
		refuse(parse, "system");
}

static void read_body(struct parse *parse, json_object *top)
{
	read_summary(parse, top);
	read_system(parse, member(parse, top, "system", json_type_object));
	if (!member(parse, top, "files", json_type_array))
		refuse(parse, "files");
	EACH_ITEM(file, parse, top, "files", json_type_object)
		read_file(parse, file);
	EACH_ITEM(file, parse, top, "headers", json_type_object)
		read_file(parse, file);
	EACH_ITEM(function, parse, top, "functions", json_type_object)
		read_function(parse, function, true);
	EACH_ITEM(function, parse, top, "other_functions", json_type_object)
		read_function(parse, function, false);
	EACH_ITEM(object, parse, top, "threads", json_type_object) {
		struct thread thread = { string_member(parse, object, "process", ""),
					 string_member(parse, object, "name", ""),
					 small_member(parse, object, "pid"),
					 small_member(parse, object, "tid"), 0 };

		g_ptr_array_add(parse->threads, profile_thread(parse->profile, &thread));
	}
	EACH_ITEM(row, parse, top, "stacks", json_type_array)
		if (!parse->bad_field)
			read_stack(parse, row);
	EACH_ITEM(row, parse, top, "times", json_type_array)
		read_tally(parse, row);
}

/* The saved root if the sources are there; else the nearest folder upwards that has them. */
static char *choose_root(struct parse *parse, json_object *top)
{
	g_autofree char *saved = path_in(nullptr, string_member(parse, top, "root", "."));
	g_autofree char *folder = g_get_current_dir();
	const char *name = nullptr;

	EACH_ITEM(file, parse, top, "files", json_type_object)
		if (!name || *name == '/')
			name = string_member(parse, file, "path", nullptr);
	for (const char *root = saved; name && *name != '/' && *root; root = folder) {
		g_autofree char *path = path_in(root, name);

		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return g_strdup(root);
		if (root == folder)
			*strrchr(folder, '/') = '\0';
	}
	return g_steal_pointer(&saved);
}

static bool check_format(struct parse *parse, json_object *top, const char *path, GError **error)
{
	uint64_t version = count_member(parse, top, "version");

	if (strcmp(string_member(parse, top, "format", ""), "linecost") != 0 || version == UNKNOWN)
		return fail(error,
			    "%s is JSON but no linecost profile; save one with --format json",
			    path);
	if (version != JSON_VERSION)
		return fail(error,
			    "%s has profile format %" G_GUINT64_FORMAT
			    ", and this linecost reads up to %d; upgrade linecost",
			    path, version, JSON_VERSION);
	return true;
}

struct profile *json_read(GBytes *bytes, const char *path, const struct read_options *options,
			  GError **error)
{
	g_autoptr(Profile) profile = profile_new();
	g_autoptr(GPtrArray) functions = g_ptr_array_new(), threads = g_ptr_array_new(),
			     stacks = g_ptr_array_new();
	struct json_document document;
	struct parse parse = { profile, nullptr,   nullptr, &document,
			       nullptr, functions, threads, stacks };
	json_object *top =
		json_document_init(&document, bytes, path, error) ? document.top : nullptr;
	g_autofree char *root = nullptr;

	if (top && check_format(&parse, top, path, error)) {
		parse.root = root =
			options->root ? g_strdup(options->root) : choose_root(&parse, top);
		read_body(&parse, top);
	}
	json_document_clear(&document);
	if (root && parse.bad_field)
		fail(error,
		     "%s has a wrong value in \"%s\"; save the profile again with --format json",
		     path, parse.bad_field);
	if (!root || parse.bad_field)
		return nullptr;
	profile->sampled |= profile->tallies->len > 0;
	if (options->border.rules && profile->tallies->len)
		profile_charge(profile, &options->border);
	else
		border_draw(&options->border, profile);
	profile_finish(profile, &options->border, root);
	return g_steal_pointer(&profile);
}
