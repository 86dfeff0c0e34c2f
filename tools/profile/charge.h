/* Derives what each line and function cost from the profile's stacks.
 *
 * A sample is the cost of the innermost frame that lies in the user's code, and is part of the
 * total of every such frame on its stack, once each however deep the recursion.
 */
#pragma once

#include "tools/profile/border.h"

/* Draws the border, and replaces all costs, totals and waits. totals.cpu_ns must be set. */
void profile_charge(struct profile *profile, const struct border *border);

/* The innermost frame of the stack that is the user's, or null. */
struct stack *stack_charged(struct stack *stack);
