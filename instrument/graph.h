/* A flow graph: blocks joined by arcs, some arcs counted, and blocks tied to source lines.
 *
 * gcov's notes and both of our passes yield this, so one solver and one rule for counting lines
 * serve them all. A graph holds all functions of one object file; blocks are numbered across it.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr uint32_t GRAPH_NONE = UINT32_MAX;

/* A function's first two blocks. Flow is conserved at every block but these. */
enum { BLOCK_ENTRY, BLOCK_EXIT };

enum arc_flag {
	/* No jump in the code: a call that does not return, or returns twice. May be negative. */
	ARC_FAKE = 1 << 0,
	/* The only arc from an entry: its count is the sum of the calls to the function. */
	ARC_SUMMED = 1 << 1,
};

struct graph_arc {
	uint32_t from, to;
	uint32_t counter; /* GRAPH_NONE if the count follows from the others */
	uint32_t flags;
};

enum place_flag {
	/* Entering the block from outside the line is a run of the line. A line that has no such
	 * block runs as often as its other blocks together. */
	PLACE_FLOWS = 1 << 0,
	/* The block's count and its branches are shown on this line. */
	PLACE_ENDS = 1 << 1,
};

struct graph_place {
	uint32_t block, file, line;
	uint32_t flags;
};

/* A call that is made each time that its block runs. */
struct graph_call {
	struct graph_place place;
	const char *symbol; /* empty for a call through a pointer */
	uint32_t function;  /* GRAPH_NONE if it is not in this graph */
};

/* Machine instructions that run with a block, and have one address in debug information's eyes. */
struct graph_span {
	uint32_t block, instructions;
};

struct graph_function {
	const char *symbol;
	uint32_t file, line, end_line;
	uint32_t first_block, first_place;
	uint32_t ident, first_counter, counters; /* how gcov's data names it, and its share */
	uint32_t artificial;			 /* 1 if made up by the compiler, and left out */
};

/* In the order of their numbers in the notes. */
enum graph_origin { GRAPH_FROM_SOURCE, GRAPH_FROM_ASSEMBLY, GRAPH_FROM_GCC, GRAPH_FROM_CLANG };

struct graph {
	uint32_t origin; /* enum graph_origin */
	GStringChunk *strings;
	GPtrArray *files; /* paths as the compiler had them */
	GHashTable *file_numbers;
	const char *directory; /* that relative paths start from, or null */
	GArray *functions, *arcs, *places, *calls, *spans;
	GPtrArray *uncounted; /* says what code was left without counters */
	uint32_t lacks_runs;  /* 1 if its blocks are an optimiser's, and tell nothing of lines' runs
			       */
	uint32_t blocks, counters;
};

struct graph *graph_new(void);
void graph_free(struct graph *graph);
typedef struct graph Graph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Returns the file's number, adding it if need be. */
uint32_t graph_file(struct graph *graph, const char *path);

/* Starts a function with its entry and exit. The pointer lasts until the next function. */
struct graph_function *graph_add_function(struct graph *graph, const char *symbol, uint32_t file,
					  uint32_t line);

static inline struct graph_function *graph_function(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->functions, struct graph_function, index);
}

static inline struct graph_arc *graph_arc(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->arcs, struct graph_arc, index);
}

static inline struct graph_place *graph_place(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->places, struct graph_place, index);
}

static inline struct graph_call *graph_call(const struct graph *graph, uint32_t index)
{
	return &g_array_index(graph->calls, struct graph_call, index);
}

/* One past the last block of a function. */
static inline uint32_t graph_end_block(const struct graph *graph, uint32_t function)
{
	return function + 1 < graph->functions->len ?
		       graph_function(graph, function + 1)->first_block :
		       graph->blocks;
}

/* The arcs that leave block b are numbers[first[b]] up to numbers[first[b + 1]], as added. */
struct graph_exits {
	uint32_t *first, *numbers;
};

void graph_exits_init(struct graph_exits *exits, const struct graph *graph);
void graph_exits_clear(struct graph_exits *exits);
