/* Reads loops, and the pragmas that belong to a loop or to a parallel region. */
#include "instrument/source/parser.h"

#include <string.h>

/* A nest with more branches, its own conditions included, is unlikely to be vectorised. */
enum { MAX_BRANCHES_IN_LOCAL_LOOP = 4 };

struct exits {
	uint32_t on_break, on_continue;
};

static struct exits swap_exits(struct function *function, struct exits exits)
{
	struct exits outer = { function->on_break, function->on_continue };

	function->on_break = exits.on_break;
	function->on_continue = exits.on_continue;
	return outer;
}

static Token read_body(struct parser *parser, Token at, uint32_t head, struct exits exits)
{
	struct exits outer = swap_exits(parser->function, exits);

	continue_in(parser, head);
	at = parse_substatement(parser, at, exits.on_continue);
	swap_exits(parser->function, outer);
	return at;
}

/* An empty condition is true. */
static void read_test(struct parser *parser, uint32_t block, Token first, Token end, uint32_t head,
		      uint32_t done)
{
	continue_in(parser, block);
	if (first == end)
		flow_into(parser, head);
	else
		parse_condition(parser, first, end, head, done, ODDS_OF_ANOTHER_TURN);
}

static Token read_while(struct parser *parser, Token at, uint32_t done)
{
	uint32_t test = new_block(parser), head = new_block(parser);

	flow_into(parser, test);
	read_test(parser, test, at + 2, after(at + 1) - 1, head, done);
	return read_body(parser, after(at + 1), head, (struct exits){ done, test });
}

static Token read_do(struct parser *parser, Token at, uint32_t done)
{
	uint32_t head = new_block(parser), test = new_block(parser);

	flow_into(parser, head);
	at = read_body(parser, at + 1, head, (struct exits){ done, test });
	if (keyword_of(at) != KEY_WHILE || at[1].kind != '(')
		return parser_fail(parser, at, "the syntax here is unknown");
	read_test(parser, test, at + 2, after(at + 1) - 1, head, done);
	return parser_expect(parser, after(at + 1), ';');
}

static void read_clause(struct parser *parser, Token first, Token end)
{
	if (first < end)
		add_place(parser, first);
	parse_expression(parser, first, end);
}

static Token read_for(struct parser *parser, Token at, uint32_t done)
{
	uint32_t test = new_block(parser), head = new_block(parser), step = new_block(parser);
	Token close = after(at + 1) - 1, first_end = find_at_depth(at + 2, ';');
	Token second_end = first_end < close ? find_at_depth(first_end + 1, ';') : close;
	unsigned scope = parser->bindings->len;

	if (second_end == close)
		return parser_fail(parser, at, "the syntax here is unknown");
	if (starts_declaration(at + 2))
		parse_declaration(parser, at + 2, true);
	else
		read_clause(parser, at + 2, first_end);
	flow_into(parser, test);
	read_test(parser, test, first_end + 1, second_end, head, done);
	continue_in(parser, step);
	read_clause(parser, second_end + 1, close);
	flow_into(parser, test);
	at = read_body(parser, close + 1, head, (struct exits){ done, step });
	if (parser_has_cleanup(parser, scope)) {
		continue_in(parser, done);
		add_call(parser, nullptr, nullptr);
	}
	parser_unbind_to(parser, scope);
	return at;
}

/* for (int i = ...; i < ...; i++) with no loop in its body, which only reads i. */
static bool is_short(Token loop, Token end)
{
	Token name = loop + 2, body = after(loop + 1), test = find_at_depth(name, ';') + 1;

	while (name->name &&
	       g_strv_contains((const char *[]){ "int", "unsigned", nullptr }, name->name->text))
		name++;
	if (keyword_of(loop) != KEY_FOR || name == loop + 2 || name[1].kind != TOKEN_ASSIGN ||
	    test->name != name->name || test[1].kind != '<' || body[-4].kind != ';' ||
	    body[body[-2].kind == TOKEN_STEP ? -3 : -2].name != name->name ||
	    body[body[-2].kind == TOKEN_STEP ? -2 : -3].kind != TOKEN_STEP)
		return false;
	for (Token at = test + 1; at < end; at++)
		if (keyword_of(at) == KEY_FOR || keyword_of(at) == KEY_WHILE ||
		    (at->name == name->name && (at < body - 3 || at >= body) &&
		     (at[-1].kind == '&' || at[-1].kind == TOKEN_STEP || at[1].kind == TOKEN_STEP ||
		      at[1].kind == TOKEN_ASSIGN || (at[-1].kind == '(' && at[1].kind == ')'))))
			return false;
	return true;
}

static void count_locally(struct parser *parser, unsigned first_edge, struct loop loop)
{
	struct body *body = parser->function->body;

	g_array_append_val(body->loops, loop);
	for (unsigned i = first_edge; i < body->edges->len; i++)
		g_array_index(body->edges, struct edge, i).loop = body->loops->len;
}

