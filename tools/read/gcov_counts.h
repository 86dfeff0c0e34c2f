/* Counts from gcov's counters: out of the recordings where they are there, else out of .gcda. */
#pragma once

#include "tools/read/reading.h"

/* Copies the program's .gcda files, so that one run's share of them can be told later. */
GHashTable *gcov_snapshot(const struct binary *program);

/* `snapshot` may be null. Does nothing for a module without such counters. */
bool gcov_read_counts(struct reading *reading, struct module *module, GHashTable *snapshot,
		      GError **error);
