/* Tells the user what is missing from a profile or doubtful in it, and what to change. */
#pragma once

#include "tools/read/reading.h"

/* Call it once counts and stacks are in. */
void caveats_add(struct reading *reading);
