/* What a binary holds, and what has been recorded of it. */
#pragma once

#include "tools/read/binary.h"

enum debug_place { DEBUG_NONE, DEBUG_INSIDE, DEBUG_SEPARATE };

struct needed {
	char *name;
	char *path; /* null if the loader did not find it, or was not asked */
	bool missing, has_runtime;
};

struct inspection {
	bool has_symbols;
	char *build_id; /* in hex, or null */
	enum debug_place debug;
	unsigned gcov_units, adopted_units, source_units, instruction_units;
	bool notes_unreadable;
	GPtrArray *libraries; /* struct needed */
	unsigned runs, other_runs, gcda_files;
	char *runs_folder; /* or null */
};

/* Never starts the program. */
void inspection_init(struct inspection *inspection, const struct binary *binary);
void inspection_clear(struct inspection *inspection);
typedef struct inspection Inspection;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)
