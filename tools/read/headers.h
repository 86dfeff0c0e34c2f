/* The user's sources that have no code. A diff looks for edited constants and macros in them. */
#pragma once

#include "tools/read/reading.h"

/* Gives them fingerprints. Call it once the other files have their lines. */
void headers_add(struct reading *reading);
