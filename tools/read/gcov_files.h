/* Reads the .gcno and .gcda files of GCC 9 to 16 and of clang. `path` is only for errors. */
#pragma once

#include "instrument/graph.h"

struct gcno {
	struct graph *graph;
	uint32_t stamp; /* which a build's notes and counts share */
};

bool gcno_read(struct gcno *notes, GBytes *bytes, const char *path, GError **error);
void gcno_clear(struct gcno *notes);
typedef struct gcno Gcno;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gcno, gcno_clear)

/* Gathers counters, function by function, into the order of a graph. */
struct gcov_counts {
	const struct graph *graph;
	GHashTable *function_at;
	uint64_t *counters;
	uint64_t runs; /* as a .gcda file has it */
};

void gcov_counts_init(struct gcov_counts *counts, const struct graph *graph);
void gcov_counts_clear(struct gcov_counts *counts);
typedef struct gcov_counts GcovCounts;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcovCounts, gcov_counts_clear)

/* Where the function's counters go; null if the graph has none of that name and size. */
uint64_t *gcov_counts_of(const struct gcov_counts *counts, uint32_t ident, size_t size);

/* Adds the file's counts, multiplied by `sign`. */
bool gcda_add(struct gcov_counts *counts, const struct gcno *notes, GBytes *bytes, int sign,
	      const char *path, GError **error);
