/* Brings the pile's stacks of addresses into the profile, in three steps. */
#pragma once

#include "tools/read/reading.h"

/* Fills each module's sites. */
void samples_list_sites(struct reading *reading);

/* Looks them up. Touches neither the profile nor the binaries, so it can run beside the counts. */
void samples_resolve_sites(struct reading *reading);

void samples_add_stacks(struct reading *reading);
