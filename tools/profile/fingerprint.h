/* Fingerprints of every line of a source, by which versions are matched without their text. */
#pragma once

#include "tools/profile/source.h"

/* Both leave out blanks and comments, and are 0 for a line that has nothing else. They are stored
 * in profiles, so they must never change. */
struct fingerprint {
	uint32_t text;
	uint32_t shape; /* with every name alike */
};

/* Returns one for each line, in order. */
GBytes *fingerprints_of(const struct source *source);

/* NULL, with *count 0, if the file has none. */
const struct fingerprint *file_fingerprints(const struct file *file, uint32_t *count);

/* The shape of a range of lines, wherever they are broken. */
uint32_t fingerprint_code(const struct source *source, uint32_t first, uint32_t last);
