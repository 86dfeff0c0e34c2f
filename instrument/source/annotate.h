/* The source pass: adds counters to preprocessed C. */
#pragma once

#include "instrument/notes.h"

struct source_settings {
	const char *dialect; /* the value of -std, or null */
	bool interposable;   /* compiled for a shared library */
};

/* Returns the annotated text, with the notes at its end; or null, saying what it could not handle.
 */
GString *source_annotate(const char *text, size_t size_bytes, const struct unit_settings *settings,
			 const struct source_settings *source, GError **error);
