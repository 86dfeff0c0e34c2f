/* Turns a solved flow graph into the runs of lines, blocks, branches and functions.
 *
 * A line's runs follow gcov's rule: entries into the line from another line, plus turns of the
 * loops that lie wholly within it.
 */
#pragma once

#include "tools/profile/flow.h"
#include "tools/profile/profile.h"

/* `files` has an entry for each of the graph's files; a null one is left out. */
void runs_add(struct profile *profile, const char *module, const struct flow *flow,
	      struct file *const *files);
