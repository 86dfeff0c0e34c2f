/* Reads expressions, for their branches and their calls.
 *
 * Only conditions are ever wrapped, never the arms of ?:, so no type or null pointer constant
 * changes; and nothing inside a constant expression is, so it stays one.
 */
#include "instrument/source/parser.h"

#include <string.h>

/* Arms of at most so many tokens may well be computed both, and chosen between without a branch. */
enum { SIMPLE_ARMS_TOKENS = 24 };

static Token closer(Token open)
{
	return open + open->partner;
}

static bool is_closer(Token at)
{
	return at->kind == ')' || at->kind == ']' || at->kind == '}' || at->kind == TOKEN_END;
}

Token find_at_depth(Token at, enum token_kind kind)
{
	while (at->kind != kind && !is_closer(at))
		at = after(at);
	return at;
}

static bool opens_statements(Token at)
{
	return at->kind == '(' && at[1].kind == '{';
}

static bool opens_type(Token at)
{
	return at->kind == '(' && starts_type(at + 1);
}

/* The end of the operand of sizeof. */
static Token after_unary(Token at, Token end)
{
	if (opens_type(at) && after(at)->kind != '{')
		return after(at);
	while (at < end && (keyword_of(at) == KEY_SIZEOF || keyword_of(at) == KEY_EXTENSION ||
			    (at->kind != TOKEN_NAME && at->kind != TOKEN_NUMBER &&
			     at->kind != TOKEN_STRING && !is_opener(at))))
		at++;
	if (at < end)
		at = after(at);
	while (at < end && (is_opener(at) || at->kind == TOKEN_MEMBER || at->kind == TOKEN_STEP))
		at = at->kind == TOKEN_MEMBER ? at + 2 : after(at);
	return MIN(at, end);
}

/* True also for some that are not, such as *(int *)0; those merely go without counters. */
bool is_constant(Token first, Token end)
{
	for (Token at = first; at < end;) {
		enum keyword keyword = keyword_of(at);
		const struct binding *binding = at->name ? at->name->binding : nullptr;

		if (opens_statements(at) || at->kind == TOKEN_ASSIGN || at->kind == TOKEN_STEP)
			return false;
		if (keyword == KEY_SIZEOF)
			at = after_unary(at + 1, end);
		else if (keyword == KEY_UNEVALUATED)
			at = after(at + 1);
		else if (opens_type(at))
			at = after(at);
		else if (at->kind != TOKEN_NAME || keyword == KEY_EXTENSION ||
			 keyword == KEY_EXPECT || at[-1].kind == TOKEN_MEMBER ||
			 (binding && binding->meaning == MEANS_CONSTANT) ||
			 (!binding && !keyword && at[1].kind != '(')) /* true, nullptr, __func__ */
			at++;
		else
			return false;
	}
	return true;
}

/* Whether && at this place joins two operands, rather than taking the address of a label. */
static bool follows_operand(Token first, Token previous)
{
	return previous >= first &&
	       (previous->kind == TOKEN_NAME ? keyword_of(previous) != KEY_EXTENSION :
		is_opener(previous) ? !opens_type(previous) || (previous > first &&
								(previous[-1].kind == TOKEN_NAME)) :
				      previous->kind == TOKEN_NUMBER ||
					      previous->kind == TOKEN_STRING ||
					      previous->kind == TOKEN_STEP);
}

/* The first operator of that kind at this depth, or `end`. */
static Token find_operator(Token first, Token end, enum token_kind kind)
{
	for (Token at = first, previous = first - 1; at < end; previous = at, at = after(at))
		if (at->kind == kind && (kind != TOKEN_AND || follows_operand(first, previous)))
			return at;
	return end;
}

/* The first `kind` that is not in the middle of a ?:, or `end`. */
static Token find_outside_choices(struct parser *parser, Token at, Token end, enum token_kind kind)
{
	for (int open = 0; at < end && (open > 0 || at->kind != kind); at = after(at)) {
		/* Refused here, or each level up to the limit would scan all the rest again. */
		if (at->kind == '?' && !parser_may_nest(parser, at, ++open))
			return end;
		open -= at->kind == ':' && open > 0;
	}
	return MIN(at, end);
}

static void read_assignment(struct parser *parser, Token first, Token end);

/* Arguments, or the items of an initialiser. */
static void read_list(struct parser *parser, Token open)
{
	struct operands operands = operands_begin(parser);

	for (Token at = open + 1, stop; at < closer(open); at = stop + 1) {
		stop = find_outside_choices(parser, at, closer(open), ',');
		if (starts_type(at)) /* as in __builtin_va_arg */
			parser_pass_over(parser, at, stop, false);
		else
			read_assignment(parser, at, stop);
		operands_next(parser, &operands);
	}
	operands_end(parser, &operands);
}

