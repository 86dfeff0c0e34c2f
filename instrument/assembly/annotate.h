/* The assembly pass: adds counters to a compiler's finished assembly. */
#pragma once

#include "instrument/notes.h"

/* `text` must end in a NUL. Returns the annotated text, with the notes at its end; or null, saying
 * what it could not handle. */
GString *assembly_annotate(const char *text, size_t size_bytes,
			   const struct unit_settings *settings, GError **error);
