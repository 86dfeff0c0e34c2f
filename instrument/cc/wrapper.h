/* `linecost cc`: stands in for the compiler, adds counters and links the runtime.
 *
 * Each source that a pass can take is compiled on its own. What is left of the command then runs
 * with gcov's flags, so every other source, and any that a pass gave up on, is counted too.
 */
#pragma once

#include "instrument/graph.h"

enum count_mode { COUNT_LINES, COUNT_EVERY_BLOCK, COUNT_INSTRUCTIONS };

struct wrapper_settings {
	enum count_mode mode;
	bool show_annotated;
	const char *library_folder;
	void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
	struct graph *(*read_gcno)(const char *path, GError **error);
};

/* `words` start with the compiler. Returns its exit status, or sets *error. */
int wrapper_run(const struct wrapper_settings *settings, char **words, GError **error);
