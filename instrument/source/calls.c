/* Studies the calls between a unit's functions, to save counters.
 *
 * A call that may not return (it exits, jumps away, blocks for ever or forks) leaks flow, and
 * costs a counter after it; so prove of as many functions as possible that they return. And a
 * function whose callers are all known needs no counter for its entries: they are its calls.
 */
#include "instrument/source/unit.h"

#include <string.h>

static bool is_among(const char *name, const char *list)
{
	size_t length = strlen(name);

	for (const char *at = list; length && (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return true;
	return false;
}

static bool is_computing_libc(const char *name)
{
	/* Besides those that their header calls pure or const. */
	static const char others[] =
		"memcpy memmove memset mempcpy strcpy strncpy stpcpy strcat strncat strdup strndup "
		"strtol strtoul strtoll strtoull strtod strtof strtold sprintf snprintf vsprintf "
		"vsnprintf "
		"malloc calloc realloc free alloca tolower toupper";
	static const char mathematics[] =
		"sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan "
		"atan2 sinh "
		"cosh tanh hypot fmod modf frexp ldexp fma rint lrint llrint lround llround";
	g_autofree char *stem = g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l") ?
					g_strndup(name, strlen(name) - 1) :
					NULL;

	return is_among(name, others) || is_among(name, mathematics) ||
	       (stem && is_among(stem, mathematics));
}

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
	return !is_among(name, others) && !strstr(name, "print") &&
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
				    (callee->from_system && is_computing_libc(callee->name->text));
		callee->never_returns |= is_among(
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

static void *pop(GPtrArray *stack)
{
	return stack->len ? g_ptr_array_steal_index_fast(stack, stack->len - 1) : NULL;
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
	for (struct callee *callee; (callee = pop(stack));)
		for (unsigned i = 0; callee->body && i < callee->body->uses->len; i++)
			push_if(stack, &((struct callee *)callee->body->uses->pdata[i])->needed,
				callee->body->uses->pdata[i]);
}

static bool is_replaceable(const struct unit *unit, const struct callee *callee)
{
	return callee->is_weak || callee->is_nested ||
	       (!callee->is_static && (unit->interposable || callee->is_inline));
}

/* Starts from what is unknown, and spreads to the callers. */
static void find_leaks(struct unit *unit)
{
	g_autoptr(GPtrArray) stack = g_ptr_array_new();

	for (unsigned i = 0; i < unit->callees->len; i++) {
		struct callee *callee = unit->callees->pdata[i];
		bool leaks = callee->body ? callee->body->opaque || is_replaceable(unit, callee) :
					    !callee_only_computes(callee);

		if (leaks || callee->never_returns || unit->settings->everywhere)
			push_if(stack, &callee->may_leak, callee);
		if (!callee->body || !callee->needed)
			continue;
		EACH_VALUE(call, call, callee->body->calls) {
			if (call->callee)
				call->callee->callers =
					g_slist_prepend(call->callee->callers, callee);
			else
				push_if(stack, &callee->may_leak, callee);
		}
	}
	for (struct callee *callee; (callee = pop(stack));)
		for (GSList *at = callee->callers; at; at = at->next)
			push_if(stack, &((struct callee *)at->data)->may_leak, at->data);
}

static bool may_leak(const struct call *call)
{
	return !call->callee || call->callee->may_leak;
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
			call->callee->summed = false;
}

/* Entries can be summed only once all callers' counts are known, so recursion must be cut. */
static void cut_cycles(struct callee *start)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();

	start->on_path = start->visited = true;
	g_ptr_array_add(path, start);
	while (path->len) {
		struct callee *callee = path->pdata[path->len - 1], *caller;

		if (!callee->callers || !callee->summed) {
			callee->on_path = false;
			pop(path);
			continue;
		}
		caller = callee->callers->data;
		callee->callers = g_slist_delete_link(callee->callers, callee->callers);
		if (caller->on_path && caller->summed) {
			callee->summed = false;
		} else if (!caller->visited) {
			caller->on_path = caller->visited = true;
			g_ptr_array_add(path, caller);
		}
	}
}

void unit_study_calls(struct unit *unit)
{
	find_needed(unit);
	find_leaks(unit);
	for (unsigned i = 0; i < unit->callees->len; i++) {
		struct callee *callee = unit->callees->pdata[i];

		callee->summed = callee->body && callee->is_static && !callee->escapes &&
				 !callee->is_weak && !unit->settings->everywhere;
	}
	for (unsigned i = 0; i < unit->bodies->len; i++) {
		struct body *body = unit->bodies->pdata[i];

		blame_blocks(body);
		if (body->callee->needed)
			check_call_sites(body);
	}
	for (unsigned i = 0; i < unit->callees->len; i++)
		if (!((struct callee *)unit->callees->pdata[i])->visited)
			cut_cycles(unit->callees->pdata[i]);
	for (unsigned i = 0; i < unit->callees->len; i++)
		g_clear_slist(&((struct callee *)unit->callees->pdata[i])->callers, NULL);
}
