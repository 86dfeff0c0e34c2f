/* Turns a solved flow graph into the runs of lines, blocks, branches, calls and functions. */
#include "tools/profile/runs.h"

#include <stdlib.h>

/* A place, keyed so that those which count together sort together. */
struct mention {
	uint32_t file, line;
	uint32_t copy; /* 0, or one more than the number of a template instance */
	uint32_t place;
};

/* What one block is to the line being counted. */
struct member {
	uint32_t times; /* that the line names it as flowing; gcov counts each */
	uint32_t visit;
	uint32_t next_exit, arrived_by;
};

struct counting {
	struct profile *profile;
	const struct flow *flow;
	struct member *members;
	int64_t *left; /* of each arc's count, as loops are taken off */
	uint32_t visit;
};

static const struct graph_place *place_of(const struct counting *counting,
					  const struct mention *mention)
{
	return graph_place(counting->flow->graph, mention->place);
}

/* Searches depth first for a loop through `start` and later blocks of the line. Returns the arc
 * that closes it, with the path left in arrived_by; or GRAPH_NONE. */
static uint32_t find_loop(struct counting *counting, uint32_t start)
{
	const struct flow *flow = counting->flow;
	struct member *members = counting->members;
	uint32_t block = start;

	members[start].visit = ++counting->visit;
	members[start].next_exit = flow->exits.first[start];
	for (;;) {
		uint32_t number, to;

		if (members[block].next_exit == flow->exits.first[block + 1]) {
			if (block == start)
				return GRAPH_NONE;
			block = graph_arc(flow->graph, members[block].arrived_by)->from;
			continue;
		}
		number = flow->exits.numbers[members[block].next_exit++];
		to = graph_arc(flow->graph, number)->to;
		if (to < start || !members[to].times || counting->left[number] <= 0)
			continue;
		if (to == start)
			return number;
		if (members[to].visit != counting->visit) {
			members[to] = (struct member){ members[to].times, counting->visit,
						       flow->exits.first[to], number };
			block = to;
		}
	}
}

static uint32_t arc_before(const struct counting *counting, uint32_t number, uint32_t start)
{
	uint32_t from = graph_arc(counting->flow->graph, number)->from;

	return from == start ? GRAPH_NONE : counting->members[from].arrived_by;
}

static uint64_t take_loops(struct counting *counting, uint32_t start)
{
	uint64_t turns = 0;

	for (uint32_t last; (last = find_loop(counting, start)) != GRAPH_NONE;) {
		int64_t least = INT64_MAX;

		for (uint32_t at = last; at != GRAPH_NONE; at = arc_before(counting, at, start))
			least = MIN(least, counting->left[at]);
		for (uint32_t at = last; at != GRAPH_NONE; at = arc_before(counting, at, start))
			counting->left[at] -= least;
		turns += (uint64_t)least;
	}
	return turns;
}

/* Sums the arcs from `block` to the line's blocks, and notes those that lead backwards. */
static uint64_t flow_within(struct counting *counting, uint32_t block, GArray *loop_heads)
{
	const struct flow *flow = counting->flow;
	uint64_t within = 0;

	for (uint32_t at = flow->exits.first[block]; at < flow->exits.first[block + 1]; at++) {
		uint32_t number = flow->exits.numbers[at], to = graph_arc(flow->graph, number)->to;

		counting->left[number] = flow->arcs[number];
		within += counting->members[to].times * (uint64_t)flow->arcs[number];
		if (to <= block && counting->members[to].times && flow->arcs[number] > 0)
			g_array_append_val(loop_heads, to);
	}
	return within;
}