Token parse_loop(struct parser *parser, Token start, Token at)
{
	struct function *function = parser->function;
	unsigned hazards = function->hazards, branches = function->branches, first_edge;
	uint32_t done = new_block(parser);
	enum keyword keyword = keyword_of(at);
	Token loop = at;
	struct mark open;

	if (keyword != KEY_DO && at[1].kind != '(')
		return parser_fail(parser, at, "the syntax here is unknown");
	function->needs_point = true;
	begin_statement(parser, start);
	open = mark_before(parser, start);
	first_edge = function->body->edges->len;
	at = keyword == KEY_FOR	  ? read_for(parser, at, done) :
	     keyword == KEY_WHILE ? read_while(parser, at, done) :
				    read_do(parser, at, done);
	/* A do loop is mostly a macro's, and else seldom one that is vectorised. */
	if (keyword != KEY_DO && parser->unit->settings->optimised &&
	    !parser->unit->settings->everywhere && function->hazards == hazards &&
	    function->branches > branches &&
	    function->branches <= branches + MAX_BRANCHES_IN_LOCAL_LOOP)
		count_locally(
			parser, first_edge,
			(struct loop){ open, mark_after(parser, at - 1), is_short(loop, at) });
	continue_in(parser, done);
	return at;
}

/* The words of a pragma, without "#pragma" and the contents of brackets. */
static char **pragma_words(const struct parser *parser, Token pragma)
{
	g_autofree char *line =
		g_strndup(parser->unit->tokens.text + pragma->start, pragma->end - pragma->start);

	return g_strsplit_set(g_strchug(strstr(line, "pragma") + strlen("pragma")), " \t(", -1);
}

static bool has_any(char **words, const char *const *wanted)
{
	for (; *wanted; wanted++)
		if (g_strv_contains((const char *const *)words, *wanted))
			return true;
	return false;
}

#define HAS_ANY(words, ...) has_any(words, (const char *const[]){ __VA_ARGS__, nullptr })

/* Code that threads enter and leave behind the graph's back: it is tied to the exit at both ends.
 */
static Token read_detached(struct parser *parser, Token at)
{
	struct function *function = parser->function;
	uint32_t head = new_block(parser), tail = new_block(parser);

	function->current = BLOCK_EXIT;
	add_edge(parser, head, SITE_NONE, (struct mark){})->fake = true;
	function->current = tail;
	add_edge(parser, BLOCK_EXIT, SITE_NONE, (struct mark){})->fake = true;
	return read_body(parser, at, head, (struct exits){ NO_BLOCK, tail });
}

/* OpenMP dictates the form of a shared loop's header, and of the headers collapsed into it. */
static Token read_shared_loop(struct parser *parser, Token at, bool collapsed)
{
	Token body = after(at + 1), inner = body + (body->kind == '{'), end;

	add_place(parser, at);
	parser_pass_over(parser, at + 1, body, false);
	if (!collapsed || keyword_of(inner) != KEY_FOR || inner[1].kind != '(' ||
	    !parser_enter(parser, at))
		return read_detached(parser, body);
	end = read_shared_loop(parser, inner, true);
	parser_leave(parser);
	return inner == body ? end : parser_expect(parser, end, '}');
}

static Token read_sections(struct parser *parser, Token open)
{
	for (Token at = open + 1; at < open + open->partner && !parser->failed;)
		at = at->kind == TOKEN_PRAGMA ? at + 1 : read_detached(parser, at);
	return after(open);
}

static Token read_region(struct parser *parser, Token start, char **words)
{
	struct function *function = parser->function;
	Token at = start + 1, end;
	uint32_t before;

	begin_statement(parser, start);
	add_place(parser, start);
	before = function->current;
	if (HAS_ANY(words, "atomic")) {
		end = at->kind == '{' ? after(at) :
					parser_expect(parser, find_at_depth(at, ';'), ';');
		add_place(parser, at);
		parser_pass_over(parser, at, end, true);
	} else if (keyword_of(at) == KEY_FOR && at[1].kind == '(' &&
		   HAS_ANY(words, "for", "simd", "loop", "taskloop", "distribute", "tile",
			   "unroll")) {
		end = read_shared_loop(parser, at, HAS_ANY(words, "collapse", "ordered", "tile"));
	} else if (HAS_ANY(words, "sections") && at->kind == '{') {
		end = read_sections(parser, at);
	} else {
		end = read_detached(parser, at);
	}
	function->current = before;
	add_call(parser, nullptr, nullptr);
	return end;
}

Token parse_pragmas(struct parser *parser, Token start)
{
	g_auto(GStrv) words = pragma_words(parser, start);
	Token at = start;

	if (strcmp(words[0], "omp") == 0 || strcmp(words[0], "acc") == 0) {
		bool stands_alone =
			(HAS_ANY(words, "barrier", "taskwait", "taskyield", "flush", "cancel",
				 "cancellation", "threadprivate", "declare", "depobj", "scan",
				 "enter", "exit", "update", "wait", "error", "nothing") &&
			 !HAS_ANY(words, "atomic", "parallel")) ||
			(g_strcmp0(words[1], "ordered") == 0 &&
			 HAS_ANY(words, "depend", "doacross"));

		parser->function->hazards++;
		return stands_alone || start[1].kind == '}' || starts_declaration(start + 1) ?
			       start + 1 :
			       read_region(parser, start, words);
	}
	while (at->kind == TOKEN_PRAGMA)
		at++;
	return keyword_of(at) == KEY_FOR || keyword_of(at) == KEY_WHILE ||
			       keyword_of(at) == KEY_DO ?
		       parse_loop(parser, start, at) :
		       at;
}
