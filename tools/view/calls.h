/* The call graph as text. */
#pragma once

#include "tools/view/view.h"

/* All paths of calls from the top down, without the smallest unless options->top is 0. */
void calls_print_tree(GString *out, const struct profile *profile,
		      const struct view_options *options);

struct call_graph;

/* One function's callers and callees, line by line. Prints nothing where none is known. */
void calls_print_relatives(GString *out, const struct profile *profile,
			   const struct view_options *options, const struct call_graph *graph,
			   const struct function *function);