static int compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static uint64_t count_runs(struct counting *counting, const struct mention *first,
			   const struct mention *end, GArray *loop_heads)
{
	uint64_t entries = 0, mentioned = 0;
	uint32_t visit = ++counting->visit;
	bool flows = false;

	for (const struct mention *at = first; at < end; at++) {
		const struct graph_place *place = place_of(counting, at);

		mentioned += (uint64_t)counting->flow->blocks[place->block];
		if (place->flags & PLACE_FLOWS) {
			flows = true;
			counting->members[place->block].times++;
			entries += (uint64_t)counting->flow->blocks[place->block];
		}
	}
	for (const struct mention *at = first; at < end; at++) {
		struct member *member = &counting->members[place_of(counting, at)->block];

		if (member->times && member->visit != visit)
			entries -= flow_within(counting, place_of(counting, at)->block, loop_heads);
		member->visit = visit;
	}
	if (loop_heads->len) {
		g_array_sort(loop_heads, compare_numbers);
		for (uint32_t i = 0; i < loop_heads->len; i++)
			entries += take_loops(counting, g_array_index(loop_heads, uint32_t, i));
		g_array_set_size(loop_heads, 0);
	}
	for (const struct mention *at = first; at < end; at++)
		counting->members[place_of(counting, at)->block].times = 0;
	return (uint64_t)MAX((int64_t)(flows ? entries : mentioned), 0);
}

static void add_branches(struct counting *counting, struct line *line, uint32_t block,
			 uint32_t *position)
{
	const struct flow *flow = counting->flow;
	const uint32_t *first = flow->exits.numbers + flow->exits.first[block];
	const uint32_t *end = flow->exits.numbers + flow->exits.first[block + 1];
	int real = 0;

	for (const uint32_t *at = first; at < end; at++)
		real += !(graph_arc(flow->graph, *at)->flags & ARC_FAKE);
	for (const uint32_t *at = first; at < end && real > 1; at++)
		if (!(graph_arc(flow->graph, *at)->flags & ARC_FAKE))
			profile_add_count(counting->profile, &line->branches, (*position)++,
					  (uint64_t)flow->arcs[*at]);
}

static void add_blocks(struct counting *counting, struct line *line, const struct mention *first,
		       const struct mention *end)
{
	uint32_t blocks = 0, branches = 0;

	for (const struct mention *at = first; at < end; at++) {
		const struct graph_place *place = place_of(counting, at);

		if (!(place->flags & PLACE_ENDS))
			continue;
		profile_add_count(counting->profile, &line->blocks, blocks++,
				  (uint64_t)counting->flow->blocks[place->block]);
		add_branches(counting, line, place->block, &branches);
	}
}

static int64_t start_key(const struct graph_function *function)
{
	return (int64_t)((uint64_t)function->file << 32 | function->line);
}

/* Functions that start on the same line are instances of a template: each is counted apart, and
 * then they are summed. Returns a flag for each function. */
static bool *find_instances(const struct graph *graph)
{
	g_autoptr(GHashTable) first_at = g_hash_table_new(wide_hash, nullptr);
	bool *is_instance = g_new0(bool, graph->functions->len);

	for (uint32_t i = 0; i < graph->functions->len; i++) {
		void *key = GSIZE_TO_POINTER(start_key(graph_function(graph, i)));
		bool *first = g_hash_table_lookup(first_at, key);

		if (graph_function(graph, i)->artificial)
			continue;
		if (first)
			*first = is_instance[i] = true;
		else
			g_hash_table_insert(first_at, key, &is_instance[i]);
	}
	return is_instance;
}

static uint32_t sort_digit(const struct mention *mention, int pass)
{
	const uint32_t keys[] = { mention->copy, mention->line, mention->file };

	return keys[pass / 3] >> 11 * (pass % 3) & 0x7ff;
}

