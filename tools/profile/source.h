/* The text of source files, and whether it is still the text that was built. */
#pragma once

#include "tools/profile/profile.h"

struct source {
	GBytes *bytes;
	const char *text;
	size_t *starts; /* the offset of each line, and of the end */
	uint32_t lines;
};

/* Takes over the reference. Lines end as compilers end them: at LF, CRLF or a lone CR. */
struct source *source_new(GBytes *bytes);
void source_free(struct source *source);

static inline uint32_t source_line_count(const struct source *source)
{
	return source->lines;
}

/* Borrows a line's bytes, without its end. Lines out of range are empty. */
const char *source_line(const struct source *source, uint32_t number, size_t *length);

/* Ignores blanks. Never 0. */
uint32_t source_line_hash(const struct source *source, uint32_t number);

/* Looks at the file without reading it if that will do, and sets file->state. */
void source_check(struct file *file);

/* Returns null if the file is missing or has changed since the build. */
const struct source *source_of(struct file *file);

/* Returns printable text, or null like source_of. Free with g_free. */
char *source_text(struct file *file, uint32_t number);

/* Gives the file its fingerprints, unless it came with them or the text cannot be had. */
void source_fingerprint(struct file *file);

/* Gives files their fingerprints, and lines and functions their hashes. Leaves alone what came with
 * them, or has no text. `lines_ready` may be null; else it is called, in any thread, with the index
 * of each file whose lines are done. */
void source_hash_all(const struct profile *profile, void (*lines_ready)(void *data, unsigned file),
		     void *data);
