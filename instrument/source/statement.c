/* Reads statements into a function's graph. */
#include "instrument/source/parser.h"

/* An if whose arms have at most so many tokens may well need no branch. */
enum { SIMPLE_IF_TOKENS = 24 };

static struct label *new_label(struct parser *parser, struct name *name)
{
	struct label label = { .name = name,
			       .shadowed = name->label,
			       .body = parser->function->body };

	label.block = new_block(parser);
	name->label = g_memdup2(&label, sizeof(label));
	g_ptr_array_add(parser->function->labels, name->label);
	return name->label;
}

/* A label of an enclosing function is visible only if __label__ declared it. */
static struct label *find_label(struct parser *parser, struct name *name)
{
	struct label *label = name->label;

	return label && (label->body == parser->function->body || label->is_local) ?
		       label :
		       new_label(parser, name);
}

void take_label_address(struct parser *parser, Token name)
{
	find_label(parser, name->name)->taken = true;
}

static void jump(struct parser *parser, struct mark mark, uint32_t to)
{
	if (parser->function->current != NO_BLOCK)
		add_edge(parser, to, SITE_STATEMENT, mark);
	parser->function->current = NO_BLOCK;
}

/* Reads the operand of return or goto *, which ends the block. */
static Token read_leaving(struct parser *parser, Token start, Token keyword, Token operand,
			  uint32_t to)
{
	struct function *function = parser->function;
	Token end = find_at_depth(operand, ';');
	struct mark mark;
	uint32_t first;

	begin_statement(parser, start);
	mark = mark_before(parser, start);
	add_place(parser, keyword);
	first = function->current;
	parse_expression(parser, operand, end);
	function->hazards += keyword_of(keyword) != KEY_CONTINUE;
	function->jumps++;
	function->returns += keyword_of(keyword) == KEY_RETURN;
	if (to == NO_BLOCK)
		return parser_fail(parser, keyword, "there is nothing here to jump out of");
	body_block(function->body, first)->leaves =
		keyword_of(keyword) != KEY_CONTINUE && to != function->dispatch;
	if (function->current == first && !function->needs_point)
		jump(parser, mark, to);
	else
		flow_into(parser, to);
	return parser_expect(parser, end, ';');
}

static Token read_goto(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function;
	struct label *label;

	if (at[1].kind != TOKEN_NAME) {
		if (function->dispatch == NO_BLOCK)
			function->dispatch = new_block(parser);
		return read_leaving(parser, start, at, at + 1, function->dispatch);
	}
	label = find_label(parser, at[1].name);
	if (label->body == function->body)
		return read_leaving(parser, start, at, at + 2, label->block);
	label->reached_from_afar = function->body->opaque = true;
	return read_leaving(parser, start, at, at + 2, BLOCK_EXIT);
}

static Token read_asm(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function;
	Token open = find_at_depth(at, '('), last_colon = nullptr;
	bool jumps = false;

	if (open->kind != '(')
		return parser_fail(parser, at, "the syntax here is unknown");
	begin_statement(parser, start);
	add_place(parser, at);
	for (; at < open; at++)
		jumps |= keyword_of(at) == KEY_GOTO;
	for (at = open + 1; at < open + open->partner; at = after(at))
		last_colon = at->kind == ':' ? at : last_colon;
	parser_pass_over(parser, open, after(open), true);
	/* It may be a system call. An empty one is only a barrier. */
	if (open[1].end - open[1].start > 2)
		add_call(parser, nullptr, nullptr);
	function->hazards++;
	for (at = last_colon; jumps && at && at[1].kind == TOKEN_NAME; at += 2)
		add_edge(parser, find_label(parser, at[1].name)->block, SITE_NONE, (struct mark){});
	function->needs_point |= jumps;
	return parser_expect(parser, after(open), ';');
}

/* `else if` is read in a loop and gets no braces, so that long chains nest no deeper. */
static Token read_if(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function;
	unsigned first_edge, branches = function->branches, hazards = function->hazards;
	uint32_t join = new_block(parser);
	Token condition = at + 1, arms = after(condition);

	begin_statement(parser, start);
	first_edge = function->body->edges->len;
	do {
		uint32_t if_true = new_block(parser), if_false = new_block(parser);

		if (at[1].kind != '(' || starts_declaration(at + 2))
			return parser_fail(parser, at, "the syntax here is unknown");
		parse_condition(parser, at + 2, after(at + 1) - 1, if_true, if_false, 0);
		continue_in(parser, if_true);
		at = parse_substatement(parser, after(at + 1), join);
		continue_in(parser, if_false);
		if (keyword_of(at) != KEY_ELSE)
			flow_into(parser, join);
		else if (keyword_of(++at) != KEY_IF)
			at = parse_substatement(parser, at, join);
	} while (function->current != NO_BLOCK && !parser->failed);
	if (function->branches == branches + 1 && function->hazards == hazards &&
	    at - arms <= SIMPLE_IF_TOKENS)
		mark_simple(parser, first_edge, condition, arms);
	continue_in(parser, join);
	return at;
}

