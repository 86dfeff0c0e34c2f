/* The parser of the source pass.
 *
 * It follows statements, and within expressions only what branches or calls; it knows of types
 * only which names are typedefs. The compiler checks the program, so the parser need not. Each
 * function takes its first token and returns the one after what it has read. After a failure they
 * all return the last token, TOKEN_END, which ends every loop.
 */
#pragma once

#include "instrument/source/unit.h"

typedef const struct token *Token;

enum meaning { MEANS_OBJECT, MEANS_TYPE, MEANS_CONSTANT, MEANS_FUNCTION };

struct binding {
	struct name *name;
	struct binding *shadowed;
	enum meaning meaning;
	bool is_volatile, has_cleanup;
	bool may_be_function; /* a typedef by which one can be declared */
	struct callee *callee;
};

struct label {
	struct name *name;
	struct label *shadowed;
	struct body *body;
	uint32_t block;
	bool is_local, defined, taken, reached_from_afar;
};

/* The function being read. */
struct function {
	struct body *body;
	uint32_t current; /* NO_BLOCK after a jump */
	bool needs_point; /* the next statement starts a block, by an edge that can be counted */
	uint32_t on_break, on_continue, in_switch, dispatch;
	bool has_default, falls_through;
	GPtrArray *labels;
	GArray *boundaries; /* a stack of the blocks between the operands being read */
	/* Running totals, by which a construct learns what it holds. */
	unsigned branches, jumps, returns, cleanups;
	unsigned hazards; /* what keeps a loop from being vectorised: calls, jumps, volatile */
};

struct parser {
	struct unit *unit;
	Token end;
	GError **error;
	bool failed;
	int depth;
	GPtrArray *bindings;	   /* those in scope, innermost last */
	struct function *function; /* null at file scope */
};

/* builder.c: scopes, and the pieces of a graph. */

Token parser_fail(struct parser *parser, Token at, const char *what);
Token parser_expect(struct parser *parser, Token at, enum token_kind kind);

/* Guards the recursion. If it returns true, call parser_leave. */
bool parser_enter(struct parser *parser, Token at);
void parser_leave(struct parser *parser);

/* Fails the parse if so many more levels would pass the limit. */
bool parser_may_nest(struct parser *parser, Token at, int levels);

struct binding *parser_bind(struct parser *parser, struct name *name, enum meaning meaning);
void parser_unbind_to(struct parser *parser, unsigned count);

/* Whether a variable among the bindings from `count` on calls a function as its scope ends. */
bool parser_has_cleanup(const struct parser *parser, unsigned count);

struct callee *parser_callee(struct parser *parser, struct name *name, bool nested);

/* Notes a use of a name, other than as the function of a call that is in the graph. */
void parser_mention(struct parser *parser, Token at);

/* Goes over tokens that get no counters. If they are `evaluated`, their calls may not return. */
void parser_pass_over(struct parser *parser, Token first, Token end, bool evaluated);

struct mark mark_before(struct parser *parser, Token at);
struct mark mark_after(struct parser *parser, Token at);
void insert(struct parser *parser, struct mark mark, const char *text, uint32_t replaces);

uint32_t new_block(struct parser *parser);

/* Adds an edge from the current block, if there is one. The pointer lasts until the next edge. */
struct edge *add_edge(struct parser *parser, uint32_t to, enum site_kind kind, struct mark open);

/* Leaves the current block by an edge that cannot be counted, and hands its leaks on. */
void flow_into(struct parser *parser, uint32_t to);

/* Goes on in a block that several edges may enter. */
void continue_in(struct parser *parser, uint32_t block);

/* Makes sure that the statement at `at` is in a block that can be counted. */
void begin_statement(struct parser *parser, Token at);

void add_place(struct parser *parser, Token at);
void add_call(struct parser *parser, struct callee *callee, Token at);

/* declaration.c */

/* Returns the token after any attributes. Sets *fallthrough if that is among them. */
Token skip_attributes(Token at, bool *fallthrough);
bool starts_type(Token at);
bool starts_declaration(Token at);

/* `in_for` says that no statement can be put before it. */
Token parse_declaration(struct parser *parser, Token at, bool in_for);

/* operands.c: call operands_next after each operand whose place in the order is open. */

struct operands {
	unsigned first_boundary, first_call, first_jump;
	unsigned branches, calls; /* the function's totals after the last operand */
	unsigned branching, busy; /* how many operands branch, and how many branch or call */
};

struct operands operands_begin(const struct parser *parser);
void operands_next(const struct parser *parser, struct operands *operands);
void operands_end(struct parser *parser, struct operands *operands);

/* expression.c: each reads the tokens from `first` up to `end`. */

bool is_constant(Token first, Token end);
void parse_expression(struct parser *parser, Token first, Token end);

/* The same for an initialiser or a comma's operand, which runs only if what went before returns.
 * `place` gives its line. */
void parse_in_sequence(struct parser *parser, Token place, Token first, Token end);

/* `odds` is the chance that it is true, or 0 to guess. Leaves no current block. */
void parse_condition(struct parser *parser, Token first, Token end, uint32_t if_true,
		     uint32_t if_false, float odds);

/* Marks the edges from `first_edge` on, and their condition, as choosing between so little. */
void mark_simple(struct parser *parser, unsigned first_edge, Token first, Token end);

/* The first token of that kind at this depth, or else the end of the enclosing brackets. */
Token find_at_depth(Token at, enum token_kind kind);

/* statement.c */

/* Reads { ... }. Flow goes on in the current block. */
Token parse_compound(struct parser *parser, Token open);

Token parse_function(struct parser *parser, struct callee *callee, Token name, Token open);

/* Notes &&name. */
void take_label_address(struct parser *parser, Token name);

/* Reads the body of an if, loop or switch, and leads its end to `next`. */
Token parse_substatement(struct parser *parser, Token at, uint32_t next);
Token parse_statement(struct parser *parser, Token at);

/* loop.c: `start` is the first of the pragmas before the loop, or the loop itself. */

Token parse_loop(struct parser *parser, Token start, Token at);
Token parse_pragmas(struct parser *parser, Token start);
