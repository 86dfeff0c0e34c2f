/* What the source pass knows about a translation unit.
 *
 * The parser (parser.h) builds a control-flow graph for each function, in which each edge knows
 * how it could be counted. calls.c then decides which calls may not return, lower.c turns the
 * graphs into the shared form, and emit.c writes the chosen counters into the text.
 */
#pragma once

#include "instrument/callers.h"
#include "instrument/notes.h"
#include "instrument/source/lex.h"
#include "instrument/arrays.h"

constexpr uint32_t NO_BLOCK = UINT32_MAX;
constexpr uint32_t ANY_LINE = UINT32_MAX;
constexpr float ODDS_OF_ANOTHER_TURN = 0.85F;

/* A point in the text. Insertions at one offset keep the order in which they were marked. */
struct mark {
	uint32_t offset, order;
};

struct insertion {
	struct mark mark;
	const char *text;
	uint32_t replaces; /* bytes */
};

enum site_kind {
	SITE_NONE,	/* the edge cannot be counted */
	SITE_STATEMENT, /* by a statement at `open` */
	SITE_TRUE,	/* by wrapping the condition from `open` to `close`; SITE_FALSE is next */
	SITE_FALSE,
	SITE_OPERAND, /* by a comma before the operand from `open` to `close` */
};

struct edge {
	uint32_t from, to;
	enum site_kind kind;
	struct mark open, close;
	float odds;
	bool constant; /* its condition is, and is better left so that dead code stays dead */
	bool simple;   /* it chooses between so little that the compiler may need no branch */
	bool fake;
	uint32_t loop; /* one more than the index of the loop whose local variable counts it */
	uint32_t arc;  /* in the shared graph, or GRAPH_NONE */
};

struct block {
	uint32_t heir;	     /* takes over the blame for its calls that do not return */
	uint32_t last_place; /* index, or GRAPH_NONE */
	bool leaves;	     /* it ends in return, break or goto */
	bool in_loop;
	/* From calls.c: */
	bool ends;	      /* it calls something that never returns */
	bool leaks;	      /* it may be left, or entered again, through a call */
	uint32_t blamed_line; /* of the calls that it takes the blame for; 0 if none, or ANY_LINE */
	unsigned doubts;      /* calls that may keep the rest of it from running */
};

struct call {
	uint32_t block;
	struct callee *callee; /* null through a pointer */
	const struct token *at;
	bool blame_only; /* no call of the block's own, but one that may end it */
};

/* A nest of loops that counts in local variables, so that the compiler can still vectorise it. */
struct loop {
	struct mark open, close;
	bool is_short; /* it has fewer than 2^32 turns, and narrow counters vectorise better */
};

struct body {
	struct callee *callee;
	const struct token *name, *close;
	GArray *blocks, *edges, *calls, *loops;
	GArray *places;	 /* struct graph_place, with this body's blocks and the tokens' files */
	GPtrArray *uses; /* every function that it names */
	bool opaque;	 /* it has inline assembly, or leaves by a non-local goto */
	uint32_t index;	 /* in the shared graph */
};

struct callee {
	struct called called;
	struct name *name;
	struct body *body; /* null if it is not defined here, or not counted */
	bool is_static, is_inline, is_nested, from_system, defined;
	bool never_returns, is_pure, is_weak, is_naked;
	bool escapes;	  /* it may be reached other than by the calls that we know */
	bool is_root;	  /* it is named outside any counted function */
	bool is_straight; /* no branch, no call but to builtins, nothing volatile */
	/* From calls.c: */
	bool looked_up, is_listed, needed;
};

struct unit {
	const struct unit_settings *settings;
	bool interposable; /* its global functions may be replaced at run time */
	struct tokens tokens;
	GPtrArray *bodies, *callees;
	GArray *insertions;
	uint32_t marks;
};

static inline struct block *body_block(const struct body *body, uint32_t index)
{
	return &g_array_index(body->blocks, struct block, index);
}

bool unit_parse(struct unit *unit, GError **error);

/* Whether the function is one of the compiler's or libc's that only compute, and so return. */
bool callee_only_computes(struct callee *callee);

void unit_study_calls(struct unit *unit);

/* Returns the graph with its counters chosen, and sets each edge's arc. */
struct graph *unit_lower(struct unit *unit, GError **error);

GString *unit_emit(struct unit *unit, const struct graph *graph, size_t size_bytes);

/* Such a condition is counted by adding its value, which needs no branch. */
static inline bool edge_is_branchless(const struct edge *edge)
{
	return edge->simple && !edge->loop;
}
