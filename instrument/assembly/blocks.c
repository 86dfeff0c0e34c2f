/* Builds the flow graph of a listing's functions. */
#include "instrument/assembly/blocks.h"

#include <string.h>

/* Compilers put the likely way straight on, and loops jump back. */
constexpr float ODDS_OF_JUMPING_BACK = 0.6F;
constexpr float ODDS_OF_JUMPING_ON = 0.25F;
constexpr float ODDS_OF_RARE = 0.001F;
constexpr float COST_AFTER_JUMP = 1.02F;
constexpr float COST_OF_DETOUR = 1.5F;

struct block {
	uint32_t first, end;	   /* instructions */
	bool is_taken, is_entered; /* of its labels */
	bool flags_live;	   /* at its start */
	bool ends;		   /* in a call that never returns */
};

struct function {
	struct building *building;
	struct routine *routine;
	GArray *blocks;
	uint32_t *block_of; /* for each instruction */
	GHashTable *havens; /* for each state of the unwind rules, the last instruction that nothing
			       follows */
	uint32_t first_node;
	bool jumps_indirectly, may_jump_out, has_taken, dispatch_live;
};

static struct block *block_at(const struct function *function, uint32_t index)
{
	return &g_array_index(function->blocks, struct block, index);
}

static const struct instruction *last_of(const struct function *function, uint32_t block)
{
	return routine_instruction(function->routine, block_at(function, block)->end - 1);
}

static bool is_own_label(const struct routine *routine, const struct symbol *symbol)
{
	return symbol && symbol->owner == routine &&
	       symbol->instruction < routine->instructions->len;
}

static bool never_returns(const struct instruction *instruction)
{
	return instruction->operation.flow == FLOW_CALL && instruction->target &&
	       !instruction->target->routine &&
	       word_is_among(
		       instruction->target->name,
		       "abort exit _exit _Exit longjmp _longjmp siglongjmp __longjmp_chk "
		       "__assert_fail "
		       "__stack_chk_fail __cxa_throw __cxa_rethrow _Unwind_Resume pthread_exit");
}

/* The function of this file that a jump or call is sure to reach, or an equal copy of it. */
static struct routine *callee_of(const struct instruction *instruction)
{
	struct routine *callee = instruction->target ? instruction->target->routine : nullptr;

	return callee && callee->instructions->len &&
			       (!callee->symbol->is_global || callee->is_shared_copy ||
				(!instruction->through_table && !callee->symbol->is_weak)) ?
		       callee :
		       nullptr;
}

static bool may_leak(const struct instruction *instruction)
{
	const struct symbol *target = instruction->target;

	if (callee_of(instruction))
		return callee_of(instruction)->called.may_leak;
	return !target || target->routine ||
	       !(libc_only_computes(target->name) ||
		 word_is_among(target->name, "_ZdlPv _ZdlPvm _ZdaPv"));
}

static bool leaves_function(const struct routine *routine, const struct instruction *instruction)
{
	enum flow_kind flow = instruction->operation.flow;

	if (flow == FLOW_JUMP && !instruction->target)
		return instruction->frame_is_bare;
	return flow == FLOW_CALL || flow == FLOW_UNKNOWN || flow == FLOW_TRAP ||
	       ((flow == FLOW_JUMP || flow == FLOW_BRANCH) &&
		!is_own_label(routine, instruction->target));
}

static void study_routine(struct routine *routine, bool everywhere)
{
	routine->called.may_leak |= everywhere;
	for (uint32_t i = 0; i < routine->instructions->len; i++) {
		const struct instruction *instruction = routine_instruction(routine, i);
		struct routine *callee =
			instruction->target ? instruction->target->routine : nullptr;

		if (!leaves_function(routine, instruction))
			continue;
		if (callee_of(instruction))
			called_by(&callee_of(instruction)->called, &routine->called);
		else
			routine->called.may_leak |= may_leak(instruction);
		if (callee && instruction->operation.flow == FLOW_BRANCH)
			callee->called.summed =
				false; /* that is not called each time its block runs */
	}
}

static void study_calls(const struct listing *listing, bool everywhere)
{
	uint32_t count = 0;

	for (unsigned i = 0; i < listing->routines->len; i++) {
		struct routine *routine = listing->routines->pdata[i];
		const struct symbol *symbol = routine->symbol;

		routine->index = routine->instructions->len ? count++ : GRAPH_NONE;
		routine->called.summed =
			!symbol->is_global && !symbol->in_data && !symbol->in_code && !everywhere;
	}
	for (unsigned i = 0; i < listing->routines->len; i++)
		study_routine(listing->routines->pdata[i], everywhere);
	callers_spread_leaks(listing->routines); /* a routine starts with its struct called */
	callers_cut_recursion(listing->routines);
}

