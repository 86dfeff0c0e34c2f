/* Follows the top lines through a series of profiles. */
#pragma once

#include "tools/compare/diff.h"

struct track {
	const struct line **lines; /* in each profile; null where it is not there */
	double *values;		   /* per run */
	double peak_share;
};

struct trend {
	GPtrArray *profiles; /* borrowed */
	char **labels;
	enum metric metric;
	double *totals;
	GPtrArray *tracks; /* the hottest first */
};

/* `top` is 0 for all lines. The metric must be in every profile. */
void trend_init(struct trend *trend, GPtrArray *profiles, char **labels, enum metric metric,
		int top);
void trend_clear(struct trend *trend);

/* The profile in which the track changed most since the one before; 0 if it never did. */
unsigned track_largest_step(const struct trend *trend, const struct track *track);
