/* What all parts of the parser use: scopes, marks in the text, and the pieces of a graph. */
#include "instrument/source/parser.h"

enum { MAX_NESTING = 2000 };

Token parser_fail(struct parser *parser, Token at, const char *what)
{
	if (!parser->failed)
		tokens_fail(&parser->unit->tokens, at, what, parser->error);
	parser->failed = true;
	return parser->end;
}

Token parser_expect(struct parser *parser, Token at, enum token_kind kind)
{
	return at->kind == kind && !parser->failed ?
		       after(at) :
		       parser_fail(parser, at, "the syntax here is unknown");
}

bool parser_may_nest(struct parser *parser, Token at, int levels)
{
	if (parser->depth + levels > MAX_NESTING)
		parser_fail(parser, at, "nesting is deeper than 2000 levels");
	return !parser->failed;
}

bool parser_enter(struct parser *parser, Token at)
{
	if (parser_may_nest(parser, at, 1))
		parser->depth++;
	return !parser->failed;
}

void parser_leave(struct parser *parser)
{
	parser->depth--;
}

struct binding *parser_bind(struct parser *parser, struct name *name, enum meaning meaning)
{
	struct binding binding = { .name = name, .shadowed = name->binding, .meaning = meaning };

	name->keyword = KEY_NONE;
	name->binding = g_memdup2(&binding, sizeof(binding));
	g_ptr_array_add(parser->bindings, name->binding);
	return name->binding;
}

void parser_unbind_to(struct parser *parser, unsigned count)
{
	while (parser->bindings->len > count) {
		g_autofree struct binding *binding =
			g_ptr_array_steal_index_fast(parser->bindings, parser->bindings->len - 1);

		binding->name->binding = binding->shadowed;
	}
}

bool parser_has_cleanup(const struct parser *parser, unsigned count)
{
	for (; count < parser->bindings->len; count++)
		if (((const struct binding *)parser->bindings->pdata[count])->has_cleanup)
			return true;
	return false;
}

struct callee *parser_callee(struct parser *parser, struct name *name, bool nested)
{
	struct callee *callee = nested ? nullptr : name->callee;

	if (callee)
		return callee;
	callee = g_new0(struct callee, 1);
	callee->name = name;
	callee->is_nested = nested;
	callee->is_weak = callee->is_root = name->in_pragma;
	g_ptr_array_add(parser->unit->callees, callee);
	if (!nested)
		name->callee = callee;
	return callee;
}

void parser_mention(struct parser *parser, Token at)
{
	const struct binding *binding = at->name->binding;

	if (!binding || at[-1].kind == TOKEN_MEMBER)
		return;
	if (parser->function)
		parser->function->hazards += binding->is_volatile;
	if (!binding->callee)
		return;
	binding->callee->escapes = true;
	if (parser->function)
		g_ptr_array_add(parser->function->body->uses, binding->callee);
	else
		binding->callee->is_root = true;
}

static void bind_enumerators(struct parser *parser, Token at)
{
	at = skip_attributes(at, nullptr);
	at += at->kind == TOKEN_NAME;
	if (at->kind == ':') /* the underlying type */
		for (at++; at->kind == TOKEN_NAME;)
			at++;
	for (Token item = at; item->kind == (item == at ? '{' : ',') && item[1].kind == TOKEN_NAME;
	     item = find_at_depth(item + 1, ','))
		parser_bind(parser, item[1].name, MEANS_CONSTANT);
}

void parser_pass_over(struct parser *parser, Token first, Token end, bool evaluated)
{
	bool has_loop = false;

	for (Token at = first; at < end; at++) {
		enum keyword keyword = keyword_of(at);
		const struct binding *binding = at->name ? at->name->binding : nullptr;

		if (keyword == KEY_ENUM)
			bind_enumerators(parser, at + 1);
		if (binding)
			parser_mention(parser, at);
		if (at->kind == TOKEN_AND && at[1].kind == TOKEN_NAME && parser->function)
			take_label_address(parser, at + 1); /* harmless if it is no label */
		if (!evaluated || !parser->function)
			continue;
		has_loop |= keyword == KEY_FOR || keyword == KEY_WHILE || keyword == KEY_DO ||
			    keyword == KEY_SWITCH;
		if (keyword == KEY_RETURN || keyword == KEY_GOTO ||
		    (!has_loop && (keyword == KEY_BREAK || keyword == KEY_CONTINUE)))
			parser_fail(parser, at,
				    "a jump leaves an expression that cannot hold counters");
		if (at->kind == TOKEN_NAME && !keyword && at[1].kind == '(' &&
		    !(binding && binding->meaning == MEANS_TYPE)) {
			add_call(parser,
				 binding ? binding->callee : parser_callee(parser, at->name, false),
				 nullptr);
		} else if ((at->kind == ')' || at->kind == ']') && at[1].kind == '(' &&
			   at + 1 < end) {
			add_call(parser, nullptr, nullptr);
		}
	}
}

