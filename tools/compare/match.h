/* Matches the lines of two versions of a program, from their fingerprints alone.
 *
 * After Heckel: a line that occurs once on each side is the same line, wherever it has moved, and
 * so are its equal neighbours. What is left between matched lines was edited, added or removed.
 */
#pragma once

#include "tools/profile/profile.h"

constexpr uint32_t NO_ROW = UINT32_MAX;

enum side { BASE, NEW };

/* A line that has code or figures; or, with number 0, the start of a file. */
struct row {
	struct file *file;
	struct line *line; /* null if it has no figures */
	uint32_t number;
	uint32_t text, shape;
	uint32_t partner; /* on the other side, or NO_ROW */
};

/* Rows that have no partner, and stand at the same place. Either range may be empty. */
struct hunk {
	uint32_t first[2], end[2];
};

struct match {
	struct row *rows[2];
	uint32_t count[2];
	GArray *hunks;
};

void match_init(struct match *match, const struct profile *base, const struct profile *new);
void match_clear(struct match *match);