static void find_blocks(struct function *function)
{
	const struct routine *routine = function->routine;
	g_autofree bool *leads = g_new0(bool, routine->instructions->len + 1);

	for (unsigned i = 0; i < routine->labels->len; i++) {
		const struct symbol *label = routine->labels->pdata[i];

		leads[label->instruction] |= label->jumped_to || label->in_data || label->in_code ||
					     label->is_entered || label->is_global;
	}
	for (uint32_t i = 0; i < routine->instructions->len; i++) {
		const struct instruction *instruction = routine_instruction(routine, i);

		if (leads[i] || instruction->new_part)
			g_array_append_vals(function->blocks, &(struct block){ .first = i }, 1);
		leads[i + 1] |= instruction->operation.flow != FLOW_ON;
		function->block_of[i] = function->blocks->len - 1;
		block_at(function, function->block_of[i])->end = i + 1;
		block_at(function, function->block_of[i])->ends = never_returns(instruction);
		if ((instruction->operation.flow == FLOW_JUMP ||
		     instruction->operation.flow == FLOW_RETURN) &&
		    instruction->frame_state)
			g_hash_table_insert(function->havens,
					    GUINT_TO_POINTER(instruction->frame_state),
					    (void *)instruction);
		if (instruction->operation.flow == FLOW_JUMP && !instruction->target) {
			function->jumps_indirectly = true;
			function->may_jump_out |= instruction->frame_is_bare;
		}
	}
}

static void mark_labels(struct function *function)
{
	const struct routine *routine = function->routine;

	for (unsigned i = 0; i < routine->labels->len; i++) {
		const struct symbol *label = routine->labels->pdata[i];
		struct block *block;

		if (!is_own_label(routine, label))
			continue;
		block = block_at(function, function->block_of[label->instruction]);
		block->is_taken |= label->in_data || label->in_code;
		block->is_entered |= label->is_entered || label->is_global;
		function->has_taken |= block->is_taken;
		/* Its address may be jumped to from elsewhere, as by __builtin_longjmp. */
		function->may_jump_out |= label->in_code || (block->is_taken && block->is_entered);
	}
}

/* The block that this one's last instruction jumps to, or GRAPH_NONE. */
static uint32_t jump_target(const struct function *function, uint32_t block)
{
	const struct instruction *last = last_of(function, block);

	return last->operation.flow != FLOW_CALL && is_own_label(function->routine, last->target) ?
		       function->block_of[last->target->instruction] :
		       GRAPH_NONE;
}

static bool falls_through(const struct function *function, uint32_t block)
{
	const struct instruction *last = last_of(function, block);
	enum flow_kind flow = last->operation.flow;

	return block + 1 < function->blocks->len && !last[1].new_part && flow != FLOW_JUMP &&
	       flow != FLOW_RETURN && flow != FLOW_TRAP && !block_at(function, block)->ends;
}

static bool flags_live_after(const struct function *function, uint32_t block)
{
	const struct instruction *last = last_of(function, block);
	uint32_t target = jump_target(function, block);

	return (target != GRAPH_NONE && block_at(function, target)->flags_live) ||
	       (falls_through(function, block) && block_at(function, block + 1)->flags_live) ||
	       (last->operation.flow == FLOW_JUMP && !last->target && function->dispatch_live);
}

static bool flags_live_before(const struct instruction *instruction, bool live_after)
{
	return instruction->operation.reads_flags ||
	       (live_after && !instruction->operation.sets_flags);
}

static void find_live_flags(struct function *function)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t index = function->blocks->len; index--;) {
			struct block *block = block_at(function, index);
			bool live = flags_live_after(function, index);

			for (uint32_t i = block->end; i-- > block->first;)
				live = flags_live_before(routine_instruction(function->routine, i),
							 live);
			changed |= live != block->flags_live;
			block->flags_live = live;
			function->dispatch_live |= live && block->is_taken;
		}
	}
}

static uint32_t node_in(const struct function *function, uint32_t block)
{
	return function->first_node + 2 + 2 * block;
}

/* Without a point, the arc cannot be counted. */
static void add_arc(struct function *function, struct graph_arc arc, float odds,
		    const struct point *point, float cost)
{
	struct building *building = function->building;
	struct arc_hint hint = { odds, !point		 ? COST_UNCOUNTABLE :
				       point->keep_flags ? CPU_COST_KEEPING_FLAGS :
							   cost };

	arc.counter = GRAPH_NONE;
	g_array_append_val(building->graph->arcs, arc);
	g_array_append_val(building->hints, hint);
	g_array_append_vals(building->points, point ? point : &(struct point){}, 1);
}