static Token read_call(struct parser *parser, struct callee *callee, Token name, Token open)
{
	add_place(parser, name);
	read_list(parser, open);
	add_call(parser, callee, name);
	return after(open);
}

static Token read_name(struct parser *parser, Token at, Token end)
{
	const struct binding *binding = at->name->binding;
	enum keyword keyword = keyword_of(at);
	Token next = at + 1;

	if (keyword == KEY_SIZEOF)
		next = after_unary(at + 1, end);
	else if (keyword == KEY_UNEVALUATED || keyword == KEY_CHOICE)
		next = after(at + 1);
	if (next > at + 1) {
		parser_pass_over(parser, at + 1, next, keyword == KEY_CHOICE);
		return next;
	}
	if (next->kind == '(' && next < end && keyword != KEY_EXTENSION &&
	    (!binding || binding->meaning == MEANS_FUNCTION))
		return read_call(parser,
				 binding ? binding->callee : parser_callee(parser, at->name, false),
				 at, next);
	parser_mention(parser, at);
	return next;
}

static Token read_brackets(struct parser *parser, Token open, bool after_operand)
{
	if (open->kind == '(' && after_operand)
		return read_call(parser, nullptr, open, open);
	if (opens_statements(open)) {
		parser->function->branches++;
		parse_compound(parser, open + 1);
	} else if (opens_type(open)) {
		parser_pass_over(parser, open, after(open), false);
	} else if (open->kind == '{') {
		read_list(parser, open);
	} else {
		parse_expression(parser, open + 1, closer(open));
	}
	return after(open);
}

/* Reads tokens among which no operator of lower precedence than | stands. */
static void read_operands(struct parser *parser, Token at, Token end)
{
	struct operands operands = operands_begin(parser);
	bool after_operand = false;

	while (at < end && !parser->failed) {
		Token first = at;

		if (at->kind == TOKEN_NAME) {
			at = read_name(parser, at, end);
			after_operand = keyword_of(first) != KEY_EXTENSION;
		} else if (is_opener(at)) {
			at = read_brackets(parser, at, after_operand);
			after_operand |= !opens_type(first);
		} else if (at->kind == TOKEN_MEMBER || at->kind == TOKEN_AND) {
			if (at->kind == TOKEN_AND && at[1].kind == TOKEN_NAME)
				take_label_address(parser, at + 1);
			after_operand = true;
			at += 2;
		} else {
			after_operand &= at++->kind == TOKEN_STEP;
		}
		operands_next(parser, &operands);
	}
	operands_end(parser, &operands);
}

/* Goes on where the arms meet. On one line with them, that is no new entry into the line. */
static void join_at(struct parser *parser, uint32_t join, Token first, Token end)
{
	continue_in(parser, join);
	if (first->line == end[-1].line)
		add_place(parser, first);
}

static void read_arm(struct parser *parser, uint32_t block, Token first, Token end, uint32_t join,
		     void (*read)(struct parser *, Token, Token))
{
	continue_in(parser, block);
	add_place(parser, first);
	read(parser, first, end);
	flow_into(parser, join);
}

/* Whether the tokens hold no branch, and nothing that looks like a call. */
static bool is_plain(Token first, Token end)
{
	for (Token at = first; at < end; at++)
		if (at->kind == '?' || at->kind == TOKEN_AND || at->kind == TOKEN_OR ||
		    opens_statements(at) ||
		    (at->kind == '(' && at > first &&
		     (at[-1].kind == ']' || (at[-1].kind == TOKEN_NAME && !keyword_of(at - 1)) ||
		      (at[-1].kind == ')' && !starts_type(at + 1)))))
			return false;
	return true;
}

/* Enters a new block by an edge that is counted just before the operand, and reads that. */
static void read_counted_operand(struct parser *parser, Token place, Token first, Token end)
{
	GArray *edges = parser->function->body->edges;
	uint32_t block = new_block(parser), index = edges->len;

	parser->function->branches++;
	add_edge(parser, block, SITE_OPERAND, mark_before(parser, first));
	continue_in(parser, block);
	add_place(parser, place);
	read_assignment(parser, first, end);
	g_array_index(edges, struct edge, index).close = mark_after(parser, end - 1);
}

