/* Adopts gcov's counters: turns those in a compiler's assembly into our own.
 *
 * The compiler chooses what to count, so the counts stay gcov's. But atomic increments of gcov's
 * arrays become plain ones of the thread's own counters, and the graph moves into the object.
 */
#pragma once

#include "instrument/notes.h"

/* `text` must end in a NUL, and have been compiled with atomic counters; `graph` is from its .gcno
 * file, and the path of its .gcda file holds `gcda_mark`. Returns the new text, with the notes at
 * its end; or null, saying what it could not handle. */
GString *assembly_adopt(const char *text, const struct graph *graph, const char *gcda_mark,
			const struct unit_settings *settings, GError **error);
