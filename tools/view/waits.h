/* The part of the text report that `run --wall` adds: where threads were blocked, and in what. */
#pragma once

#include "tools/view/view.h"

/* Prints nothing if waits were not sampled. */
void waits_print(GString *out, const struct profile *profile, const struct view_options *options);
