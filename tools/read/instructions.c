/* Charges the instructions that the assembly pass counted to lines and functions.
 *
 * As with time, a line gets those of the system headers' code that was inlined into it. A function
 * gets all within its symbol.
 */
#include "tools/read/instructions.h"

#include "instrument/notes.h"
#include "tools/read/frames.h"

enum { MAX_NAMED_UNCOUNTED = 5 };

struct executed {
	uint64_t address; /* 0 until known, and if the linker dropped the code */
	uint64_t instructions, passes;
	const char *symbol;
};

static void name_uncounted(struct reading *reading, const struct graph *graph)
{
	for (unsigned i = 0; i < graph->uncounted->len; i++)
		if (++reading->uncounted <= MAX_NAMED_UNCOUNTED)
			profile_warn(reading->profile, "No instructions are counted for %s.",
				     (char *)graph->uncounted->pdata[i]);
	if (reading->uncounted > MAX_NAMED_UNCOUNTED)
		profile_warn(reading->profile,
			     "No instructions are counted for more such assembly.");
}

void instructions_gather(struct reading *reading, struct module *module, const struct flow *flow,
			 uint64_t counters_address)
{
	const struct graph *graph = flow->graph;
	const char *symbol = nullptr;
	GArray *spans;

	name_uncounted(reading, graph);
	if (!graph->spans->len)
		return;
	spans = g_array_sized_new(false, false, sizeof(struct executed), graph->spans->len);
	for (uint32_t i = 0, next = 0; i < graph->spans->len; i++) {
		const struct graph_span *span = &g_array_index(graph->spans, struct graph_span, i);

		while (next < graph->functions->len &&
		       graph_function(graph, next)->first_block <= span->block)
			symbol = profile_string(reading->profile,
						graph_function(graph, next++)->symbol);
		g_array_append_vals(
			spans,
			&(struct executed){
				0,
				MIN((uint64_t)flow->blocks[span->block] * span->instructions,
				    INT64_MAX),
				(uint64_t)flow->blocks[span->block], symbol },
			1);
	}
	if (!module->spans)
		module->spans = g_hash_table_new_full(nullptr, nullptr, nullptr,
						      (GDestroyNotify)g_array_unref);
	g_hash_table_insert(module->spans, GSIZE_TO_POINTER(counters_address), spans);
}

static void set_address(void *data, uint64_t counters_address, uint32_t index, uint64_t address)
{
	GArray *spans = g_hash_table_lookup(data, GSIZE_TO_POINTER(counters_address));

	if (spans && index < spans->len)
		g_array_index(spans, struct executed, index).address = address;
}

static int compare_addresses(const void *left, const void *right)
{
	uint64_t a = ((const struct executed *)left)->address,
		 b = ((const struct executed *)right)->address;

	return (a > b) - (a < b);
}

static GArray *list_by_address(const struct module *module)
{
	GArray *all = g_array_new(false, false, sizeof(struct executed));
	size_t size_bytes = 0;
	const char *table = module->debug ?
				    debug_section(module->debug, ADDRESSES_SECTION, &size_bytes) :
				    nullptr;
	GHashTableIter units;
	void *spans;

	notes_read_addresses(table, size_bytes, set_address, module->spans);
	for (g_hash_table_iter_init(&units, module->spans);
	     g_hash_table_iter_next(&units, nullptr, &spans);)
		g_array_append_vals(all, ((GArray *)spans)->data, ((GArray *)spans)->len);
	g_array_sort(all, compare_addresses);
	return all;
}

struct charging {
	struct frames frames;
	struct module *module;
	GHashTable *verdicts; /* whether each function is the user's */
};

static bool is_users(struct charging *charging, struct function *function)
{
	void *verdict = g_hash_table_lookup(charging->verdicts, function);

	if (!verdict) {
		verdict = GINT_TO_POINTER(
			1 + border_holds_function(charging->frames.reading->border, function));
		g_hash_table_insert(charging->verdicts, function, verdict);
	}
	return GPOINTER_TO_INT(verdict) == 2;
}

static void charge_span(struct charging *charging, const struct site *site,
			const struct executed *span)
{
	uint64_t instructions = span->instructions;
	struct profile *profile = charging->frames.reading->profile;
	const struct position *position = &site->position;
	struct stack frame = {};
	bool charged = false;

	for (const struct scope *scope = site->scope; scope;
	     position = &scope->called, scope = scope->outer) {
		struct line *line;

		if (charged && scope->outer)
			continue;
		frame = frames_describe(&charging->frames, charging->module, site, scope, position);
		if (charged || !frame.line || !is_users(charging, frame.function))
			continue;
		line = profile_line(profile, frame.file, frame.line);
		line->figures.instructions = known_sum(line->figures.instructions, instructions);
		line->function = line->function ? line->function : frame.function;
		line->passes = MAX(line->passes, span->passes);
		charged = true;
	}
	if (!frame.function)
		frame.function = frames_function_by_symbol(&charging->frames, charging->module,
							   site, nullptr);
	frame.function->figures.instructions =
		known_sum(frame.function->figures.instructions, instructions);
	profile->totals.instructions = known_sum(profile->totals.instructions, instructions);
}

void instructions_charge(struct reading *reading, struct module *module)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(nullptr, nullptr);
	g_autoptr(GArray) all = module->spans ? list_by_address(module) : nullptr;
	g_autofree struct site *sites = all ? g_new0(struct site, all->len) : nullptr;
	struct charging charging = { .module = module, .verdicts = verdicts };

	if (!all)
		return;
	if (module->lacks_instructions)
		profile_warn(
			reading->profile,
			"No instructions are counted for some files of %s. Build them all with "
			"--count=instructions, and see to its warnings.",
			module->name);
	for (unsigned i = 0; i < all->len; i++)
		sites[i] = (struct site){ .address = g_array_index(all, struct executed, i).address,
					  .symbol = g_array_index(all, struct executed, i).symbol };
	if (module->debug)
		debug_find_lines(module->debug, sites, all->len);
	frames_init(&charging.frames, reading);
	for (unsigned i = 0; i < all->len; i++) {
		uint64_t instructions = g_array_index(all, struct executed, i).instructions;

		if (instructions || sites[i].scope)
			charge_span(&charging, &sites[i], &g_array_index(all, struct executed, i));
	}
	frames_clear(&charging.frames);
}
