/* Studies the calls between a unit's functions, to save counters; callers.h says how. */
#include "instrument/source/unit.h"

#include <string.h>

static bool is_computing_builtin(const char *name)
{
	/* Any other builtin that stands for a libc function has "print", "put" or "exec" in it. */
	static const char others[] =
		"trap debugtrap unreachable abort exit _exit _Exit longjmp setjmp "
		"fork fwrite apply return eh_return call_with_static_chain";

	if (g_str_has_prefix(name, "__atomic_") || g_str_has_prefix(name, "__sync_") ||
	    g_str_has_prefix(name, "__c11_atomic_"))
		return true;
	if (!g_str_has_prefix(name, "__builtin_"))
		return false;
	name += strlen("__builtin_");
	return !word_is_among(name, others) && !strstr(name, "print") &&
	       !g_str_has_prefix(name, "put") && !g_str_has_prefix(name, "fput") &&
	       !g_str_has_prefix(name, "exec");
}

bool callee_only_computes(struct callee *callee)
{
	if (callee->body)
		return false;
	if (!callee->looked_up) {
		callee->looked_up = true;
		callee->is_listed = is_computing_builtin(callee->name->text) ||
				    (callee->from_system && libc_only_computes(callee->name->text));
		callee->never_returns |= word_is_among(
			callee->name->text, "__builtin_trap __builtin_unreachable __builtin_abort");
	}
	return callee->is_listed || callee->is_pure;
}

static void push_if(GPtrArray *stack, bool *flag, void *item)
{
	if (!*flag)
		g_ptr_array_add(stack, item);
	*flag = true;
}

/* A header's static inline functions that nothing uses are no part of the program. */
static void find_needed(struct unit *unit)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();

	for (unsigned i = 0; i < unit->callees->len; i++) {
		struct callee *callee = unit->callees->pdata[i];

		if (!callee->is_static || !callee->is_inline || callee->is_root)
			push_if(stack, &callee->needed, callee);
	}
	for (struct callee *callee; (callee = array_pop(stack));)
		for (unsigned i = 0; callee->body && i < callee->body->uses->len; i++)
			push_if(stack, &((struct callee *)callee->body->uses->pdata[i])->needed,
				callee->body->uses->pdata[i]);
}

static bool is_replaceable(const struct unit *unit, const struct callee *callee)
{
	return callee->is_weak || callee->is_nested ||
	       (!callee->is_static && (unit->interposable || callee->is_inline));
}

/* Says which functions may leak in themselves, and who calls whom. */
static void study_callee(const struct unit *unit, struct callee *callee)
{
	struct called *called = &callee->called;

	called->may_leak = callee->never_returns || unit->settings->everywhere ||
			   (callee->body ? callee->body->opaque || is_replaceable(unit, callee) :
					   !callee_only_computes(callee));
	called->summed = callee->body && callee->is_static && !callee->escapes &&
			 !callee->is_weak && !unit->settings->everywhere;
	if (!callee->body || !callee->needed)
		return;
	EACH_VALUE(call, call, callee->body->calls) {
		if (call->callee)
			called_by(&call->callee->called, called);
		else
			called->may_leak = true;
	}
}

static bool may_leak(const struct call *call)
{
	return !call->callee || call->callee->called.may_leak;
}

/* Follows the heirs of a block. They form a cycle in an empty endless loop. */
static uint32_t final_heir(const struct body *body, uint32_t block)
{
	for (uint32_t steps = 0;
	     body_block(body, block)->heir != NO_BLOCK && steps < body->blocks->len; steps++)
		block = body_block(body, block)->heir;
	return block;
}

/* Done for calls that return too, so that lines do not depend on what can be proved. */
static void note_line(const struct body *body, const struct call *call)
{
	struct block *heir = body_block(body, final_heir(body, call->block));
	uint32_t place = body_block(body, call->block)->last_place;
	uint32_t line = place == GRAPH_NONE ?
				ANY_LINE :
				g_array_index(body->places, struct graph_place, place).line;

	heir->blamed_line = !heir->blamed_line || heir->blamed_line == line ? line : ANY_LINE;
}

static void blame_blocks(struct body *body)
{
	EACH_VALUE(call, call, body->calls) {
		uint32_t heir = may_leak(call) ? final_heir(body, call->block) : NO_BLOCK;

		note_line(body, call);
		if (call->callee && call->callee->never_returns && !call->blame_only)
			body_block(body, call->block)->ends = true;
		else if (heir != NO_BLOCK)
			body_block(body, heir)->leaks = true;
		/* Flow that leaks on the way is still counted in each block down to the heir. */
		for (uint32_t at = call->block; heir != NO_BLOCK; at = body_block(body, at)->heir) {
			body_block(body, at)->doubts++;
			if (at == heir || body_block(body, at)->doubts > 2)
				break;
		}
	}
}

/* A call runs as often as its block, unless another call can end the block first. */
static void check_call_sites(const struct body *body)
{
	EACH_VALUE(call, call, body->calls)
		if (call->callee && !call->blame_only &&
		    body_block(body, call->block)->doubts > (may_leak(call) ? 1 : 0))
			call->callee->called.summed = false;
}

void unit_study_calls(struct unit *unit)
{
	find_needed(unit);
	for (unsigned i = 0; i < unit->callees->len; i++)
		study_callee(unit, unit->callees->pdata[i]);
	callers_spread_leaks(unit->callees); /* a callee starts with its struct called */
	for (unsigned i = 0; i < unit->bodies->len; i++) {
		struct body *body = unit->bodies->pdata[i];

		blame_blocks(body);
		if (body->callee->needed)
			check_call_sites(body);
	}
	callers_cut_recursion(unit->callees);
}
