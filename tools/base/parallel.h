/* Spreads independent jobs over the machine's cores. */
#pragma once

/* Calls `job` once for each index below `count`, lowest first, and returns when all have. */
void parallel_for(unsigned count, void (*job)(void *data, unsigned index), void *data);

/* How many jobs run at once. */
unsigned parallel_width(void);