static Token read_switch(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function, outer;
	uint32_t end = new_block(parser);

	if (at[1].kind != '(')
		return parser_fail(parser, at, "the syntax here is unknown");
	begin_statement(parser, start);
	add_place(parser, at);
	parse_expression(parser, at + 2, after(at + 1) - 1);
	outer = *function;
	function->in_switch = function->current == NO_BLOCK ? new_block(parser) : function->current;
	function->on_break = end;
	function->has_default = false;
	function->current = NO_BLOCK;
	at = parse_substatement(parser, after(at + 1), end);
	function->current = function->in_switch;
	if (!function->has_default)
		add_edge(parser, end, SITE_NONE, (struct mark){})->odds = 0.3F;
	function->in_switch = outer.in_switch;
	function->on_break = outer.on_break;
	function->has_default = outer.has_default;
	function->branches++;
	continue_in(parser, end);
	return at;
}

static bool is_case(Token at)
{
	return keyword_of(at) == KEY_CASE || keyword_of(at) == KEY_DEFAULT;
}

/* Labels in a row share one block, so that the compiler can still treat them as one. */
static Token read_cases(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function;
	uint32_t block = new_block(parser);
	bool falls = function->current != NO_BLOCK && function->falls_through;

	if (function->in_switch == NO_BLOCK)
		return parser_fail(parser, at, "a case stands outside any switch");
	jump(parser, mark_before(parser, start), block);
	if (falls)
		insert(parser, mark_before(parser, start), "[[gnu::__fallthrough__]];", 0);
	function->falls_through = false;
	function->current = function->in_switch;
	add_edge(parser, block, SITE_NONE, (struct mark){});
	continue_in(parser, block);
	add_place(parser, at);
	while (is_case(at) && !parser->failed) {
		function->has_default |= keyword_of(at) == KEY_DEFAULT;
		for (int open = 0; at->kind != TOKEN_END && (open > 0 || at->kind != ':');
		     at = after(at))
			open += (at->kind == '?') - (at->kind == ':');
		at = parser_expect(parser, at, ':');
	}
	function->hazards++;
	return at;
}

static Token read_label(struct parser *parser, Token start, Token at)
{
	struct label *label = find_label(parser, at->name);

	label->defined = true;
	jump(parser, mark_before(parser, start), label->block);
	continue_in(parser, label->block);
	add_place(parser, at);
	parser->function->hazards++;
	at += 2;
	/* In GNU C, attributes here are the label's own. */
	while (keyword_of(at) == KEY_ATTRIBUTE && !starts_declaration(at))
		at = after(at + 1);
	return at;
}

/* A counter may come between it and its label, so it is moved to just before the label. */
static Token read_fallthrough(struct parser *parser, Token start, Token at)
{
	for (; start < at; start++)
		insert(parser, mark_before(parser, start), "", start->end - start->start);
	parser->function->falls_through = true;
	return at + 1;
}

static Token read_expression_statement(struct parser *parser, Token start, Token at)
{
	Token end = find_at_depth(at, ';');

	if (is_constant(at, end)) { /* such as a disabled assert */
		parser_pass_over(parser, at, end, false);
	} else {
		begin_statement(parser, start);
		add_place(parser, at);
		parse_expression(parser, at, end);
	}
	return parser_expect(parser, end, ';');
}

static bool is_label(Token at)
{
	return is_case(at) || (at->kind == TOKEN_NAME && !keyword_of(at) && at[1].kind == ':');
}

/* Reads a label, a declaration or a statement without its labels. */
static Token read_item(struct parser *parser, Token start)
{
	struct function *function = parser->function;
	bool fallthrough = false;
	Token at = skip_attributes(start, &fallthrough);

	if (is_label(at))
		return is_case(at) ? read_cases(parser, start, at) : read_label(parser, start, at);
	if (fallthrough && at->kind == ';')
		return read_fallthrough(parser, start, at);
	if (at->kind == '{')
		return parse_compound(parser, at);
	if (at->kind == TOKEN_PRAGMA)
		return parse_pragmas(parser, at);
	switch (keyword_of(at)) {
	case KEY_IF:
		return read_if(parser, start, at);
	case KEY_SWITCH:
		return read_switch(parser, start, at);
	case KEY_FOR:
	case KEY_WHILE:
	case KEY_DO:
		return parse_loop(parser, start, at);
	case KEY_RETURN:
		return read_leaving(parser, start, at, at + 1, BLOCK_EXIT);
	case KEY_BREAK:
	case KEY_CONTINUE:
		if (at[1].kind != ';')
			return parser_fail(parser, at, "named loops are not supported");
		return read_leaving(parser, start, at, at + 1,
				    keyword_of(at) == KEY_BREAK ? function->on_break :
								  function->on_continue);
	case KEY_DEFER:
		return parser_fail(parser, at, "defer is not supported");
	case KEY_GOTO:
		return read_goto(parser, start, at);
	case KEY_ASM:
		return read_asm(parser, start, at);
	default:
		return starts_declaration(at) ? parse_declaration(parser, start, false) :
						read_expression_statement(parser, start, at);
	}
}

