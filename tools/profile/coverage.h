/* How much of the code ran. */
#pragma once

#include "tools/profile/profile.h"

struct coverage {
	struct ratio {
		uint64_t ran, all;
	} lines, branches, functions;
};

/* Adds a file's figures to the sum. */
void coverage_add(struct coverage *coverage, const struct file *file);
struct coverage coverage_of(const struct profile *profile);