static void add_jump(struct function *function, uint32_t from, uint32_t to, uint32_t flags,
		     float odds)
{
	add_arc(function, (struct graph_arc){ from, to, .flags = flags }, odds, nullptr, 0);
}

/* The earliest point where the flags are dead; else the earliest of all. */
static bool find_point(const struct function *function, uint32_t index, struct point *point)
{
	const struct block *block = block_at(function, index);
	const struct instruction *last = last_of(function, index);
	bool live = flags_live_after(function, index);
	bool found = last->operation.flow == FLOW_ON && !last->operation.is_prefix;

	*point = (struct point){ last->end, live, last->frame_on_stack, nullptr };
	found &= last->operation
			 .must_lead; /* else before it will do, and its .cfi may still follow */
	for (uint32_t i = block->end; i-- > block->first;) {
		const struct instruction *instruction = routine_instruction(function->routine, i);

		live = flags_live_before(instruction, live);
		if (instruction->glued || instruction->operation.must_lead ||
		    (found && live && !point->keep_flags))
			continue;
		*point = (struct point){ instruction->start, live, instruction->frame_on_stack,
					 nullptr };
		found = true;
	}
	return found;
}

static float odds_of_jumping(const struct function *function, uint32_t block, uint32_t target)
{
	if (target == GRAPH_NONE)
		return ODDS_OF_JUMPING_ON;
	if (block_at(function, target)->ends ||
	    last_of(function, target)->is_cold > last_of(function, block)->is_cold)
		return ODDS_OF_RARE;
	return target <= block ? ODDS_OF_JUMPING_BACK : ODDS_OF_JUMPING_ON;
}

static void add_fall_through(struct function *function, uint32_t block, float odds)
{
	const struct instruction *last = last_of(function, block), *next = last + 1;
	struct point point = { last->end, block_at(function, block + 1)->flags_live,
			       last->frame_on_stack, nullptr };
	/* After other instructions a .cfi directive may follow, and their own block will do. */
	bool countable =
		(last->operation.flow == FLOW_BRANCH || last->operation.flow == FLOW_CALL ||
		 last->operation.flow == FLOW_UNKNOWN) &&
		!next->glued && !(next->operation.must_lead && !next->labelled);

	add_arc(function,
		(struct graph_arc){ node_in(function, block) + 1, node_in(function, block + 1), 0,
				    0 },
		odds, countable ? &point : nullptr, COST_AFTER_JUMP);
}

static void add_branch(struct function *function, uint32_t block, uint32_t target, float odds)
{
	const struct instruction *last = last_of(function, block);
	const struct instruction *haven =
		g_hash_table_lookup(function->havens, GUINT_TO_POINTER(last->frame_state));
	struct point point = { haven ? haven->end : 0, block_at(function, target)->flags_live,
			       last->frame_on_stack, last };
	/* A numbered label of inline assembly means another one elsewhere. */
	bool countable = haven && last->operation.flow == FLOW_BRANCH && *last->target->name == '.';

	add_arc(function,
		(struct graph_arc){ node_in(function, block) + 1, node_in(function, target), 0, 0 },
		odds, countable ? &point : nullptr, COST_OF_DETOUR);
}

static void add_block_arcs(struct function *function, uint32_t block, uint32_t dispatch)
{
	const struct instruction *last = last_of(function, block);
	uint32_t in = node_in(function, block), out = in + 1,
		 exit = function->first_node + BLOCK_EXIT;
	uint32_t target = jump_target(function, block);
	enum flow_kind flow = last->operation.flow;
	float odds = flow == FLOW_BRANCH ? odds_of_jumping(function, block, target) : 0;
	bool goes_on = falls_through(function, block);
	struct point point;

	add_arc(function, (struct graph_arc){ in, out, 0, 0 }, 1,
		find_point(function, block, &point) ? &point : nullptr, 1);
	if (target != GRAPH_NONE)
		add_branch(function, block, target, goes_on ? odds : 1);
	else if (flow == FLOW_JUMP && !last->target && dispatch != GRAPH_NONE)
		add_jump(function, out, dispatch, 0, 1);
	else if (!goes_on || flow == FLOW_BRANCH)
		add_jump(function, out, exit, 0, goes_on ? odds : 1);
	else if (flow != FLOW_ON && may_leak(last))
		add_jump(function, out, exit, ARC_FAKE, ODDS_OF_RARE);
	if (goes_on)
		add_fall_through(function, block, 1 - odds);
}

