/* Charges the instructions that the assembly pass counted to lines and functions. */
#pragma once

#include "tools/profile/flow.h"
#include "tools/read/reading.h"

/* Keeps what a solved graph says, until debug information is at hand. `counters_address` is
 * where the graph's counters lie, which is how the table of addresses names it. */
void instructions_gather(struct reading *reading, struct module *module, const struct flow *flow,
			 uint64_t counters_address);

/* Call it once all counts are in, and the module's debug information is open. */
void instructions_charge(struct reading *reading, struct module *module);
