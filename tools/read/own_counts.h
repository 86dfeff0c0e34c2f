/* Counts from the counters that `linecost cc` adds, with the notes inside the binary. */
#pragma once

#include "tools/read/reading.h"

/* Does nothing for a module without such counters. */
bool own_read_counts(struct reading *reading, struct module *module, GError **error);
