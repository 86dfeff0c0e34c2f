/* Operands may be evaluated in any order, but the graph has them in one.
 *
 * If one branches, and another jumps away or calls something that does not return, then flow may
 * end, or seem to begin, between any two of them. So each block there shares the blame.
 */
#include "instrument/source/parser.h"

/* Past so many, one unknown call stands for all, so that the work stays linear. */
enum { MAX_CALLS_BLAMED_APART = 8 };

static void note_boundary(const struct parser *parser)
{
	if (parser->function->current != NO_BLOCK)
		g_array_append_val(parser->function->boundaries, parser->function->current);
}

struct operands operands_begin(const struct parser *parser)
{
	const struct function *function = parser->function;
	struct operands operands = { .first_boundary = function->boundaries->len,
				     .first_call = function->body->calls->len,
				     .first_jump = function->jumps,
				     .branches = function->branches,
				     .calls = function->body->calls->len };

	note_boundary(parser);
	return operands;
}

void operands_next(const struct parser *parser, struct operands *operands)
{
	const struct function *function = parser->function;
	bool branched = function->branches != operands->branches;

	if (branched)
		note_boundary(parser);
	operands->branching += branched;
	operands->busy += branched || function->body->calls->len != operands->calls;
	operands->branches = function->branches;
	operands->calls = function->body->calls->len;
}

static void blame(struct parser *parser, uint32_t block, struct callee *callee)
{
	struct call call = { block, callee, parser->end, true };

	g_array_append_val(parser->function->body->calls, call);
}

static void share_blame(struct parser *parser, const struct operands *operands, uint32_t block)
{
	if (parser->function->jumps != operands->first_jump ||
	    operands->calls - operands->first_call > MAX_CALLS_BLAMED_APART) {
		blame(parser, block, nullptr);
		parser->function->needs_point = true;
		return;
	}
	for (unsigned i = operands->first_call; i < operands->calls; i++) {
		struct call call = g_array_index(parser->function->body->calls, struct call, i);

		if (call.at != parser->end) /* no copy itself */
			blame(parser, block, call.callee);
	}
}

void operands_end(struct parser *parser, struct operands *operands)
{
	GArray *boundaries = parser->function->boundaries;

	operands_next(parser, operands);
	if (operands->branching && operands->busy > 1)
		for (unsigned i = operands->first_boundary; i < boundaries->len; i++)
			share_blame(parser, operands, g_array_index(boundaries, uint32_t, i));
	g_array_set_size(boundaries, operands->first_boundary);
}
