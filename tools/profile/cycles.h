/* Finds the groups of functions that call each other in a circle. */
#pragma once

#include "tools/profile/call_graph.h"

/* Returns each node's cycle by the node's index: a number from 1 to *count, or 0 for a function
 * that is in none or only calls itself. Free with g_free. */
uint32_t *cycles_find(const struct call_graph *graph, uint32_t *count);
