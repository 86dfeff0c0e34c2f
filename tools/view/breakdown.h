/* Sampled time, summed by something other than lines or functions. */
#pragma once

#include "tools/view/view.h"

/* For options->by from BY_TREE on. */
void breakdown_print(GString *out, const struct profile *profile,
		     const struct view_options *options);
