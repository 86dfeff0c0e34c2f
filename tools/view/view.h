/* Views print a finished profile. Each appends to a string, which the command then writes. */
#pragma once

#include "tools/profile/profile.h"

enum sort_key {
	SORT_DEFAULT,
	SORT_COST,
	SORT_TOTAL,
	SORT_RUNS,
	SORT_PER_RUN,
	SORT_INSTRUCTIONS,
	SORT_WAIT
};

/* What the text report's rows are. */
enum breakdown { BY_LINE, BY_FUNCTION, BY_TREE, BY_THREAD, BY_PROCESS, BY_LIBRARY };

static const char *const breakdown_names[] = { "line",	  "function", "tree", "thread",
					       "process", "library",  nullptr };

struct view_options {
	enum breakdown by;
	enum sort_key sort;
	int top;       /* lines to rank; 0 for all */
	int functions; /* to annotate */
	gboolean blocks, branches, calls, with_source;
	bool colour;
	int width; /* of the terminal; 0 if the output goes elsewhere */
};

typedef void view_function(GString *out, struct profile *profile,
			   const struct view_options *options);

/* What view_text prints for a profile of the whole machine. */
view_function view_system;

view_function view_text, view_gprof, view_json, view_html, view_lcov, view_cobertura,
	view_callgrind, view_folded;

/* Writes one annotated file for each source. */
bool view_listing(const char *folder, struct profile *profile, const struct view_options *options,
		  GError **error);

/* `what` is FILE, FILE:LINE or FUNCTION. */
bool view_show(GString *out, struct profile *profile, const struct view_options *options,
	       const char *what, GError **error);
