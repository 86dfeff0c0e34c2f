/* The lines that head a report: runs, time, coverage and warnings. */
#pragma once

#include "tools/view/view.h"

void summary_print(GString *out, const struct profile *profile, const struct view_options *options);

/* The part of the unattributed time that linecost's own counters took. */
uint64_t summary_time_in_counters(const struct profile *profile);

/* The lines that close it: how to get more. */
void summary_print_hints(GString *out, const struct profile *profile,
			 const struct view_options *options);
