/* Fingerprints of every line of a source, by which versions are matched without their text. */
#pragma once

#include "tools/profile/source.h"

/* Both leave out blanks and comments, and are 0 for a line that has nothing else. They are stored
 * in profiles, so they must never change. */
struct fingerprint {
	uint32_t text;
	uint32_t shape; /* with every name alike */
};

/* From the file's source, gives it one for each line, and its counted functions their hashes: the
 * shape of their lines, wherever those are broken. */
void fingerprints_take(struct file *file);

/* null, with *count 0, if the file has none. */
const struct fingerprint *file_fingerprints(const struct file *file, uint32_t *count);