Token parse_statement(struct parser *parser, Token at)
{
	bool labelled;

	if (!parser_enter(parser, at))
		return parser->end;
	/* A pragma is no statement to a compiler that ignores it. */
	do {
		labelled = is_label(skip_attributes(at, nullptr));
		at = read_item(parser, at);
	} while ((labelled || at[-1].kind == TOKEN_PRAGMA) && at->kind != '}' && !parser->failed);
	parser_leave(parser);
	return parser->failed ? parser->end : at;
}

/* Returns the first token after the block's __label__ declarations. */
static Token after_local_labels(Token at)
{
	while (keyword_of(at) == KEY_LABEL && find_at_depth(at, ';')->kind == ';')
		at = find_at_depth(at, ';') + 1;
	return at;
}

/* A cleanup function is called at the closing brace, and may not return. */
static void call_cleanups(struct parser *parser, Token open)
{
	bool reached = parser->function->current != NO_BLOCK;

	/* A counter would replace a statement expression's value. */
	if (open[-1].kind != '(')
		begin_statement(parser, open + open->partner);
	add_place(parser, open + open->partner);
	add_call(parser, nullptr, nullptr);
	if (!reached)
		parser->function->current = NO_BLOCK;
}

Token parse_compound(struct parser *parser, Token open)
{
	GPtrArray *labels = parser->function->labels;
	unsigned scope = parser->bindings->len, first_label = labels->len, end_label;
	Token at = open + 1;

	for (Token end = after_local_labels(at); at < end; at++)
		if (at->kind == TOKEN_NAME && !keyword_of(at))
			new_label(parser, at->name)->is_local = true;
	end_label = labels->len;
	while (at < open + open->partner && !parser->failed)
		at = parse_statement(parser, at);
	if (parser_has_cleanup(parser, scope))
		call_cleanups(parser, open);
	while (end_label > first_label) {
		struct label *label = labels->pdata[--end_label];

		label->name->label = label->shadowed;
	}
	parser_unbind_to(parser, scope);
	return parser->failed ? parser->end : after(open);
}

Token parse_substatement(struct parser *parser, Token at, uint32_t next)
{
	unsigned cleanups = parser->function->cleanups;
	struct mark open = mark_before(parser, at);
	bool braced = at->kind == '{';

	at = parse_statement(parser, at);
	braced &= parser->function->cleanups == cleanups; /* else count once those have returned */
	if (!braced)
		insert(parser, open, "{", 0);
	jump(parser, braced ? mark_before(parser, at - 1) : mark_after(parser, at - 1), next);
	if (!braced)
		insert(parser, mark_after(parser, at - 1), "}", 0);
	return at;
}

/* Adds the edges into labels that no goto names, and forgets the labels. */
static void close_labels(struct parser *parser)
{
	struct function *function = parser->function;

	for (unsigned i = function->labels->len; i--;) {
		struct label *label = function->labels->pdata[i];

		function->current = function->dispatch;
		if (label->taken && label->defined && function->dispatch != NO_BLOCK)
			add_edge(parser, label->block, SITE_NONE, (struct mark){});
		function->current = BLOCK_EXIT;
		if (label->reached_from_afar)
			add_edge(parser, label->block, SITE_NONE, (struct mark){})->fake = true;
		if (!label->is_local)
			label->name->label = label->shadowed;
	}
}

static struct body *body_new(struct callee *callee, Token name, Token open)
{
	struct body body = {
		.callee = callee,
		.name = name,
		.close = open + open->partner,
		.blocks = g_array_new(false, false, sizeof(struct block)),
		.edges = g_array_new(false, false, sizeof(struct edge)),
		.calls = g_array_new(false, false, sizeof(struct call)),
		.loops = g_array_new(false, false, sizeof(struct loop)),
		.places = g_array_new(false, false, sizeof(struct graph_place)),
		.uses = g_ptr_array_new(),
	};

	return g_memdup2(&body, sizeof(body));
}

Token parse_function(struct parser *parser, struct callee *callee, Token name, Token open)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) boundaries = g_array_new(false, false, sizeof(uint32_t));
	struct function *outer = parser->function;
	struct function function = { body_new(callee, name, open), .on_break = NO_BLOCK,
				     .on_continue = NO_BLOCK,	   .in_switch = NO_BLOCK,
				     .dispatch = NO_BLOCK,	   .labels = labels,
				     .boundaries = boundaries };
	Token at;

	/* An inline definition and its replacement, or clang's overloads: calls may reach any. */
	if (callee->body) {
		callee->escapes = callee->is_weak = true;
		g_ptr_array_extend(function.body->uses, callee->body->uses, nullptr, nullptr);
	}
	callee->body = function.body;
	g_ptr_array_add(parser->unit->bodies, function.body);
	parser->function = &function;
	function.current = new_block(parser);
	new_block(parser);
	function.needs_point = true;
	begin_statement(parser, after_local_labels(open + 1));
	add_place(parser, name);
	at = parse_compound(parser, open);
	jump(parser, mark_before(parser, function.body->close), BLOCK_EXIT);
	close_labels(parser);
	callee->is_straight =
		callee->is_static && !function.branches && function.hazards == function.returns;
	parser->function = outer;
	return at;
}