/* In `a ?: b` the condition is also the value, so only the other arm can be wrapped. */
static void read_short_choice(struct parser *parser, Token first, Token question, Token end)
{
	uint32_t join, from;

	read_assignment(parser, first, question);
	if (is_constant(question + 2, end))
		return;
	join = new_block(parser);
	from = add_edge(parser, join, SITE_NONE, (struct mark){})->from;
	body_block(parser->function->body, from)->heir = join;
	read_counted_operand(parser, question + 2, question + 2, end);
	flow_into(parser, join);
	join_at(parser, join, first, end);
}

void mark_simple(struct parser *parser, unsigned first_edge, Token first, Token end)
{
	GArray *edges = parser->function->body->edges;

	/* Such a condition is put in a block, which would end a compound literal's life early. */
	for (Token at = first; at < end; at++)
		if (at->kind == '{')
			return;
	for (unsigned i = first_edge; i < edges->len; i++)
		g_array_index(edges, struct edge, i).simple = true;
}

static void read_choice(struct parser *parser, Token first, Token question, Token end)
{
	Token colon = find_outside_choices(parser, question + 1, end, ':');
	unsigned first_edge = parser->function->body->edges->len,
		 branches = parser->function->branches;
	uint32_t if_true, if_false, join;

	if (colon == end) {
		parser_fail(parser, question, "the syntax here is unknown");
	} else if (colon == question + 1) {
		read_short_choice(parser, first, question, end);
	} else if (is_constant(first, question) &&
		   (is_constant(question, end) || is_plain(question + 1, end))) {
		parser_pass_over(parser, first, end, false);
	} else {
		if_true = new_block(parser);
		if_false = new_block(parser);
		join = new_block(parser);
		parse_condition(parser, first, question, if_true, if_false, 0);
		read_arm(parser, if_true, question + 1, colon, join, parse_expression);
		read_arm(parser, if_false, colon + 1, end, join, read_assignment);
		if (parser->function->branches == branches + 1 &&
		    end - question <= SIMPLE_ARMS_TOKENS && is_plain(question + 1, end))
			mark_simple(parser, first_edge, first, question);
		join_at(parser, join, first, end);
	}
}

static void read_logical(struct parser *parser, Token first, Token end)
{
	uint32_t join;

	if (is_constant(first, end)) {
		parser_pass_over(parser, first, end, false);
		return;
	}
	join = new_block(parser);
	parse_condition(parser, first, end, join, join, 0);
	join_at(parser, join, first, end);
}

static bool is_logical(Token first, Token end)
{
	return find_operator(first, end, TOKEN_OR) < end ||
	       find_operator(first, end, TOKEN_AND) < end;
}

static void read_assignment(struct parser *parser, Token first, Token end)
{
	struct operands operands = operands_begin(parser);
	Token at = first;

	if (!parser_enter(parser, first))
		return;
	for (; at < end && at->kind != '?'; at = after(at)) {
		if (at->kind == TOKEN_ASSIGN) {
			read_operands(parser, first, at);
			operands_next(parser, &operands);
			first = at + 1;
		}
	}
	if (at < end)
		read_choice(parser, first, at, end);
	else if (is_logical(first, end))
		read_logical(parser, first, end);
	else
		read_operands(parser, first, end);
	operands_end(parser, &operands);
	parser_leave(parser);
}

/* Whether the current block has made a call on an earlier line than `at`. */
static bool follows_call(const struct parser *parser, Token at)
{
	const struct function *function = parser->function;
	const GArray *calls = function->body->calls;
	const struct call *last =
		calls->len ? &g_array_index(calls, struct call, calls->len - 1) : nullptr;

	return last && function->needs_point && last->block == function->current && last->at &&
	       last->at->line != at->line;
}

void parse_in_sequence(struct parser *parser, Token place, Token first, Token end)
{
	if (follows_call(parser, place)) {
		read_counted_operand(parser, place, first, end);
	} else {
		add_place(parser, place);
		read_assignment(parser, first, end);
	}
}

void parse_expression(struct parser *parser, Token first, Token end)
{
	for (Token at = first, stop; at < end && !parser->failed; at = stop + 1) {
		stop = find_outside_choices(parser, at, end, ',');
		if (at == first || is_constant(at, stop))
			read_assignment(parser, at, stop);
		else
			parse_in_sequence(parser, at, at, stop);
	}
}

/* 1 or 0 for a lone literal, else -1. */
static int literal_truth(const struct parser *parser, Token first, Token end)
{
	const char *text = parser->unit->tokens.text + first->start;
	size_t length = first->end - first->start;

	if (first + 1 != end)
		return -1;
	if (first->kind == TOKEN_NAME && !first->name->binding)
		return strcmp(first->name->text, "true") == 0  ? 1 :
		       strcmp(first->name->text, "false") == 0 ? 0 :
								 -1;
	if (first->kind != TOKEN_NUMBER || !g_ascii_isdigit(*text))
		return -1;
	return length == 1 ? *text != '0' : -1;
}