/* A pragma must stay alone on its line. */
struct mark mark_before(struct parser *parser, Token at)
{
	return at->kind == TOKEN_PRAGMA ? mark_after(parser, at - 1) :
					  (struct mark){ at->start, parser->unit->marks++ };
}

struct mark mark_after(struct parser *parser, Token at)
{
	/* Between two pragmas, the insertions get a line of their own. */
	if (at->kind == TOKEN_PRAGMA && at[1].kind == TOKEN_PRAGMA) {
		g_autofree char *marker = g_strdup_printf("\n# %u\n", at[1].line);

		insert(parser, (struct mark){ at[1].start, UINT32_MAX },
		       g_string_chunk_insert(parser->unit->tokens.strings, marker), 0);
	}
	return (struct mark){ at->kind == TOKEN_PRAGMA ? at[1].start : at->end,
			      parser->unit->marks++ };
}

void insert(struct parser *parser, struct mark mark, const char *text, uint32_t replaces)
{
	struct insertion insertion = { mark, text, replaces };

	g_array_append_val(parser->unit->insertions, insertion);
}

uint32_t new_block(struct parser *parser)
{
	struct function *function = parser->function;
	struct block block = { .heir = NO_BLOCK,
			       .last_place = GRAPH_NONE,
			       .in_loop = function->on_continue != NO_BLOCK };

	g_array_append_val(function->body->blocks, block);
	return function->body->blocks->len - 1;
}

/* Code that nothing reaches gets a block all the same; lower.c drops it. */
static uint32_t current_block(struct parser *parser)
{
	if (parser->function->current == NO_BLOCK)
		parser->function->current = new_block(parser);
	return parser->function->current;
}

struct edge *add_edge(struct parser *parser, uint32_t to, enum site_kind kind, struct mark open)
{
	GArray *edges = parser->function->body->edges;
	struct edge edge = { current_block(parser), to, kind, open, .odds = 1, .arc = GRAPH_NONE };

	g_array_append_val(edges, edge);
	return &g_array_index(edges, struct edge, edges->len - 1);
}

/* A leak is an edge to the exit that cannot be counted either. Two such on the arms of ?: would
 * close a cycle that nothing counts, so they are put off to where the arms meet. */
void flow_into(struct parser *parser, uint32_t to)
{
	uint32_t from = add_edge(parser, to, SITE_NONE, (struct mark){})->from;

	body_block(parser->function->body, from)->heir = to;
	parser->function->current = NO_BLOCK;
}

void continue_in(struct parser *parser, uint32_t block)
{
	parser->function->current = block;
	parser->function->needs_point = true;
}

void begin_statement(struct parser *parser, Token at)
{
	struct function *function = parser->function;

	if (function->needs_point && function->current != NO_BLOCK) {
		uint32_t block = new_block(parser);

		add_edge(parser, block, SITE_STATEMENT, mark_before(parser, at));
		function->current = block;
	}
	function->needs_point = false;
}

void add_place(struct parser *parser, Token at)
{
	struct body *body = parser->function->body;
	struct graph_place place = { current_block(parser), at->file, at->line, PLACE_FLOWS };
	struct block *block = body_block(body, place.block);
	const struct graph_place *last =
		block->last_place == GRAPH_NONE ?
			nullptr :
			&g_array_index(body->places, struct graph_place, block->last_place);

	/* Going back to an earlier line of the same statement is no new run of it. */
	if (last && last->file == place.file && last->line >= place.line)
		return;
	block->last_place = body->places->len;
	g_array_append_val(body->places, place);
}

void add_call(struct parser *parser, struct callee *callee, Token at)
{
	struct function *function = parser->function;
	struct call call = { current_block(parser), callee, at, !at };

	if (callee && callee_only_computes(callee) && (!at || !callee->name->binding))
		return; /* a builtin */
	g_array_append_val(function->body->calls, call);
	if (callee)
		g_ptr_array_add(function->body->uses, callee);
	if (callee && callee_only_computes(callee))
		return;
	function->hazards += !callee || !callee->is_straight;
	function->needs_point = true;
}