/* A stable radix sort by file, line and copy; qsort took a fifth of a large report's time. */
static void sort_mentions(struct mention **mentions, size_t count)
{
	g_autofree struct mention *spare = g_new(struct mention, count);
	struct mention all = {};

	for (size_t i = 0; i < count; i++)
		all = (struct mention){ all.file | (*mentions)[i].file,
					all.line | (*mentions)[i].line,
					all.copy | (*mentions)[i].copy, 0 };
	for (int pass = 0; pass < 9; pass++) {
		struct mention *from = *mentions;
		uint32_t starts[0x801] = {};

		if (!sort_digit(&all, pass))
			continue;
		for (size_t i = 0; i < count; i++)
			starts[sort_digit(&from[i], pass) + 1]++;
		for (size_t digit = 1; digit < G_N_ELEMENTS(starts); digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			spare[starts[sort_digit(&from[i], pass)]++] = from[i];
		*mentions = spare;
		spare = from;
	}
}

static struct mention *list_mentions(const struct graph *graph, struct file *const *files,
				     size_t *count)
{
	g_autofree bool *is_instance = find_instances(graph);
	struct mention *mentions = g_new(struct mention, graph->places->len + 1);

	*count = 0;
	for (uint32_t i = 0; i < graph->functions->len; i++) {
		const struct graph_function *function = graph_function(graph, i);
		uint32_t end = i + 1 < graph->functions->len ? function[1].first_place :
							       graph->places->len;

		for (uint32_t at = function->first_place; at < end && !function->artificial; at++) {
			const struct graph_place *place = graph_place(graph, at);
			bool own = is_instance[i] && place->file == function->file &&
				   place->line >= function->line &&
				   place->line <= function->end_line;

			if (files[place->file])
				mentions[(*count)++] = (struct mention){ place->file, place->line,
									 own ? i + 1 : 0, at };
		}
	}
	sort_mentions(&mentions, *count);
	return mentions;
}

/* GCC stands in for a computed goto, or a second return of setjmp, with an arc from the entry. */
static uint64_t fake_entries(const struct flow *flow, uint32_t entry)
{
	int64_t count = 0;

	for (uint32_t at = flow->exits.first[entry]; at < flow->exits.first[entry + 1]; at++)
		if (graph_arc(flow->graph, flow->exits.numbers[at])->flags & ARC_FAKE)
			count = (int64_t)((uint64_t)count +
					  (uint64_t)flow->arcs[flow->exits.numbers[at]]);
	return (uint64_t)MAX(count, 0);
}

static void add_functions(struct profile *profile, const char *module, const struct flow *flow,
			  struct file *const *files)
{
	for (uint32_t i = 0; i < flow->graph->functions->len; i++) {
		const struct graph_function *from = graph_function(flow->graph, i);
		struct function *function;

		/* clang gives line 0 to the functions that it makes up, but counts their lines. */
		if (from->artificial || !from->line || !files[from->file])
			continue;
		function = profile_function(profile, module, files[from->file], from->symbol);
		function->line = from->line;
		function->end_line = MAX(function->end_line, from->end_line);
		function->figures.runs = known_sum(function->figures.runs,
						   (uint64_t)flow->blocks[from->first_block]);
		function->false_calls =
			known_sum(function->false_calls, fake_entries(flow, from->first_block));
	}
}

static void add_calls(struct profile *profile, const struct flow *flow, struct file *const *files)
{
	for (uint32_t i = 0; i < flow->graph->calls->len; i++) {
		const struct graph_call *call = graph_call(flow->graph, i);
		struct file *file = files[call->place.file];

		if (file && call->place.line)
			profile_add_call(profile, profile_line(profile, file, call->place.line),
					 *call->symbol ? call->symbol : INDIRECT_FUNCTION,
					 (uint64_t)flow->blocks[call->place.block]);
	}
}

void runs_add(struct profile *profile, const char *module, const struct flow *flow,
	      struct file *const *files)
{
	g_autofree struct member *members = g_new0(struct member, flow->graph->blocks);
	g_autofree int64_t *left = g_new(int64_t, flow->graph->arcs->len);
	g_autoptr(GArray) loop_heads = g_array_new(false, false, sizeof(uint32_t));
	struct counting counting = { profile, flow, members, left, 0 };
	size_t count;
	g_autofree struct mention *mentions = list_mentions(flow->graph, files, &count);

	add_functions(profile, module, flow, files);
	add_calls(profile, flow, files);
	for (const struct mention *first = mentions, *end = first; first < mentions + count;
	     first = end) {
		struct line *line = profile_line(profile, files[first->file], first->line);

		while (end < mentions + count && end->file == first->file &&
		       end->line == first->line && end->copy == first->copy)
			end++;
		line->file->counted = true;
		line->figures.runs = known_sum(line->figures.runs,
					       count_runs(&counting, first, end, loop_heads));
		add_blocks(&counting, line, first, end);
	}
}