static void add_arcs(struct function *function)
{
	uint32_t entry = function->first_node + BLOCK_ENTRY,
		 exit = function->first_node + BLOCK_EXIT;
	/* Stands between all indirect jumps and all labels whose addresses are taken. */
	uint32_t dispatch = function->jumps_indirectly && function->has_taken ?
				    function->building->graph->blocks++ :
				    GRAPH_NONE;

	add_jump(function, entry, node_in(function, 0),
		 function->routine->called.summed ? ARC_SUMMED : 0, 1);
	for (uint32_t index = 0; index < function->blocks->len; index++) {
		const struct block *block = block_at(function, index);

		bool from_outside =
			block->is_entered || (block->is_taken && dispatch == GRAPH_NONE);

		/* At the first block such entries pass for calls. */
		if (from_outside && (index > 0 || function->routine->called.summed))
			add_jump(function, exit, node_in(function, index), ARC_FAKE, ODDS_OF_RARE);
		else if (block->is_taken && !from_outside)
			add_jump(function, dispatch, node_in(function, index), 0, 1);
		add_block_arcs(function, index, dispatch);
	}
	if (dispatch != GRAPH_NONE && function->may_jump_out)
		add_jump(function, dispatch, exit, ARC_FAKE, ODDS_OF_RARE);
}

/* A span is a stretch of one block's instructions that debug information cannot tell apart. */
static void add_spans(struct function *function, uint32_t index)
{
	const struct block *block = block_at(function, index);
	GArray *spans = function->building->graph->spans;

	for (uint32_t i = block->first; i < block->end; i++) {
		const struct instruction *instruction = routine_instruction(function->routine, i);

		if (i == block->first || instruction->new_line || instruction->labelled) {
			g_array_append_vals(spans,
					    &(struct graph_span){ node_in(function, index), 0 }, 1);
			g_array_append_vals(
				function->building->span_starts,
				&(struct span_start){ instruction->start, instruction->new_part },
				1);
		}
		g_array_index(spans, struct graph_span, spans->len - 1).instructions +=
			!instruction->operation.is_padding && !instruction->operation.is_prefix;
	}
}

/* Both of a block's nodes are on each of its lines, so that flow does not seem to leave a line. */
static void add_places(struct function *function, uint32_t index, struct graph_function *entry)
{
	const struct block *block = block_at(function, index);
	GArray *places = function->building->graph->places;
	uint32_t first = places->len, last = GRAPH_NONE;

	for (uint32_t i = block->first; i < block->end; i++) {
		const struct instruction *instruction = routine_instruction(function->routine, i);
		struct graph_place place = { node_in(function, index), instruction->file,
					     instruction->line, PLACE_FLOWS };
		uint32_t known = places->len;

		if (!place.line || (!instruction->new_line && i > block->first))
			continue;
		if (place.file == entry->file)
			entry->end_line = MAX(entry->end_line, place.line);
		for (last = first; last < known; last += 2)
			if (graph_place(function->building->graph, last)->line == place.line &&
			    graph_place(function->building->graph, last)->file == place.file)
				break;
		for (; last == known && place.block <= node_in(function, index) + 1; place.block++)
			g_array_append_val(places, place);
	}
	if (last != GRAPH_NONE)
		graph_place(function->building->graph, last + 1)->flags |= PLACE_ENDS;
}

static void add_call(struct function *function, uint32_t block)
{
	const struct instruction *last = last_of(function, block);
	const struct routine *callee = callee_of(last);
	struct graph_call call = { { node_in(function, block), last->file, last->line, 0 },
				   last->target ? last->target->name : "",
				   callee ? callee->index : GRAPH_NONE };

	if (last->operation.flow == FLOW_CALL ||
	    (last->operation.flow == FLOW_JUMP && last->target &&
	     !is_own_label(function->routine, last->target)))
		g_array_append_val(function->building->graph->calls, call);
}

static void build_function(struct building *building, struct routine *routine)
{
	g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct block));
	g_autofree uint32_t *block_of = g_new(uint32_t, routine->instructions->len);
	const struct instruction *first = routine_instruction(routine, 0);
	struct graph_function *entry = graph_add_function(building->graph, routine->symbol->name,
							  first->file, first->line);
	g_autoptr(GHashTable) havens = g_hash_table_new(nullptr, nullptr);
	struct function function = { building, routine, blocks,
				     block_of, havens,	.first_node = entry->first_block };

	find_blocks(&function);
	mark_labels(&function);
	find_live_flags(&function);
	building->graph->blocks += 2 * blocks->len;
	add_arcs(&function);
	for (uint32_t index = 0; index < blocks->len; index++) {
		add_spans(&function, index);
		add_call(&function, index);
		if (!building->graph->lacks_runs)
			add_places(&function, index, entry);
	}
}

void blocks_build(struct building *building, bool everywhere)
{
	study_calls(building->listing, everywhere);
	for (unsigned i = 0; i < building->listing->routines->len; i++)
		if (((struct routine *)building->listing->routines->pdata[i])->index != GRAPH_NONE)
			build_function(building, building->listing->routines->pdata[i]);
}