/* After Ball and Larus: things are seldom equal, negative or null. */
static float guess_odds(const struct parser *parser, Token first, Token end)
{
	if (find_operator(first, end, TOKEN_EQUAL) < end)
		return 0.35F;
	if (find_operator(first, end, TOKEN_UNEQUAL) < end)
		return 0.65F;
	if (end - first > 2 && literal_truth(parser, end - 1, end) == 0)
		return end[-2].kind == '<' ? 0.2F : end[-2].kind == '>' ? 0.65F : 0.5F;
	return 0.5F;
}

static void read_leaf(struct parser *parser, Token first, Token end, const uint32_t targets[2],
		      float odds)
{
	struct function *function = parser->function;
	bool constant = is_constant(first, end);
	struct mark open = mark_before(parser, first), close;

	if (!constant)
		add_place(parser, first);
	parse_expression(parser, first, end);
	close = mark_after(parser, end - 1);
	if (!constant && function->current != NO_BLOCK &&
	    body_block(function->body, function->current)->last_place == GRAPH_NONE)
		add_place(parser, end - 1);
	if (odds == 0)
		odds = guess_odds(parser, first, end);
	for (int i = 0; i < 2; i++) {
		struct edge *edge = add_edge(parser, targets[i], i ? SITE_FALSE : SITE_TRUE, open);

		edge->close = close;
		edge->odds = i ? 1 - odds : odds;
		edge->constant = constant;
	}
	function->branches++;
	function->current = NO_BLOCK;
}

/* Reads operands joined by || or by &&. All but the last lead on to the next, or to `decided`. */
static void read_chain(struct parser *parser, Token first, Token end, enum token_kind kind,
		       const uint32_t targets[2], float odds)
{
	/* If the whole is likely to fall through the chain, then so is each link. */
	float link_odds = (kind == TOKEN_AND) == (odds > 0.5F) ? odds : 0;

	for (Token stop; (stop = find_operator(first, end, kind)) < end && !parser->failed;
	     first = stop + 1) {
		uint32_t next = new_block(parser);

		parse_condition(parser, first, stop, kind == TOKEN_OR ? targets[0] : next,
				kind == TOKEN_OR ? next : targets[1], link_odds);
		continue_in(parser, next);
	}
	parse_condition(parser, first, end, targets[0], targets[1], odds);
}

static bool is_one_operand(Token first, Token end)
{
	while (first->kind == '!')
		first++;
	if (first->kind == TOKEN_NAME && first + 1 < end)
		first++;
	return after(first) == end;
}

static void read_condition(struct parser *parser, Token first, Token end, const uint32_t targets[2],
			   float odds)
{
	int truth = literal_truth(parser, first, end);
	bool whole = is_constant(first, end) ||
		     find_outside_choices(parser, first, end, ',') < end ||
		     find_operator(first, end, '?') < end ||
		     find_operator(first, end, TOKEN_ASSIGN) < end;

	if (truth >= 0) {
		flow_into(parser, targets[!truth]);
	} else if (first->kind == '(' && after(first) == end && !opens_statements(first)) {
		parse_condition(parser, first + 1, end - 1, targets[0], targets[1], odds);
	} else if (first->kind == '!' && is_one_operand(first, end)) {
		parse_condition(parser, first + 1, end, targets[1], targets[0],
				odds ? 1 - odds : 0);
	} else if (!whole && is_logical(first, end)) {
		read_chain(parser, first, end,
			   find_operator(first, end, TOKEN_OR) < end ? TOKEN_OR : TOKEN_AND,
			   targets, odds);
	} else {
		truth = keyword_of(first) == KEY_EXPECT && after(first + 1) == end &&
					end[-3].kind == ',' ?
				literal_truth(parser, end - 2, end - 1) :
				-1;
		read_leaf(parser, first, end, targets, truth < 0 ? odds : truth ? 0.98F : 0.02F);
	}
}

void parse_condition(struct parser *parser, Token first, Token end, uint32_t if_true,
		     uint32_t if_false, float odds)
{
	if (first >= end)
		parser_fail(parser, first, "a condition is missing");
	if (!parser_enter(parser, first))
		return;
	read_condition(parser, first, end, (const uint32_t[]){ if_true, if_false }, odds);
	parser_leave(parser);
}
