/* Finds how a build's single runs differ from each other, so that the gate can allow for it. */
#pragma once

#include "tools/read/program.h"

/* Sets the spreads in `profile`, which holds all of the program's runs, from the single ones. */
void variation_measure(struct profile *profile, const char *path,
		       const struct read_options *options, GPtrArray *single_runs);
